# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     trains: true
# ---

# %% [markdown]
# # Is a BPTT length of 15 enough?
#
# The paper's curves level off near 15 words. Does it follow that training on longer stretches of
# text is wasted? This is the paper's main piece of practical advice, and it can be tested without
# any hull: train at several lengths, and see which networks predict well.
#
# This chapter repeats that test, from section 5.2, and redraws Figure 5. Then it asks what a short
# length really changes, for it does more than stop errors from travelling far. Read chapters
# [3](03_tied_model.ipynb) and [11](11_units_compared.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # the text of the live sweep: "ptb", "wikitext-2", or a path
cell = "lstm"  # the unit of the live sweep
bptts = [2, 5, 15, 35]  # its BPTT lengths
tokens = 20000  # its training tokens
epochs = 3  # most epochs of each of its runs
seed = 0  # seeds their initial weights
plateau_share = 0.9  # the share of its range at which a curve counts as level
split = "valid"  # which recorded perplexities to show: "valid" or "test"

# %% tags=["setup"]
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import stats

from memrnn_lib import TrainingConfig, load_corpus, over_seeds, plateau, train
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    colours,
    conclusion,
    label,
    markers,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.figures import seed_intervals
from memrnn_lib.book.findings import (
    CURVE_EXPERIMENTS,
    EQUAL_TOKENS,
    FIRST_FRESH_SEED,
    GATED,
    MATERIAL,
    SCALED_RATE,
    USUAL,
    VRNN_AT_5,
    cost,
    curves,
    difference,
    mean_curves,
    perplexities,
    sweep_at_rate_5,
    sweep_runs,
    tukey_steps,
    word_pairs,
)
from memrnn_lib.training import batches, side_by_side

use_book_style()
p = checked(
    corpus=corpus,
    cell=cell,
    bptts=bptts,
    tokens=tokens,
    epochs=epochs,
    seed=seed,
    plateau_share=plateau_share,
    split=split,
)
column = f"{p.split}_ppl"

# %% [markdown]
# ## The conjecture
#
# Training cuts the text into pieces, and backpropagation through time ({term}`BPTT`) sends each
# error back only to the start of its piece. If a unit can hold only about 15 words, the authors
# reason, nothing is gained by making the pieces 35 long.
#
# They read the 15 from their figure. We read it by the rule of [chapter 5](05_scrr.ipynb): a
# curve's {term}`plateau` is the first $W$ at which it has covered 90% of its range. The six values
# 0, 0.4, 0.6, 0.74, 0.78 and 0.8 have a range of 0.8. The fourth is the first to reach 0.72, so
# their plateau is 4. Here are the plateaus of the last chapter's curves.

# %% tags=["hide-input"]
plateaus = {
    (text, unit): {
        name: plateau(curve, p.plateau_share) if curve.nunique() > 1 else None
        for name, curve in table.items()
    }
    for text in CURVE_EXPERIMENTS
    for unit, table in mean_curves(curves(text)).items()
}
on_ptb = pd.DataFrame(plateaus, dtype="Int64")["ptb"].T.rename_axis("unit")
tabulate(
    on_ptb,
    f"The W at which each mean curve has covered {p.plateau_share:.0%} of its range, on Penn "
    "Treebank. A constant curve has none.",
    "computed in this build from recorded indicators",
)

# %% tags=["remove-input"]
say(
    source=RECORDED,
    plateau=plateaus.get((p.corpus, p.cell), {}).get("scfm"),
    ptb_lstm_plateau=on_ptb.scfm["lstm"],
)
with conclusion():
    lstm, gru = (on_ptb.loc[unit, ["scrr", "scpr", "scfm"]] for unit in GATED)
    others = on_ptb.loc[list(GATED), ["ecior", "icior", "cihr"]].stack()
    assert 10 <= lstm.min() <= lstm.max() <= 20
    assert gru.max() - gru.min() > 15 and others.max() - others.min() > 20
    say(
        f"The LSTM's three coverage curves do level off near 15, between {lstm.min()} and",
        f"{lstm.max()}. But the GRU's run from {gru.min()} to {gru.max()}, and the other",
        f"indicators from {others.min()} to {others.max()}. The curves do not name one length, so",
        "the advice must stand or fall by training.",
    )

