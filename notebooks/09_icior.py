# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights, projection, scenes]
# ---

# %% [markdown]
# # ICIOR: how far apart the two central ideas are
#
# The last chapter staked everything on one state. That may be unfair: the last state has only just
# read a word, and could be taken up with it. If we keep *all* of a window's states, which chapter 4
# called {term}`MHLR`, they have a hull of their own, and so a {term}`central idea` of their own.
# **Are the states, taken together, centred where the words are?**
#
# The Implicit Central Idea Offset Ratio, or {term}`ICIOR`, measures the distance between the two
# centres. This is section 4.6 of the paper. Read [chapter 8](08_ecior.ipynb) first, since we use
# its points and its way of making a ratio.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "lstm"  # "vrnn", "lstm", "gru" or "module:Class"
window = 15  # the window length W to look at closely, from 1 to 35
sequences = "all"  # how many validation sequences to measure
seed = 0  # picks the sample, the window shown and the wrong pairs
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns

from memrnn_lib import central_idea, memory_indicators
from memrnn_lib.book.chapter import (
    checked,
    conclusion,
    network,
    say,
    sentence_windows,
    show,
    show_curve,
    show_wrong_text,
    use_book_style,
    widgets,
    window_hulls,
)
from memrnn_lib.book.figures import INK, STATES, WORDS, windows
from memrnn_lib.geometry import Window, hull_centre

p = checked(
    corpus=corpus, cell=cell, window=window, sequences=sequences, seed=seed, model_seed=model_seed
)
use_book_style()

# %% [markdown]
# ## Two windows, by hand
#
# Here are the four words and four states of chapter 8, again in two {term}`windows <window>` of
# three. This time the states get a triangle too.

# %%
words = np.array([(0, 0), (6, 0), (3, 6), (9, 6)], dtype=float)
states = np.array([(0, 6), (2, 4), (7, 5), (6, 3)], dtype=float)

# %% tags=["hide-input"]
pair = {f"Positions {i + 1} to {i + 3}": Window(words[i:][:3], states[i:][:3]) for i in (0, 1)}
show(
    windows(pair, ["icio"], ticks=True),
    "The implicit offset joins the centres of the two hulls.",
    "Two panels, each with a triangle of words and a triangle of states. A solid line joins their "
    "centres: three units long in the first panel, and one in the second.",
    name="two-windows",
)

# %% [markdown]
# The stars are where they were, at (3, 2) and (6, 4). The diamonds are new. In the first window the
# states are (0, 6), (2, 4) and (7, 5), and a triangle balances at the mean of its corners:
#
# $$
# \Big(\frac{0 + 2 + 7}{3},\ \frac{6 + 4 + 5}{3}\Big) = (3, 5).
# $$
#
# That is straight above the star, so the solid line has length 5 − 2 = 3. This is the window's
# implicit {term}`offset`.
#
# In the second window the states are (2, 4), (7, 5) and (6, 3). Their diamond is at (15/3, 12/3) =
# (5, 4), one unit to the left of the star, so the offset is 1.
#
# As before, we divide the mean offset by the largest:
#
# $$
# \frac{(3 + 1)/2}{3} = \frac23 \approx 0.667.
# $$
#
# Look again at the second panel. The two triangles differ greatly in size and shape, and yet the
# offset is short. ICIOR compares only *where* the hulls are, and leaves their extent to the
# indicators of chapters 5 to 7. Below, try to make the two centres meet while keeping the hulls as
# unlike as you can.

# %% tags=["remove-input"]
widgets.indicator("icior", words, states)

# %% [markdown]
# ## Equations 16 and 17: the offset and its ratio
#
# For a window with words $X$ and states $H$, the implicit central idea offset is the distance
# between the two central ideas:
#
# $$
# \begin{aligned}
# &\text{ICIO}(X, H) = \cr
# &\quad \lVert \text{CI}(X) - \text{CI}(H) \rVert.
# \end{aligned} \tag{16}
# $$
#
# It is called *implicit* because the network never produces the point $\text{CI}(H)$. We work it
# out from the states afterwards, and there may be no state anywhere near it.
#
# With $d_{ip}$ now for a window's ICIO, the ratio is that of equation 15:
#
# $$
# \text{ICIOR}(W) = \frac{\frac1N \sum_{i,p} d_{ip}}{\max_{i,p} d_{ip}}. \tag{17}
# $$
#
# It lies between 0 and 1, and **lower** is meant to be better. Being a mean over a maximum, it
# inherits the quirk of chapter 8: it tells us how even the offsets are, and not how short.
#
# ## In code


