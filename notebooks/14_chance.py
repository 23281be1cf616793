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
# # The chance level
#
# The paper reads its six indicators as measures of memory. Are they? The five chapters of this part
# ask what any measure of memory would have to pass. The tests are ours, and the authors did not
# claim to have made them.
#
# The first is the simplest. A mark of 60% sounds fair, until you learn that every question had two
# answers to choose from. No score is high or low before we know what guessing would earn. So **what
# do the indicators say about states that have nothing to do with the text?** Read
# [chapter 11](11_units_compared.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare
window = 15  # the window length W to look at closely, from 1 to 35
sequences = "all"  # how many validation sequences to measure
trials = 100  # simulated data sets on which to test the interval
seed = 0  # seeds the sample, the wrong pairs and the simulations
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns

from memrnn_lib import assess, memory_indicators, over_seeds, plateau
from memrnn_lib.book.chapter import (
    RECORDED,
    chance_rows,
    checked,
    colours,
    conclusion,
    label,
    network,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.figures import against_chance, seed_intervals, windows
from memrnn_lib.book.findings import VRNN_AT_5, cloud_curves, kept_by_wrong_text, scores_by_seed
from memrnn_lib.geometry import INDICATORS, Window, null_coverage

use_book_style()
p = checked(
    corpus=corpus,
    cells=cells,
    window=window,
    sequences=sequences,
    trials=trials,
    seed=seed,
    model_seed=model_seed,
)

# %% [markdown]
# ## Hulls overlap by themselves
#
# Scatter some "words" at random, and some "states" from the same cloud. There is no network here,
# and nothing is remembered. A few points make a thin hull, which the other may miss. Many points
# make a hull that covers most of the cloud, and two such hulls can hardly avoid each other.

# %% tags=["hide-input"]
noise = np.random.default_rng(p.seed).normal(size=(2, 35, 2))
show(
    windows({f"W = {w}": Window(noise[0, :w], noise[1, :w]) for w in (5, 15, 35)}, ["overlap"]),
    "Two unrelated sets of points. As the window grows, both hulls fill the same cloud.",
    "Three panels with 5, 15 and 35 points of each kind, and their overlapping hulls.",
)
clouds = cloud_curves(seed=p.seed).scfm

# %% tags=["remove-input"]
with conclusion():
    assert clouds[5] < clouds[15] and clouds[15] > 0.5
    say(
        "Over many such draws SCFM rises from",
        f"{clouds[5]:.2f} in a window of 5 to {clouds[15]:.2f} in a window of 15. A high and",
        "rising curve, then, needs no memory at all.",
    )

# %% [markdown]
# ## Pair the states with the wrong text
#
# Real words and states do not come from one round cloud, so we want a {term}`baseline` that keeps
# their true shapes. Take the real states, and hand each sequence's states to another sequence.
# Everything stays the same except the link between *this* text and *these* states. The score of
# such wrong pairs is the {term}`chance level`.
#
# Try it with two texts. The words of A are the corners of a 4 by 4 square, and those of B are the
# same square, 2 to the right. Suppose that the states copy the words exactly. Each true pair then
# overlaps completely, and scores 1. A wrong pair shares a strip of $2 \times 4 = 8$ out of 16, and
# scores 0.5. Even for this perfect copier, half of the score says nothing about which text was
# read. The rest is the {term}`excess`. For any indicator $\Theta$ and window length $W$,
#
# $$
# \text{excess}(W) = \Theta_{\text{right}}(W) - \Theta_{\text{wrong}}(W).
# $$
#
# For ECIOR and ICIOR, lower is better, so there a link to the text makes the excess negative.

# %%
square = np.array([(0, 0), (4, 0), (4, 4), (0, 4)])
words = np.array([square, square + np.array([2, 0])])
right = memory_indicators(words, words).scfm[4]
wrong = memory_indicators(words, words[::-1]).scfm[4]  # A gets the states of B
print(f"right text {right}, wrong text {wrong}, excess {right - wrong}")

# %% [markdown]
# On a trained network it takes one line: roll the array of states, so that each sequence gets those
# of another. Choose the distance yourself. With `apart = 1`, a sequence gets the states of the one
# just before it, which is usually on the same subject.

# %%
net = network(p.corpus, p.cells[0], p.model_seed)
plane = net.plane(p.sequences, p.seed)
x, h = plane.inputs, plane.hidden

apart = len(h) // 2
for text, states in {"right": h, "wrong": np.roll(h, apart, axis=0)}.items():
    score = memory_indicators(x, states, p.window).scfm.item()
    print(f"{net.name}, {text} text: SCFM {score:.3f}")

# %% [markdown]
# The library's `assess` does the same with several random pairings, for every indicator and window
# length. Each solid line below is a curve as the paper would draw it, and the dashed line of its
# colour is what the wrong text gets. Where you see only one line, the two coincide.

# %% tags=["hide-input"]
found = {c: chance_rows(network(p.corpus, c, p.model_seed), p.sequences, p.seed) for c in p.cells}
tables = {cell: table[table.indicator.isin(INDICATORS)] for cell, (table, _) in found.items()}
source = "; ".join(dict.fromkeys(source for _, source in found.values()))
which = f"{label(net.corpus.name)}, training seed {p.model_seed}"
columns = {"value": "right text", "chance": "wrong text"}
scores = pd.concat(tables, names=["unit"]).reset_index("unit").rename(columns=columns)
show(
    against_chance(tables, INDICATORS),
    f"The six indicators, each beside its chance level. {which}.",
    "Six panels in which each unit has a solid curve, and a dashed one close beside it.",
    source,
    name="indicators-and-chance",
    table=scores.assign(seed=p.model_seed),
)
here = scores[scores.window == p.window].drop(columns="window").set_index(["unit", "indicator"])
tabulate(
    here,
    "Low and high are the ends of the 95% interval of the excess, for this one network.",
    source,
    folded=f"The numbers at W = {p.window}",
)
scfm = here.xs("scfm", level="indicator")

# %% tags=["remove-input"]
say(source=source, value=scfm["right text"].iloc[0], chance=scfm["wrong text"].iloc[0])
with conclusion():
    right, wrong = scfm["right text"], scfm["wrong text"]
    assert (wrong > 0.85 * right).all()
    assert right["lstm"] > right["gru"] > right["vrnn"]
    assert wrong["lstm"] > wrong["gru"] > wrong["vrnn"]
    say(
        f"**Most of the score does not depend on which text was read.** At W = {p.window} the",
        f"LSTM's SCFM is {right['lstm']:.2f}, and with the wrong text it is still",
        f"{wrong['lstm']:.2f}. The wrong text even ranks the units as the paper does: the LSTM,",
        "then the GRU, then the VRNN. That order reflects how well a unit's cloud of states",
        "matches the cloud of words, whatever it has been reading.",
    )

# %% [markdown]
# ## What is left
#
# A small excess could be an accident, and there are two kinds. One is the luck of the text.
# `assess` allows for it by dealing the sequences into groups of about eight, leaving out one group
# at a time, and seeing how far the excess moves. This is called a *jackknife*, and it gives an
# {term}`interval` for one network.
#
# The other is the luck of training. To speak of a kind of unit we must train it again from other
# {term}`seeds <seed>`. Here are the networks of chapter 11, on Penn Treebank. They include
# the VRNN at a learning rate of 5, since it
# [learns badly at the paper's 20](11_units_compared.ipynb#one-learning-rate-for-three-units).

# %% tags=["hide-input"]
seeded = scores_by_seed("scfm", p.window)
excess, marks = {}, []
for unit, rows in seeded.groupby("unit", sort=False):
    excess[unit] = over_seeds(rows.excess).widened(rows.assign(value=rows.excess))
    ends = dict(zip(("mean", "low", "high"), excess[unit].estimates, strict=True))
    marks.append(rows[["unit", "seed", "excess"]].assign(**ends))
show(
    seed_intervals(pd.concat(marks), "excess", "excess in SCFM", threshold=0, line="chance"),
    f"The excess at W = {p.window} on Penn Treebank. Each mark is one network. No interval over "
    "seeds is allowed to be narrower than a single network's own.",
    "A row per unit, with a mark for each seed and a bar for the interval, beside a line at 0.",
    RECORDED,
    name="excess-by-seed",
)

# %% tags=["remove-input"]
with conclusion():
    assert excess["lstm"].low > excess["gru"].high and excess["gru"].low > 0
    assert all(excess[unit].low <= 0 <= excess[unit].high for unit in ("vrnn", VRNN_AT_5))
    vrnns = seeded[seeded.unit == "vrnn"]
    assert (vrnns.low > 0).any() and (vrnns.high < 0).any()
    say(
        f"The gated units' excess in SCFM is real: {excess['lstm'].mean:.3f} for the LSTM and",
        f"{excess['gru'].mean:.3f} for the GRU. Their states do say something about their own",
        "text, as the paper supposed. The VRNN cannot be told from chance at either rate. It also",
        "shows why seeds matter: judged by its jackknife alone, one of these VRNNs is above",
        "chance, and another is below it.",
    )

# %% [markdown]
# How much of the score is chance depends on the window.

# %% tags=["hide-input"]
lengths = sorted({5, 15, 35, max(p.window, 3)})  # fewer than three points enclose no area
kept = {unit: {w: kept_by_wrong_text(unit, w) for w in lengths} for unit in ("lstm", "gru")}
shares = {
    unit: {f"W = {w}": share.brief(".0%") for w, share in by_window.items()}
    for unit, by_window in kept.items()
}
tabulate(
    pd.DataFrame(shares).rename_axis("window"),
    "The share of SCFM that the wrong text keeps on Penn Treebank, with its 95% interval over the "
    "seeds of the figure above.",
    RECORDED,
)

# %% tags=["remove-input"]
with conclusion():
    lstm = kept["lstm"]
    assert lstm[5].low > 0.5 and lstm[5].high < lstm[15].low
    say(
        f"In a window of 15 words, the wrong text keeps {lstm[15].mean:.0%} of the",
        f"LSTM's score. In a window of 5 it keeps {lstm[5].mean:.0%}. Short windows are the fairer",
        "test, but even there most of the score is chance.",
    )

# %% [markdown]
# ## The bend at 15
#
# The paper's curves bend at about 15 words, and it reads the bend as the point at which a unit's
# memory is full. If that is right, curves with no memory in them should not bend there. We find
# each bend as its {term}`plateau`, the length by which the curve has covered 90% of its range.

# %% tags=["hide-input"]
curve = tables[p.cells[0]].query("indicator == 'scfm'").set_index("window")
three = {"right text": curve.value, "wrong text": curve.chance, "random clouds": clouds}
bends = {name: plateau(each) for name, each in three.items()}

lines = pd.concat(three, names=["curve", "window"]).reset_index(name="SCFM")
axes = sns.lineplot(
    lines, x="window", y="SCFM", hue="curve", style="curve", palette=colours(three), estimator=None
)
axes.axvline(15, color="grey", linestyle=":")
axes.set_xlabel("window length W")
show(
    axes,
    "SCFM with and without a link to the text. The vertical line marks W = 15.",
    "Three curves of SCFM against window length, all of much the same shape.",
    source,
    name="scfm-with-and-without-memory",
    table=lines,
    of=net,
)

# %% tags=["remove-input"]
with conclusion():
    assert all(bend and 12 <= bend <= 22 for bend in bends.values())
    say(
        f"All three bend in much the same place: at {bends['right text']} words with the right",
        f"text, {bends['wrong text']} with the wrong one, and {bends['random clouds']} for random",
        "clouds. **The bend is how hulls grow**, and no sign that a memory is full. The more",
        "points a hull has, the likelier the next one is to fall inside it and add nothing.",
    )

# %% [markdown]
# ## Can our own interval be trusted?
#
# We have asked the paper for a control, so our jackknife should have one too. On unrelated clouds
# the true excess is 0, and a 95% interval should contain 0 in about 95 cases out of 100.

# %% tags=["hide-input"]
coverage = null_coverage(p.trials, sequences=64, length=12, seed=p.seed).mean(axis=None)
say(
    f"We simulated {p.trials} data sets, each with an interval for every indicator and window",
    f"length. Of all those intervals, {coverage:.1%} contain 0.",
    coverage=coverage,
)
with conclusion():
    assert abs(coverage - 0.95) < 0.02

# %% [markdown]
# ## What to take away
#
# - Most of a coverage score is chance. States that were made by another text earn nearly as much
#   as the right ones, and put the units in the same order.
# - The bend near 15 words comes with the wrong text too, and with random points. It is no measure
#   of how long a memory lasts.
# - The LSTM and the GRU do score a little above chance in SCFM. Never quote a score without its
#   chance level, since only that excess belongs to the text.
#
# Is the excess memory, then? It shows a link between states and words, but they need not be
# *earlier* words. Our copier had an excess of 0.5 and remembered nothing.
# [The next chapter](15_known_systems.ipynb) follows that up.

# %% [markdown]
# ## Exercises
#
# ```{exercise} The wrong time
# :label: ex-chance-1
# Keep the right sequence, but reverse its states in time. What happens to SCFM at $W = 35$, and
# why?
# ```

# %% [markdown]
# ```{solution-start} ex-chance-1
# :class: dropdown
# ```

# %%
for order, states in {"forwards": h[:100], "backwards": h[:100, ::-1]}.items():
    print(f"{order}: {memory_indicators(x[:100], states, 35).scfm.item():.4f}")

# %% [markdown]
# Nothing. At $W = 35$ the window is the whole sequence, and a hull depends on which points it has,
# not on their order. So within a window, coverage cannot tell states that follow the words from
# states that come before them.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} More text
# :label: ex-chance-2
# Give `assess` 32, 128 and 512 sequences. How does the width of its interval change? Would enough
# text settle whether VRNNs score above chance?
# ```

# %% [markdown]
# ```{solution-start} ex-chance-2
# :class: dropdown
# ```

# %%
for count in (32, 128, 512):
    few = assess(x[:count], h[:count], windows=p.window).table.set_index("indicator")
    print(f"{len(x[:count]):>5} sequences: width {few.high.scfm - few.low.scfm:.3f}")

# %% [markdown]
# It narrows, though unevenly. On average four times the text halves the width, but each width is
# itself a rough estimate. And more text only measures each network more exactly. It does nothing
# about the differences *between* networks, which only more seeds can average out.

# %% [markdown]
# ```{solution-end}
# ```