# %% [markdown]
# ## The paper's Figure 5: train and see
#
# A {term}`sweep` trains the same network again and again, with one setting changed. Each row of its
# table is a full training run on Penn Treebank, with the {term}`perplexity` that it reached. We
# draw each seed as a faint line, and in bold their *geometric mean*: average the logarithms, then
# undo the logarithm. The VRNN gets a panel of its own, because its scale would flatten the other
# two. (Some runs were made on a GPU, whose rounding can act like another seed.)

# %%
sweep = sweep_runs(USUAL, column).query("seed < 3")  # these were run at every length
print(sweep.head(3).round(1).to_string(index=False))


# %% tags=["hide-input"]
def figure_5(runs: pd.DataFrame) -> plt.Axes:
    lines = {"x": "bptt", "y": "perplexity", "hue": "unit", "style": "unit", "dashes": False}
    lines |= {"palette": colours(runs.unit), "markers": markers(runs.unit), "markeredgewidth": 0}
    is_gated = runs.unit.isin(GATED)
    kinds = {"With gates": runs[is_gated], "Without gates": runs[~is_gated]}
    for axes, (kind, rows) in zip(plt.subplots(1, 2)[1], kinds.items(), strict=True):
        sns.lineplot(rows, **lines, units="seed", estimator=None, alpha=0.4, lw=0.8, ax=axes)
        sns.lineplot(rows, **lines, estimator=stats.gmean, errorbar=None, lw=2, ms=5, ax=axes)
        axes.axvline(15, color="grey", linestyle=":")
        axes.set(title=kind, xlabel="BPTT length", xticks=rows.bptt.unique())
    return axes


slower = sweep_at_rate_5(column)
drawn = pd.concat([sweep, slower], ignore_index=True)
axes = figure_5(drawn)
for panel in axes.figure.axes:
    panel.axhline(word_pairs(p.split), color="grey", linestyle="--", label="counting word pairs")
ALT = "Perplexity against BPTT length: the LSTM and the GRU in one panel, the VRNN in another."
show(
    axes,
    "The paper's Figure 5 on Penn Treebank, with three seeds at each length, and more at 35 for "
    "the VRNN at rate 5. Lower is better. The dotted line marks 15.",
    ALT,
    RECORDED,
    name="perplexity-by-bptt",
    table=drawn,
    height=3.6,
)
note_unrecorded("figure-5", "round-2-vrnn-rate-5-sweep")

# %% tags=["remove-input"]
with conclusion():
    means = sweep.pivot_table("perplexity", "bptt", "unit", stats.gmean)[list(GATED)]
    assert (means.loc[5] - means.loc[15] > 3 * (means.loc[15] - means.loc[35]).abs()).all()
    say(
        "Both gated units improve steeply at first, and most of the gain has come by 15, as the",
        "paper says. Is what remains small enough to give up?",
    )

# %% [markdown]
# ## Fifteen against thirty-five
#
# The paper calls the results at 15 "good". We take that to mean a perplexity at most 5% above that
# at 35, and we call the rise the *cost* of the shorter length.
#
# Suppose that three seeds reach 150, 146 and 148 at BPTT 35, and three others reach 153, 151 and
# 155 at BPTT 15. We compare ratios through their logarithms, so that a doubling and a halving
# cancel:
#
# $$
# \begin{aligned}
# d = {} & \text{mean log perplexity at 15} \cr
# & - \text{mean log perplexity at 35}.
# \end{aligned}
# $$
#
# Here $d = 5.030 - 4.997 = 0.033$. As in [chapter 11](11_units_compared.ipynb), each of the two
# means is unsure by $s / \sqrt{n}$, which is about 0.0077 for both. Independent errors add by their
# squares, so $d$ is unsure by $\sqrt{0.0077^2 + 0.0077^2} = 0.011$. Welch's {term}`interval` is $t$
# times that on either side, with $t = 2.78$ here: $0.033 \pm 0.030$. Last, $e^d - 1$ turns its ends
# back into percentages.