# %%
def icior(inputs: np.ndarray, hidden: np.ndarray, window: int) -> float:
    offsets = []
    for x, h in zip(inputs, hidden, strict=True):
        for start in range(len(x) - window + 1):
            here = slice(start, start + window)
            star, diamond = central_idea(x[here]), central_idea(h[here])
            offsets.append(np.linalg.norm(star - diamond))  # equation 16
    return np.mean(offsets) / max(offsets) if max(offsets) else 0


assert np.isclose(icior([words], [states], 3), 2 / 3)
print(f"{icior([words], [states], 3):.3f}")

# %% [markdown]
# ## On a trained network

# %%
net = network(p.corpus, p.cell, p.model_seed)
plane = net.plane(p.sequences, p.seed)
x, h = plane.inputs[:10], plane.hidden[:10]
assert np.isclose(icior(x, h, p.window), memory_indicators(x, h).icior[p.window])

curves = memory_indicators(plane.inputs, plane.hidden)

# %% [markdown]
# This time, let us follow the top and the bottom of the fraction separately as the window grows.
# The library gives the mean offset as `icio`, and dividing that by the ratio recovers the largest.

# %%
largest = (curves.icio / curves.icior).fillna(0)
terms = {"mean: the numerator": curves.icio, "largest: the denominator": largest}

# %% tags=["hide-input"]
terms = pd.DataFrame(terms).reset_index().melt("window", var_name="term", value_name="offset")
axes = sns.lineplot(terms, x="window", y="offset", style="term", color=INK, estimator=None)
axes.set(xlabel="window length W", ylabel="offset, in map units", ylim=(0, None))
show(
    axes,
    "The numerator and the denominator of ICIOR.",
    "Two curves against window length: the mean offset, and the largest offset above it.",
    plane.source,
    name="mean-and-largest-offset",
    table=terms,
    of=net,
)

# %% [markdown]
# Divide the lower curve by the upper, and you have the indicator.

# %% tags=["hide-input"]
show_curve(net, curves[["icior"]], p.window, plane)
best = curves.icior.idxmin()
with conclusion():
    assert curves.icio[35] < curves.icio[best] - 1 and curves.icior[35] > curves.icior[best] + 0.02
    say(
        f"The ratio is best at W = {best}. Yet the centres are closer still in the longest",
        "windows, where the ratio is worse only because its denominator has shrunk even more.",
    )

# %% [markdown]
# ## Why centres draw together
#
# It is tempting to read a falling offset as a network that grasps a longer text better. But there
# is a humbler reason for centres to meet. Here are the central ideas of short windows and of long
# ones, drawn on the same map.

# %% tags=["hide-input"]
swarms = []
for length in (3, 35):
    for kind, points in (("words' centre", plane.inputs), ("states' centre", plane.hidden)):
        ideas = hull_centre(window_hulls(points[:300, :length], length))
        swarm = pd.DataFrame(ideas, columns=["x", "y"]).assign(W=length, kind=kind)
        swarms.append(swarm.assign(from_middle=np.linalg.norm(ideas - ideas.mean(axis=0), axis=1)))
centres = pd.concat(swarms, ignore_index=True)

look = {"palette": [WORDS, STATES], "markers": ["o", "D"], "s": 10, "alpha": 0.7, "linewidth": 0}
grid = sns.relplot(centres, x="x", y="y", hue="kind", style="kind", col="W", **look)
grid.set(xlabel="", ylabel="", xticks=[], yticks=[], aspect="equal")
show(
    grid,
    f"The central ideas of one window from each of {len(ideas)} sequences.",
    "Two scatter plots on the same scale, each with the centres of the words and of the states.",
    plane.source,
    name="central-ideas",
    table=centres,
    of=net,
    height=3.6,
)

