# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights, projection]
# ---

# %% [markdown]
# # The three units compared
#
# Which remembers best: the {term}`VRNN`, the {term}`LSTM` or the {term}`GRU`? The last six chapters
# each built one {term}`indicator`. Now we use all six at once, as the paper does in its section
# 5.1, and redraw its Figures 3 and 4.
#
# For now we take the indicators at face value, and read a better score as a better memory. But we
# ask two things of the contest: whether a lead is more than luck, and whether every unit had a fair
# chance. Read chapters [4](04_hidden_states.ipynb) to [10](10_cihr.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # the corpus to recompute: "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare
window = 15  # the window length W to look at closely, from 1 to 35
sequences = "all"  # how many validation sequences to measure
seed = 0  # picks the sample, and the tenth of it in the last exercise

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy import stats

from memrnn_lib import memory_indicators, over_seeds
from memrnn_lib.book.chapter import (
    RECORDED,
    bands,
    checked,
    colours,
    conclusion,
    label,
    markers,
    network,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.experiments import recorded
from memrnn_lib.book.figures import (
    clouds,
    drawn_from,
    legend_above,
    looks,
    panels,
    seed_intervals,
    styled,
)
from memrnn_lib.book.findings import (
    CURVE_EXPERIMENTS,
    VRNN_AT_5,
    curves,
    mean_curves,
    perplexities,
    vrnn_at_rate_5,
    word_pairs,
)
from memrnn_lib.geometry import INDICATORS, LOWER_IS_BETTER, best_values, oriented

use_book_style()
p = checked(corpus=corpus, cells=cells, window=window, sequences=sequences, seed=seed)

# %% [markdown]
# ## The experiment
#
# Each unit is trained to predict the next word, as in [chapter 3](03_tied_model.ipynb). It reads
# the validation text, and we keep its {term}`hidden state` after every word. Then {term}`t-SNE`
# lays those states and the unit's own word vectors on one plane. The slow steps are recorded, so
# what is left is one call for each unit. Put other units, or a text of your own, in the parameters.

# %%
measured, planes = {}, {}
for unit in p.cells:
    net = network(p.corpus, unit)
    plane = planes[unit] = net.plane(p.sequences, p.seed)
    measured[unit] = memory_indicators(plane.inputs, plane.hidden)

# %% [markdown]
# Before any curve, look at what is being measured. Every hull of words is drawn round a few points
# of one cloud, and every hull of states round a few points of the other. So the hulls can overlap
# only as far as the two clouds do, whichever text the states belong to.

# %% tags=["hide-input"]
show(
    clouds({label(unit): each for unit, each in planes.items()}),
    "Each unit's words and states, in its own projection. A word has one dot, however common it "
    "is. Training seed 0.",
    "A scatter plot for each unit, showing where its words lie in relation to its states.",
    plane.source,
    name="words-and-states",
)

# %% tags=["remove-input"]
with conclusion():
    width, distance = {}, {}
    for cell in ("lstm", "gru", "vrnn"):
        words, states = planes[cell].inputs.reshape(-1, 2), planes[cell].hidden.reshape(-1, 2)
        radius = np.linalg.norm(states.std(axis=0))
        width[cell] = np.linalg.norm(words.std(axis=0)) / radius
        distance[cell] = np.linalg.norm(words.mean(axis=0) - states.mean(axis=0)) / radius
    assert 0.7 < width["lstm"] < 1 and max(width["gru"], width["vrnn"]) < 0.5
    assert distance["gru"] < 0.5 and distance["vrnn"] > 1
    say(
        "Counting each word as often as it occurs, the LSTM's words spread almost as widely as",
        "its states. The GRU's words huddle in the middle, where they are easy to cover but can",
        "fill little of a hull of states. This VRNN's words huddle at the edge, where they are",
        "seldom covered and every offset is long. The pictures foretell most of what follows.",
    )

# %% [markdown]
# ## The paper's Figure 3: the indicators against length
#
# Training from another {term}`seed` gives another network. We have just measured seed 0, and on
# the whole of Penn Treebank we can add the other seeds that are recorded. We also add the VRNN
# trained at a {term}`learning rate` of 5 in place of the paper's 20, for
# [a reason given below](#one-learning-rate-for-three-units).

# %% tags=["hide-input"]
networks = pd.concat(measured, names=["cell"]).reset_index().assign(seed=0)
if p.corpus in CURVE_EXPERIMENTS and p.sequences == "all":
    networks = pd.concat([networks, curves(p.corpus).query("seed != 0 and cell in @p.cells")])
    if p.corpus == "ptb" and "vrnn" in p.cells:
        networks = pd.concat([networks, vrnn_at_rate_5("indicators")])

# %% [markdown]
# We turn all these `networks` into a *tidy table*, which has one row for each measurement.


# %%
def tidy(wide: pd.DataFrame) -> pd.DataFrame:
    long = wide.melt(["cell", "seed", "window"], list(INDICATORS), "indicator", "score")
    return long.rename(columns={"cell": "unit"})


scores = tidy(networks)
print(scores.query("window == @p.window").head(4).round(2).to_string(index=False))

# %% [markdown]
# To draw such a table, we tell seaborn which column goes where. Each indicator gets a panel and
# each unit a line, which is the mean of its seeds. A band runs from its lowest seed to its highest.


# %%
def figure_3(scores: pd.DataFrame) -> plt.Axes:
    seeds = scores.groupby(["indicator", "unit", "window"], sort=False).score
    means = seeds.agg(score="mean", low="min", high="max").reset_index()
    columns = {"x": "window", "y": "score", "hue": "unit", "style": "unit"}
    look = {"palette": colours(scores.unit), "markers": markers(scores.unit)}
    look |= {"markevery": 5, "markeredgewidth": 0, "dashes": False}

    figure, grid = plt.subplots(2, 3, sharex=True, sharey=True)
    for axes, name in zip(grid.flat, INDICATORS, strict=True):
        rows = means[means.indicator == name]
        sns.lineplot(rows, **columns, **look, estimator=None, ax=axes)
        bands(axes, rows, "window", "unit", look["palette"])
        axes.axvline(15, color="grey", linestyle=":")
        axes.set(title=label(name), xlabel="", ylabel="", ylim=(-0.02, 1.02))
    figure.supxlabel("window length W")
    return axes


# %% [markdown]
# From left to right the {term}`window` grows from one word to 35, and the dotted line marks
# $W = 15$, where the paper finds that the curves level off. The paper draws the GRU on a second
# vertical axis. Here all units share one scale, so heights can be compared.

# %% tags=["hide-input"]
title, origin = label(net.corpus.name), plane.source
if networks.seed.any():
    origin += "; the further networks are read from recorded runs"
ALT = "Six panels, one for each indicator, each with a curve per unit against window length."
show(
    figure_3(scores),
    f"The paper's Figure 3 on {title}, over {len(plane.inputs):,} sequences. For ECIOR and ICIOR, "
    "lower is better.",
    ALT,
    origin,
    name="indicators-by-window",
    table=scores,
)
units = mean_curves(networks)
at_window = pd.DataFrame({cell: table.loc[p.window] for cell, table in units.items()}).T
seeds = networks.groupby("cell").seed.nunique()
tabulate(
    at_window.assign(seeds=seeds).rename_axis("unit"), f"The means at W = {p.window}.", origin, 2
)

# %% tags=["remove-input"]
say(source=origin, **{f"{cell}_scfm": at_window.scfm[cell] for cell in p.cells})
with conclusion():
    lstm, gru, vrnn = (at_window.loc[cell] for cell in ("lstm", "gru", "vrnn"))
    assert gru.scrr > lstm.scrr > 0.75 and gru.scpr < lstm.scpr / 2 and vrnn.scfm < gru.scfm / 2
    assert lstm.scfm > gru.scfm + 0.2
    say(
        "**Coverage.** The states of both gated units cover most of the words' hull",
        "(SCRR). But the GRU's do it with a hull that is mostly empty (SCPR). So",
        "the LSTM does lead in SCFM, as the paper says, but by far more than “slightly”:",
        f"{lstm.scfm:.2f} against {gru.scfm:.2f}. The VRNN is last.",
    )
    assert abs(lstm.ecior - gru.ecior) < 0.05 and abs(lstm.icior - gru.icior) < 0.05
    assert vrnn.ecior > max(lstm.ecior, gru.ecior) and vrnn.icior > max(lstm.icior, gru.icior)
    say(
        "**Offsets.** In ECIOR and ICIOR the gated units are about level, and the",
        "VRNN is further off. Compare these with care: each is divided by that network's own",
        "largest offset, so one stray window makes all the others look close.",
    )
    assert lstm.cihr > 0.25 > gru.cihr and vrnn.cihr < 0.005
    assert units["lstm"].cihr[35] > lstm.cihr + 0.05
    say(
        "**Hits.** Only the LSTM's last state often falls inside the words' hull (CIHR).",
        "Its curve keeps rising, for a plain reason that the authors suggest too: more words make",
        "a larger target.",
    )

# %% [markdown]
# ## Is a lead more than luck?
#
# Suppose that a unit scores 0.10, 0.14 and 0.12 with three seeds. The mean is 0.12. Three other
# seeds would have given another mean, so we also want the range of true means that agree with what
# we saw.
#
# The three values lie $-0.02$, $0.02$ and $0$ from their mean, so their standard deviation is
# $s = \sqrt{(0.02^2 + 0.02^2 + 0^2) / 2} = 0.02$. A mean of $n$ values varies less than one value
# does, by a factor of $\sqrt{n}$. Student's 95% {term}`interval` is
#
# $$
# \text{mean} \pm t \, \frac{s}{\sqrt{n}},
# $$
#
# where the factor $t$ allows for $s$ being itself a rough estimate. It is 12.7 for two seeds, 4.30
# for three and 2.36 for eight. So we get $0.12 \pm 4.30 \times 0.02 / \sqrt{3}$, or 0.07 to 0.17.
# If the seeds scatter in a bell curve, 19 in 20 intervals made in this way contain the true mean.


# %%
def interval(values: pd.Series) -> pd.Series:
    n, mean = values.count(), values.mean()
    half = stats.t.ppf(0.975, n - 1) * values.std() / np.sqrt(n)
    return pd.Series({"mean": mean, "low": mean - half, "high": mean + half})


example = pd.Series([0.10, 0.14, 0.12])
print(interval(example).round(2).to_dict())
assert np.isclose(interval(example).high, over_seeds(example).high)

# %% [markdown]
# The library's `over_seeds` does the same, and the rest of the book uses it. In the figure, a
# unit's marks are its seeds, and the bar under them is the interval of their mean. If two bars do
# not overlap, the lead is more than luck. Closer calls need the test of
# [the next chapter](12_bptt.ipynb).

# %% tags=["hide-input"]
here = scores[(scores.window == p.window) & scores.indicator.isin(["scrr", "scfm"])]
scfm = here[here.indicator == "scfm"].groupby("unit").score
show(
    seed_intervals(here, "score", f"score at W = {p.window}", col="indicator"),
    "SCRR and SCFM, with a mark for each training seed.",
    "Two panels with a row per unit: a mark for each seed, and a bar for the interval of the mean.",
    origin,
    name="scrr-and-scfm-by-seed",
)

# %% tags=["remove-input"]
with conclusion():
    lstm, gru, vrnn = (over_seeds(scfm.get_group(cell)) for cell in ("lstm", "gru", "vrnn"))
    recall = here.query("indicator == 'scrr' and unit == 'vrnn'").set_index("seed").score
    assert lstm.low > gru.high and gru.low > vrnn.high and recall.max() - recall.min() > 0.5
    assert recall.idxmin() == 0
    say(
        "The order in SCFM is no accident of training. But look at the VRNN's SCRR, which runs",
        f"from {recall.min():.2f} to {recall.max():.2f} between seeds. A study with one seed might",
        "have reported either. Seed 0, whose clouds we drew above, is the lowest of all.",
    )

# %% [markdown]
# ## One learning rate for three units
#
# The paper trains all three units from a rate of 20, and the VRNN comes last by a long way. Is that
# because it has no gates, or because 20 is too much for it?
#
# There is a reason to suspect the rate. The VRNN's state is the output of a tanh, whose slope at an
# output $h$ is $1 - h^2$. At $h = 0.5$ the slope is 0.75, but at $h = 0.99$ it is only 0.02. A few
# large steps can make the weights so big that most outputs sit near −1 or 1. The unit is then
# {term}`saturated <saturation>`: hardly any gradient gets back through it, so it cannot easily
# learn its way out.
#
# To see whether a network has learnt anything, we set its {term}`perplexity` beside a
# {term}`baseline` that needs no network. Count how often each word follows each other word in the
# training text, and guess from the last word alone. (The counts are smoothed by Kneser and Ney's
# rule, so that a pair that was never seen stays possible.)

# %% tags=["hide-input"]
reached = {cell: runs[35].dropna() for cell, runs in perplexities().items()}
reached[VRNN_AT_5] = vrnn_at_rate_5().set_index("seed").valid_ppl
by_seed = pd.concat(reached, names=["unit", "seed"]).reset_index(name="perplexity")
pairs = word_pairs()
show(
    seed_intervals(
        by_seed, "perplexity", "validation perplexity", threshold=pairs, line="counting word pairs"
    ),
    "How well each network predicts Penn Treebank. Lower is better.",
    "A row of marks for each unit. Only the VRNN at the paper's rate lies beyond the baseline.",
    RECORDED,
    name="perplexity-by-seed",
)
tried = recorded("main", "vrnn-rates").set_index(["cell", "lr"])
states = recorded("main", "vrnn-rates", study="indicators", table="states")
rates = states.set_index(["cell", "lr"])[["saturated"]].assign(perplexity=tried.valid_ppl)
rates = rates.sort_values("lr", ascending=False, kind="stable")
rates = rates.rename(index="{:g}".format, level="lr").rename_axis(["unit", "rate"])
tabulate(
    rates.transform({"saturated": "{:.0%}".format, "perplexity": "{:.0f}".format}),
    "The rates that we tried, with seed 0. An output is saturated if it lies beyond ±0.99.",
    RECORDED,
)
note_unrecorded("vrnn-rates", "round-2-vrnn-rate-5")

# %% tags=["remove-input"]
with conclusion():
    lstm, gru, usual, slower = (over_seeds(reached[u]) for u in ("lstm", "gru", "vrnn", VRNN_AT_5))
    closed = (usual.mean - slower.mean) / (usual.mean - lstm.mean)
    assert min(usual.values) > pairs > slower.high and rates.saturated["vrnn", "20"] > 0.75
    assert slower.low > lstm.high and closed > 0.5 and rates.perplexity["vrnn"].idxmin() == "5"
    say(
        "**At the paper's rate, our VRNN fails to train well.** Most of its outputs are saturated,",
        f"and with every seed it predicts worse than counting word pairs: {usual.mean:.0f} on",
        f"average, against {pairs:.0f}. At rate 5 it averages {slower.mean:.0f}, which closes",
        f"{closed:.0%} of its gap to the LSTM. It is still last, but the rate made it look much",
        "worse than it is.",
    )
    assert gru.high < lstm.low and at_window.scfm[VRNN_AT_5] < 0.1
    assert at_window.scfm["lstm"] > at_window.scfm["gru"]
    say(
        "Coverage says little about how well a network predicts. At rate 5, the VRNN's SCFM rises",
        f"only from {at_window.scfm['vrnn']:.2f} to {at_window.scfm[VRNN_AT_5]:.2f}. And the GRU,",
        f"far behind the LSTM in SCFM, is the better predictor: {gru.mean:.0f} against",
        f"{lstm.mean:.0f}.",
    )

# %% [markdown]
# From here on we judge the paper's claims on the VRNN at the paper's rate, and show the one at
# rate 5 beside it. [Chapter 23](23_newer_units.ipynb) gives every unit the same choice of rates.
#
# ## Another corpus
#
# A pattern that belongs to the units should survive a change of text. The paper uses two corpora:
# Penn Treebank ({term}`PTB`), which is financial news, and {term}`WikiText-2`
# {cite:p}`merity2016`, which is Wikipedia articles with a vocabulary three times as large. Compare
# the order of the lines, panel by panel, with the first set of curves.

# %% tags=["hide-input"]
everywhere = {title: units}
for name in CURVE_EXPERIMENTS:
    table = curves(name).query("cell in @p.cells")
    if name != p.corpus and len(table):
        everywhere[label(name)] = mean_curves(table)
        show(
            figure_3(tidy(table)),
            f"The six indicators on {label(name)}. A line with no band has one seed.",
            ALT,
            RECORDED,
            name=f"indicators-by-window-on-{name}",
            table=tidy(table),
        )
note_unrecorded("wikitext-2", "seeds")

# %% tags=["remove-input"]
with conclusion():
    ptb, wiki = (
        pd.DataFrame([everywhere[text][cell].loc[p.window] for cell in ("lstm", "gru", "vrnn")])
        for text in ("Penn Treebank", "WikiText-2")
    )
    assert list(ptb.columns[(ptb.rank() != wiki.rank()).any()]) == ["icior"]
    say(f"At W = {p.window}, both corpora put the units in the same order, except in ICIOR.")

# %% [markdown]
# ## The paper's Figure 4: the best of each
#
# The radar chart boils each curve down to one number, its best value over all window lengths. For
# the two offsets it shows 1 minus the lowest value, so that on every spoke farther out is better. A
# unit whose lowest ECIOR is 0.4 is drawn at $1 - 0.4 = 0.6$.
#
# Read the chart spoke by spoke. The area inside an outline means nothing, since it would change if
# the spokes were put in another order.


# %%
def best(table: pd.DataFrame) -> pd.Series:
    highest = table[["scrr", "scpr", "scfm", "cihr"]].max()
    return pd.concat([highest, 1 - table[["ecior", "icior"]].min()])[list(INDICATORS)]


assert all(best(table).equals(best_values(table)) for table in units.values())


# %% tags=["hide-input"]
@styled
def radar(titled: dict[str, pd.DataFrame]) -> Figure:
    """Figure 4. Each table has a row per unit and a column per indicator, higher being better."""
    best = pd.concat(titled, names=["corpus", "unit"]).rename_axis(columns="indicator")
    best = best.rename(columns=lambda n: f"1 − {label(n)}" if n in LOWER_IS_BETTER else label(n))
    angles = np.linspace(0, 2 * np.pi, best.shape[1] + 1)
    figure, grid = panels(1, len(titled), 3.9, subplot_kw={"projection": "polar"})
    for axes, (title, table) in zip(grid, titled.items(), strict=True):
        for cell, look in looks(table.index).items():
            outline = [*table.loc[cell], table.loc[cell].iloc[0]]
            axes.plot(angles, outline, **look)
            axes.fill(angles, outline, color=look["color"], alpha=0.06)
        axes.set_theta_offset(np.pi / 2)
        axes.set_xticks(angles[:-1], best.columns)
        axes.tick_params(axis="x", pad=14)
        axes.set_yticks([0.25, 0.5, 0.75, 1], ["", "0.5", "", "1"])
        axes.set_rlabel_position(90)
        axes.grid(color="#cccccc")
        axes.set_ylim(0, 1)
        axes.set_title(label(title), fontweight="bold")
    legend_above(figure)
    return drawn_from(figure, best.stack().reset_index(name="best"))


radars = {
    name: pd.DataFrame({cell: best(table) for cell, table in found.items()}).T
    for name, found in everywhere.items()
}
show(
    radar(radars),
    "The paper's Figure 4: each unit's best value of each indicator, from the curves above.",
    "A six-spoked chart for each corpus, with one outline per unit.",
    origin,
    name="best-values",
)

# %% tags=["remove-input"]
with conclusion():
    outline = radars["Penn Treebank"]
    assert (outline.loc[["lstm", "gru"]].min() > outline.loc["vrnn"]).all()
    assert (outline.loc["lstm"] - outline.loc["gru"])[["scpr", "scfm", "cihr"]].min() > 0.2
    say(
        "On Penn Treebank the paper's finding comes back: both gated units enclose the VRNN on all",
        "six spokes. But our LSTM reaches far beyond our GRU on three of them.",
    )

# %% [markdown]
# ## What to take away
#
# - In SCFM the LSTM is first, the GRU second and the VRNN last, as the paper says. The LSTM's lead
#   is large, although the GRU predicts better.
# - One training run is one draw. Repeat it, and compare intervals.
# - Treating every unit alike is not treating every unit fairly. At the paper's learning rate our
#   VRNN predicts worse than counting word pairs. A lower rate closes most of its gap to the LSTM.
# - The shape and place of two clouds set the height of every curve. Whether this ranking is one of
#   *memory* is the question of [chapter 14](14_chance.ipynb).

# %% [markdown]
# ## Exercises
#
# ```{exercise} Where is the best?
# :label: ex-units-compared-1
# At which window length does each unit reach the best value that the radar chart shows? Could one
# length give a unit its whole outline?
# ```

# %% [markdown]
# ```{solution-start} ex-units-compared-1
# :class: dropdown
# ```

# %%
print(pd.DataFrame({cell: oriented(table).idxmax() for cell, table in units.items()}))

# %% [markdown]
# A curve that keeps rising is best at the last length that we tried, 35, so its "best" says as much
# about where we stopped as about the unit. A constant curve is reported at its first length. Unless
# a column holds one number six times, no single window has that unit's whole outline.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} How many sequences are enough?
# :label: ex-units-compared-2
# `plane` holds the last unit that we measured. Recompute its indicators from a tenth of the
# sequences. Which way does each move, on average over the window lengths?
# ```

# %% [markdown]
# ```{solution-start} ex-units-compared-2
# :class: dropdown
# ```

# %%
tenth = np.random.default_rng(p.seed).permutation(len(plane.inputs))[::10]
few = memory_indicators(plane.inputs[tenth], plane.hidden[tenth])
change = (few - measured[unit])[list(INDICATORS)].mean()
print(change.to_string(float_format="{:+z.3f}".format))

# %% [markdown]
# Four of the indicators are built from means, and a mean from a smaller sample is noisier but not
# biased. ECIOR and ICIOR divide by a maximum, and a smaller sample tends to miss the largest
# offset. So those two tend to *rise* when there is less text, though the network is the same.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A saturated chain
# :label: ex-units-compared-3
# What share of a gradient passes back through five tanh steps whose outputs are all 0.5? And all
# 0.99? Ignore the weights.
# ```

# %% [markdown]
# ```{solution-start} ex-units-compared-3
# :class: dropdown
# ```

# %%
print({h: f"{(1 - h**2) ** 5:.1e}" for h in (0.5, 0.99)})

# %% [markdown]
# Each step multiplies the gradient by its slope. Five slopes of 0.75 leave about a quarter, and
# five of 0.02 leave three parts in a thousand million. Unless huge weights make up for that, a
# saturated unit cuts off its own gradient within a few words.

# %% [markdown]
# ```{solution-end}
# ```