# %%
def welch(short: pd.Series, long: pd.Series) -> pd.Series:
    logs = [np.log(each.dropna()) for each in (short, long)]
    d = logs[0].mean() - logs[1].mean()
    squares = np.array([each.var() / len(each) for each in logs])
    # The degrees of freedom set t, as n - 1 did for one sample.
    freedom = squares.sum() ** 2 / sum(squares**2 / [len(each) - 1 for each in logs])
    half = stats.t.ppf(0.975, freedom) * np.sqrt(squares.sum())
    return np.exp(pd.Series({"cost": d, "low": d - half, "high": d + half})) - 1


example = welch(pd.Series([153, 151, 155]), pd.Series([150, 146, 148]))
print(example.to_string(float_format="{:+.1%}".format))

# %% [markdown]
# The mean is under 5%, but the interval reaches beyond it, so these seeds would not settle the
# matter. Now the real runs, of which these two lengths have many more. The library's `cost` gives
# the same interval.

# %%
runs = perplexities(USUAL, column)  # a row per seed and a column per length
costs = {unit: cost(runs[unit][15], runs[unit][35]) for unit in GATED}
for unit, found in costs.items():
    if np.isfinite(found.high):  # one seed, or a diverged run, gives no interval
        assert np.allclose(welch(runs[unit][15], runs[unit][35]), found.estimates)

# %% tags=["hide-input"]
fresh = {unit: runs[unit].loc[FIRST_FRESH_SEED:] for unit in GATED}
marks = []
for unit, (group, tables) in product(GATED, {"all seeds": runs, "fresh seeds": fresh}.items()):
    short = tables[unit][15].dropna()
    rise = cost(short, tables[unit][35])
    ends = {"low": rise.low, "mean": rise.mean, "high": rise.high}
    rows = {"unit": unit, "group": group, "seed": short.index, "cost": rise.values, **ends}
    marks += [pd.DataFrame(rows)] if rise.seeds else []
if marks:
    title = "rise in perplexity from BPTT 35 to 15"
    show(
        seed_intervals(pd.concat(marks), "cost", title, ["unit", "group"], None, MATERIAL, True),
        f"What BPTT 15 costs on Penn Treebank, over {costs['lstm'].seeds_in_words}. A mark is one "
        "network, against the mean of those at BPTT 35. The fresh seeds are those that we trained "
        "last, and the dashed line is our 5%.",
        "For the LSTM and the GRU, a mark for each seed and a bar for the interval, beside a line "
        "at 5%.",
        RECORDED,
        name="cost-of-bptt-15-by-seed",
    )
note_unrecorded("eight-seeds", "round-2-bptt-15", "round-2-seeds")

# %% tags=["remove-input"]
with conclusion():
    assert all(found.low > 0 and found.high <= MATERIAL for found in costs.values())
    say(
        f"**The paper's advice holds.** BPTT 15 costs the LSTM {costs['lstm'].mean:.1%} and the",
        f"GRU {costs['gru'].mean:.1%}. That is more than nothing, and both intervals end short of",
        "5%.",
    )
    paired = np.log(runs["lstm"][15] / runs["lstm"][35])
    lstm, gru = (cost(fresh[unit][15], fresh[unit][35]) for unit in GATED)
    early = over_seeds(paired.loc[: FIRST_FRESH_SEED - 1])
    assert over_seeds(paired).high <= np.log1p(MATERIAL) < early.high
    assert lstm.mean < MATERIAL < lstm.high and gru.high <= MATERIAL
    say(
        "For the LSTM it is a close call, and you should know how it was made. Our",
        "[first rule](../book/analysis.md) paired the two runs of each seed, and eight seeds left",
        "the answer open. We changed to Welch's interval knowing that those eight would then",
        "pass, and so we also trained eight *fresh* seeds. **Those alone do not confirm the",
        "LSTM's result:** their mean is under 5%, but their interval just crosses it. All sixteen",
        "together pass, under the first rule as well as the second.",
    )