# %% tags=["remove-input"]
spread = centres.pivot_table("from_middle", "W", "kind")
with conclusion(spread, "A centre's mean distance from the middle of its swarm."):
    assert (spread.loc[35] < 0.6 * spread.loc[3]).all()
    short, long = spread["states' centre"]
    say(
        f"Both swarms shrink. A centre of states lies about {short:.0f} map units from the middle",
        f"of its swarm at W = 3, and only {long:.0f} at W = 35.",
    )

# %% [markdown]
# Three words can be anywhere on the map. Thirty-five are a fair sample of it, so their hull spreads
# over much of the words' cloud and balances near its middle, whatever the text says. The same goes
# for the states. If the two clouds have much the same middle, the centres must meet there. It is
# like two people who each roll a die many times: their averages come to agree, though neither has
# looked at the other's die. The second exercise shows this with no network at all.

# %% [markdown]
# ## A sentence of your own
#
# Which lies nearer to the words' central idea: the last state or the states' central idea?

# %%
sentence = (
    "the old bank by the river closed last year "  # put your own words here
    "and nobody in town knew where the money was"
)
texts, text_words, text_states = sentence_windows(net, sentence, 7)
mine = memory_indicators(text_words, text_states, 7).loc[7]
print(f"mean offset: last state {mine.ecio:.1f}, central idea {mine.icio:.1f}")

# %% [markdown]
# ## What to take away
#
# - The implicit offset is the distance between the central idea of a window's words and that of its
#   states.
# - ICIOR is the mean offset divided by the largest, and lower is meant to be better.
# - Long windows have central ideas near the middle of their clouds, so a falling offset can come
#   from averaging alone.
#
# ## Guess first: the wrong text
#
# Give each sequence's words the states from some *other* sequence, to find the
# {term}`chance level`. Averaging is then all that is left. **Write down the ICIOR that you expect,
# and the mean offset too.** In a class, leave the answer shut until you are asked.

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
found = show_wrong_text(net, "icior", p.window, p.sequences, p.seed)
row = found.loc[("icior", p.window)]
with conclusion():
    offset = found.loc[("icio", p.window)]
    assert abs(row.excess) < 0.02 and offset.high < 0 and offset.value < 0.9 * offset.chance
    longer = found.loc["icior"].loc[p.window + 1 :]
    assert (longer.chance < longer.value).mean() > 0.5
    say(
        f"The right centres are clearly closer, {offset.value:.0f} map units against",
        f"{offset.chance:.0f}. But the ratio throws that away: the wrong text scores",
        f"**{row.chance:.2f}**, and the right text {row.value:.2f}. At most of the longer",
        "lengths, the wrong text even scores better.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} One word
# :label: ex-icior-1
# What is the relation between ICIOR and chapter 8's ECIOR at $W = 1$? What does either measure
# there?
# ```

# %% [markdown]
# ```{solution-start} ex-icior-1
# :class: dropdown
# ```

# %%
print(curves.loc[1, ["ecior", "icior"]].round(4).to_dict())

# %% [markdown]
# They are equal. The hull of one state is that state, so it is its own central idea, and it is also
# the last. Both offsets are then the distance from a word to the state that has just read it. No
# earlier word enters the comparison, so at this length neither indicator is asking about the past.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Averaging alone
# :label: ex-icior-2
# Draw words and states at random, independently, from one bell-shaped cloud. How does the mean
# offset, the column `icio`, change with $W$?
# ```

# %% [markdown]
# ```{solution-start} ex-icior-2
# :class: dropdown
# ```

# %%
noise = np.random.default_rng(p.seed).normal(size=(2, 200, 35, 2))
print(memory_indicators(*noise, windows=[1, 5, 15, 35]).icio.round(2).to_dict())

# %% [markdown]
# It falls steadily, though these states know nothing of the words. Each hull's centre settles
# towards the middle of the cloud as points are added, and it is the same middle for both. The shape
# of a curve is therefore no evidence of memory until we have seen what shape it has without any.

# %% [markdown]
# ```{solution-end}
# ```