# %% [markdown]
# ## The size of an update
#
# A fair comparison changes one thing. A second thing that changes along with it is a
# {term}`confound`, and this sweep has one. The trainer reads several {term}`streams <stream>` of
# text side by side, takes one piece from each, and makes one {term}`update` to the weights. So
#
# $$
# \begin{aligned}
# &\text{tokens per update} = \cr
# &\quad \text{streams} \times \text{BPTT length}.
# \end{aligned}
# $$
#
# Take a text of 60 tokens, numbered in order. Here is the first update under three settings, with a
# bracket round each stream's piece.

# %%
for streams, bptt in ((2, 6), (2, 2), (6, 2)):
    inputs, _ = batches(side_by_side(np.arange(1, 61), streams), bptt)[0]
    print(f"{streams} streams, BPTT {bptt}:", *inputs.T.tolist())

# %% [markdown]
# The second line shortens the pieces, as our sweep did. An error now stays within two words,
# which is the change that we meant. But an update also rests on 4 tokens in place of 12, so it is a
# noisier guess at the right direction. The third line is the control: pieces as short, and 12
# tokens again.
#
# The paper does not give its number of streams. We used 20, so an update had 700 tokens at BPTT 35
# and only 100 at BPTT 5. Now we sweep again at *equal tokens*, with 140 streams at BPTT 5 and 700
# at BPTT 1. As a second control, we keep the 20 streams at BPTT 5 and shrink each step in
# proportion to its tokens, with a *scaled rate* of 20 × 100/700.

# %% tags=["hide-input"]
sweeps = {name: perplexities(name, column) for name in (USUAL, EQUAL_TOKENS, SCALED_RATE)}
rises = {
    (name, bptt, unit): cost(tables[unit][bptt], runs[unit][35])
    for (name, tables), bptt, unit in product(sweeps.items(), (15, 5, 2, 1), GATED)
    if bptt in tables[unit] and tables[unit][bptt].count()
}
rows = {}
for (name, bptt, unit), rise in rises.items():
    rows.setdefault((name, bptt), {"seeds": rise.seeds})[unit] = rise.brief("+.1%")
if rows:
    tabulate(
        pd.DataFrame.from_dict(rows, "index").rename_axis(["training", "BPTT"]),
        "The cost of each length over BPTT 35 on Penn Treebank, with its 95% interval.",
        RECORDED,
    )
note_unrecorded("equal-tokens", "equal-tokens-seeds", "scaled-rate")

# %% tags=["remove-input"]
with conclusion():
    for name, unit in product((EQUAL_TOKENS, SCALED_RATE), GATED):
        sides = sweeps[name][unit][5], runs[unit][5], runs[unit][35]
        assert difference(*map(np.log, sides)).high < 0  # under half of the cost is left
    say(
        "**Most of the cost of BPTT 5 comes from its fewer tokens per update.** It costs the LSTM",
        f"{rises[USUAL, 5, 'lstm'].mean:.0%} with 20 streams, and",
        f"{rises[EQUAL_TOKENS, 5, 'lstm'].mean:.0%} at equal tokens. Either control removes over",
        "half of the cost, for both units. So the harm came mainly from taking full-sized steps",
        "on little evidence.",
    )
    lstm, gru = (rises[EQUAL_TOKENS, 15, unit] for unit in GATED)
    assert lstm.low < 0 < lstm.high < costs["lstm"].low and 0 < gru.mean < costs["gru"].mean
    say(
        "The costs of BPTT 15 come out lower at equal tokens too. The LSTM's is",
        f"{lstm.numbers('.1%')[0]}, which we cannot tell from nothing, and the GRU's is",
        f"{gru.mean:.1%}.",
    )
    lstm, gru = (rises[EQUAL_TOKENS, 1, unit] for unit in GATED)
    assert max(lstm.high, gru.high) < 0.2
    say(
        "At equal tokens even BPTT 1, where no error ever travels from one word to the word",
        f"before, costs the LSTM only {lstm.mean:.1%} and the GRU {gru.mean:.1%}. That is possible",
        "because we *carry* the state from piece to piece, and only the gradient stops.",
        "Whatever the state happens to hold of earlier words, the network can learn to use.",
        "[Chapter 22](22_training_length.ipynb) follows this up.",
    )

# %% [markdown]
# ## Does the VRNN fluctuate?
#
# The paper also says that the VRNN's perplexity "keeps fluctuating" as the length grows. But any
# row of noisy runs goes up and down. If the *length* causes the wiggles, every seed should wiggle
# in the same places.
#
# So we give an interval to each step between neighbouring lengths, and ask for one step wholly
# above +5% and another wholly below −5%. One of six steps is easily large by luck, so we use
# Tukey's intervals, which are widened until *all* of them hold together 95% of the time.

# %% tags=["hide-input"]
vrnns = {
    "vrnn": runs["vrnn"],
    VRNN_AT_5: slower.pivot(index="seed", columns="bptt", values="perplexity"),
}
steps, cells = {}, {}
for unit, table in vrnns.items():
    if table.shape[1] > 1 and table.count().min() > 1 and not np.isinf(table).any(axis=None):
        steps[unit] = tukey_steps(table.T.to_numpy())
        cells[unit] = {
            f"{a} to {b}": "{:+.1%} ({:+.1%} to {:+.1%})".format(*step).replace("-", "−")
            for (a, b), step in zip(pairwise(table), steps[unit].T, strict=True)
        }
if cells:
    caption = (
        "The change in perplexity at each step, with Tukey's interval. At BPTT 35 we use every "
        "recorded seed, and not only those of the figure."
    )
    tabulate(pd.DataFrame(cells).rename_axis("BPTT"), caption, RECORDED)

# %% tags=["remove-input"]
with conclusion():
    _, lows, highs = steps["vrnn"]
    assert lows.max() < -MATERIAL and highs.min() > MATERIAL
    chance = stats.f_oneway(*np.log(runs["vrnn"].dropna().to_numpy()).T).pvalue
    assert chance > 0.05
    assert np.abs(steps[VRNN_AT_5]).max() < MATERIAL
    at_35 = runs["vrnn"][35]
    say(
        "At the paper's rate we cannot tell, because the seeds scatter so widely: at BPTT 35",
        f"alone they run from {at_35.min():.0f} to {at_35.max():.0f}. An analysis of variance",
        "finds no effect of the length: the luck of the seeds would set the lengths at least this",
        f"far apart {chance:.0%} of the time. At rate 5 the answer is clear: no step comes to 5%,",
        "and the VRNN does not fluctuate.",
    )

# %% [markdown]
# ## Does it carry over to WikiText-2?
#
# A run on this corpus takes several times as long, so its sweep has four lengths and one seed.

# %% tags=["hide-input"]
wiki = sweep_runs("wikitext-2", column)
if wiki.bptt.nunique() > 1:
    caption = "The sweep on WikiText-2, with 20 streams and seed 0."
    name = "perplexity-by-bptt-on-wikitext-2"
    axes = figure_5(wiki)
    axes.margins(y=3)  # or the VRNN's few percent would fill its panel
    show(axes, caption, ALT, RECORDED, name=name, table=wiki, height=3.4)
note_unrecorded("wikitext-2-sweep")

# %% tags=["remove-input"]
with conclusion():
    reached = wiki.set_index(["unit", "bptt"]).perplexity
    lstm, gru = (reached[unit, 15] / reached[unit, 35] - 1 for unit in GATED)
    assert 0 < lstm < MATERIAL and MATERIAL - 0.01 < gru <= MATERIAL
    say(
        f"BPTT 15 costs the LSTM {lstm:.1%} here, and the GRU {gru:.1%}. Both are under 5%, but",
        "the GRU is so near the line that another seed could cross it.",
    )

# %% [markdown]
# ## A small sweep of your own
#
# Here is a whole sweep at equal tokens, on a sample so small that it takes seconds. The paper's
# training learns little in so few updates, so we use {term}`Adam`, which gives each weight a step
# size of its own. Before comparing lengths, check that the networks have learnt something. The
# baseline of [chapter 3](03_tied_model.ipynb) guesses each word by how common it is.

# %%
sample = load_corpus(p.corpus).sample(p.tokens, max_vocabulary=1000)
counts = np.bincount(sample.train, minlength=len(sample.vocabulary)) + 1
baseline = np.exp(-np.log(counts[sample.valid] / counts.sum()).mean())
print(f"word counts alone: perplexity {baseline:.0f}")

adam, live = {"optimizer": "adam", "lr": 0.02, "min_lr": 0.001, "epochs": p.epochs}, {}
for bptt in sorted(p.bptts):
    streams = round(20 * max(p.bptts) / bptt)
    config = TrainingConfig(p.cell, bptt, batch_size=streams, seed=p.seed, **adam)
    live[bptt] = train(sample, config).valid_ppl  # that of its best epoch
    print(f"BPTT {bptt:>2}, {streams:>3} streams: perplexity {live[bptt]:.0f}")

# %% tags=["remove-input"]
say(best_bptt=min(live, key=live.get), valid_ppl=min(live.values()))
with conclusion():
    assert max(live.values()) < 0.9 * baseline and max(live.values()) < 1.1 * min(live.values())
    say(
        "Every run is well ahead of the baseline, and the lengths are close together. Do not read",
        "their order: on so little text, another `seed` can change it. For a real choice,",
        "[`memrnn sweep`](../book/manual/sweep.md) trains to the end with several seeds, and gives",
        "each cost its interval.",
    )

# %% [markdown]
# ## What to take away
#
# - Yes, 15 is enough. It costs the LSTM and the GRU a few percent of perplexity, which is under the
#   5% that we allowed. For the LSTM it is a close call.
# - The indicators' plateaus are too scattered to have named that length.
# - A shorter BPTT also puts fewer tokens in each update, and at BPTT 5 that is most of its cost.
#   Advice on a length is incomplete without the number of streams and the learning rate.
# - The VRNN's ups and downs cannot be told from luck, and vanish when it is trained well.

# %% [markdown]
# ## Exercises
#
# ```{exercise} The plateau of a straight line
# :label: ex-bptt-1
# A curve that never levels off still gets a plateau. Where, for a straight line from 1 to 35? And
# for one from 1 to 70?
# ```

# %% [markdown]
# ```{solution-start} ex-bptt-1
# :class: dropdown
# ```

# %%
print([plateau(pd.Series(range(T), index=range(1, T + 1))) for T in (35, 70)])

# %% [markdown]
# At 90% of the way, whatever the length: $1 + 0.9 \times 34 = 31.6$, which rounds up to 32. The
# rule is relative to the range that we chose to look at, and so is an eye that reads a figure.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} What else changes?
# :label: ex-bptt-2
# With 20 streams, how many updates make an epoch of 930,000 tokens at BPTT 1, 5, 15 and 35? How
# many streams would keep each update at about 700 tokens?
# ```

# %% [markdown]
# ```{solution-start} ex-bptt-2
# :class: dropdown
# ```

# %%
for bptt in (1, 5, 15, 35):
    updates, streams = 930_000 // (20 * bptt), round(700 / bptt)
    print(f"BPTT {bptt:>2}: {updates:>6,} updates, or {streams:>3} streams")

# %% [markdown]
# With 20 streams, BPTT 1 makes 35 times as many updates as BPTT 35, each from a 35th of the
# evidence. Dividing 700 by the length gives the streams that even out both the size of the updates
# and their number.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Your own tolerance
# :label: ex-bptt-3
# The 5% line is our choice. Would BPTT 15 be enough at 1%? At 3%?
# ```

# %% [markdown]
# ```{solution-start} ex-bptt-3
# :class: dropdown
# ```

# %%
for line in (0.01, 0.03, MATERIAL):
    outcomes = {label(u): str(costs[u].against("≤", line)) for u in GATED}
    print(f"at {line:.0%}:", outcomes)

# %% [markdown]
# The advice *passes* for any line above the interval, *fails* for any line below it, and is *open*
# in between. That is why we report the interval: a reader with other needs can draw another line
# without training anything.

# %% [markdown]
# ```{solution-end}
# ```
