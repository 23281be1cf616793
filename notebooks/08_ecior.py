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
# # ECIOR: how far the last state is from the central idea
#
# The last three chapters used all of a window's states. But many programs keep only the last one,
# as a summary of everything read, which chapter 4 called {term}`SHLR`. A single point has no area,
# so overlaps are no use here. We can ask instead: **how far is that summary from the point that
# best sums up the words?**
#
# The paper turns this distance into the Explicit Central Idea Offset Ratio, or {term}`ECIOR`. It
# takes two steps, a distance and then a ratio, and the second does something that you may not
# expect. This is section 4.5 of the paper. Read chapters [2](02_hulls.ipynb) and
# [4](04_hidden_states.ipynb) first.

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
from memrnn_lib.book.figures import INK, NARROW, OVERLAP, legend_above, panels, windows
from memrnn_lib.geometry import Window, hull_centre

p = checked(
    corpus=corpus, cell=cell, window=window, sequences=sequences, seed=seed, model_seed=model_seed
)
use_book_style()

# %% [markdown]
# ## Two windows, by hand
#
# The {term}`central idea` of some words is the balance point of their hull. For three words that is
# easy to find, since a triangle balances at the mean of its corners. So take four words, and slide
# a {term}`window` of three along them.

# %%
words = np.array([(0, 0), (6, 0), (3, 6), (9, 6)], dtype=float)
states = np.array([(0, 6), (2, 4), (7, 5), (6, 3)], dtype=float)

# %% tags=["hide-input"]
pair = {f"Positions {i + 1} to {i + 3}": Window(words[i:][:3], states[i:][:3]) for i in (0, 1)}
show(
    windows(pair, ["ecio"], ticks=True),
    "The explicit offset joins the words' central idea to the window's last state.",
    "Two triangles of words, each with a star at its centre and a dotted line to a ringed state. "
    "The first line is long and the second short.",
    name="two-windows",
)

# %% [markdown]
# In the first window the words are (0, 0), (6, 0) and (3, 6). Their first numbers add up to 9 and
# their second numbers to 6, so the star is at (9/3, 6/3) = (3, 2). The window's last state is the
# third, ringed at (7, 5). It lies 4 across and 3 up from the star, so the dotted line has length
#
# $$
# \sqrt{4^2 + 3^2} = 5.
# $$
#
# That length is the window's {term}`offset`. The other two squares play no part.
#
# In the second window the words are (6, 0), (3, 6) and (9, 6), and the star is at (18/3, 12/3) =
# (6, 4). The last state is now the fourth, at (6, 3), just below the star. The offset is 1. By the
# paper's lights, this state is much the better summary.
#
# ## From distances to a ratio
#
# The mean offset is (5 + 1)/2 = 3. But 3 what? We can only say 3 *map units*, whose size is t-SNE's
# own choice. Each network has a map of its own, so 3 on one map might be 30 on another. The paper
# divides the mean offset by the largest, to get a score between 0 and 1:
#
# $$
# \frac{\text{mean offset}}{\text{largest offset}} = \frac{3}{5} = 0.6.
# $$

# %% tags=["hide-input"]
bars = pd.DataFrame({"window": pair.keys(), "offset": [w.values()["ecio"] for w in pair.values()]})
figure, (axes,) = panels(1, 1, 2.6, width=NARROW)
sns.barplot(bars, x="window", y="offset", color=OVERLAP, width=0.5, errorbar=None, ax=axes)
axes.axhline(bars.offset.mean(), color=INK, label="mean: the numerator")
axes.axhline(bars.offset.max(), color=INK, linestyle="--", label="largest: the denominator")
axes.set(xlabel="", ylim=(0, 1.1 * bars.offset.max()))
legend_above(figure)
show(
    figure,
    "ECIOR divides the height of the solid line by the height of the dashed line.",
    "Two bars, of heights 5 and 1. A solid line marks their mean, 3, and a dashed line the "
    "largest, 5.",
    name="two-offsets",
    table=bars,
)

# %% [markdown]
# Enlarge the map tenfold and both lines rise tenfold, so the ratio is still 0.6. A short offset is
# good, so for this indicator **lower** is meant to be better.
#
# Now try something. Below, choose the good window, "Words 2 to 4", and drag its last state, h₄,
# *onto* its star. Then reset, and drag the last state of the bad window, h₃, closer to its star.
# Does the ratio fall both times?

# %% tags=["remove-input"]
widgets.indicator("ecior", words, states)

# %% [markdown]
# The ratio does not fall both times. Mending the good window gives offsets of 5 and 0, and the
# ratio falls to 2.5/5 = 0.5. But mend the bad one until the offsets are 1 and 1, and the ratio
# *rises* to 1/1 = 1, the worst possible score. The states have improved, and the indicator says the
# opposite. A mean over a maximum tells us how *even* the offsets are, and not how short.
#
# ## Equations 14 and 15: the offset and its ratio
#
# For a window of words $X$ whose last state is $h_q$, the explicit central idea offset is
#
# $$
# \text{ECIO}(X, h_q) = \lVert \text{CI}(X) - h_q \rVert. \tag{14}
# $$
#
# CI is the central idea, and the double bars mean the length of a vector, so this is our dotted
# line. It is called *explicit* because the network itself hands us the point $h_q$.
#
# Write $d_{ip}$ for the ECIO of the window that starts at position $p$ of sequence $i$. Over all
# the $N$ windows of length $W$,
#
# $$
# \text{ECIOR}(W) = \frac{\frac1N \sum_{i,p} d_{ip}}{\max_{i,p} d_{ip}}. \tag{15}
# $$
#
# A mean cannot exceed the largest, so ECIOR is at most 1. If every offset is 0, we take it to be 0.
#
# ## In code


# %%
def ecior(inputs: np.ndarray, hidden: np.ndarray, window: int) -> float:
    offsets = []
    for x, h in zip(inputs, hidden, strict=True):
        for end in range(window, len(x) + 1):
            idea, last = central_idea(x[end - window : end]), h[end - 1]
            offsets.append(np.linalg.norm(idea - last))  # equation 14
    return np.mean(offsets) / max(offsets) if max(offsets) else 0


assert np.isclose(ecior([words], [states], 3), 3 / 5)
print(f"{ecior([words], [states], 3):.2f}")

# %% [markdown]
# ## On a trained network

# %%
net = network(p.corpus, p.cell, p.model_seed)
plane = net.plane(p.sequences, p.seed)
x, h = plane.inputs[:10], plane.hidden[:10]
assert np.isclose(ecior(x, h, p.window), memory_indicators(x, h).ecior[p.window])

curves = memory_indicators(plane.inputs, plane.hidden)

# %% [markdown]
# Let us look inside the score at one window length. There are too many windows for our plain
# loop, so `window_hulls` makes all their hulls at once, and `hull_centre` finds their centres.

# %%
ideas = hull_centre(window_hulls(plane.inputs, p.window))
last_states = plane.hidden[:, p.window - 1 :].reshape(-1, 2)
offsets = pd.DataFrame({"offset": np.linalg.norm(ideas - last_states, axis=1)})
mean, largest = offsets.offset.mean(), offsets.offset.max()
assert np.isclose(mean / largest, curves.ecior[p.window])

# %% tags=["hide-input"]
counts, edges = np.histogram(offsets.offset, bins=30, range=(0, largest))
bins = pd.DataFrame({"offset_from": edges[:-1], "offset_to": edges[1:], "windows": counts})

axes = sns.histplot(offsets, x="offset", bins=edges, color=OVERLAP, edgecolor="white")
axes.axvline(mean, color=INK, label="mean: the numerator")
axes.axvline(largest, color=INK, linestyle="--", label="largest: the denominator")
axes.set(xlabel="offset, in map units", ylabel="windows")
show(
    axes,
    f"The offsets of all {len(offsets):,} windows of length {p.window}.",
    "A histogram of offsets, with a solid line at their mean and a dashed line at the largest.",
    plane.source,
    name="histogram-of-offsets",
    table=bins.assign(window=p.window, mean=mean, largest=largest),
    of=net,
)

# %% [markdown]
# Every window has a say in the solid line, but one alone sets the dashed line. Their ratio is one
# point of the next curve.

# %% tags=["hide-input"]
show_curve(net, curves[["ecior"]], p.window, plane)
first, last = curves.iloc[0], curves.iloc[-1]
with conclusion(curves.loc[[1, 35], ["ecior", "ecio"]], "The ratio and the mean offset."):
    assert last.ecio < first.ecio - 1 and last.ecior > first.ecior + 0.02
    say(
        "The toy's quirk is here too. From the shortest window to the longest, the mean offset",
        f"improves from {first.ecio:.0f} to {last.ecio:.0f} map units, and yet the ratio worsens",
        f"from {first.ecior:.2f} to {last.ecior:.2f}.",
    )

# %% [markdown]
# If you see a sudden step in such a curve, suspect the denominator. A mean of many windows changes
# smoothly, but the largest belongs to one freak window, and jumps when another takes its place. So
# whenever you read an ECIOR, look at the plain mean offset too. The library returns it in the
# column `ecio`.
#
# And *should* a good network have a short offset? Chapter 3 showed that training points the state
# towards the words that may come next. After "the old grey cat", a state among the verbs is doing
# its job, even if that takes it far from the middle of those four words.

# %% [markdown]
# ## A sentence of your own
#
# Which of its windows sets the denominator?

# %%
sentence = (
    "the old bank by the river closed last year "  # put your own words here
    "and nobody in town knew where the money was"
)
texts, text_words, text_states = sentence_windows(net, sentence, 7)
distances = [
    np.linalg.norm(central_idea(inputs) - hidden[-1])
    for inputs, hidden in zip(text_words, text_states, strict=True)
]
mean, largest = np.mean(distances), max(distances)
print("largest offset:", texts[np.argmax(distances)])
print(f"ECIOR = {mean:.1f} / {largest:.1f} = {mean / largest:.2f}")

# %% [markdown]
# ## What to take away
#
# - The explicit offset is the distance from the central idea of a window's words to its last state.
# - ECIOR is the mean offset divided by the largest, which frees it from the map's scale; lower is
#   meant to be better.
# - That division makes it a measure of evenness, which can worsen when the states come closer and
#   improve when one of them strays.
#
# ## Guess first: the wrong text
#
# Give each sequence's words the states from some *other* sequence, to find the
# {term}`chance level`. **What ECIOR do you expect?** Think about the numerator and the denominator
# separately. In a class, leave the answer shut until you are asked.

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
found = show_wrong_text(net, "ecior", p.window, p.sequences, p.seed)
row = found.loc[("ecior", p.window)]
with conclusion():
    offset = found.loc[("ecio", p.window)]
    assert abs(row.excess) < 0.02 and offset.high < 0 and offset.value > 0.9 * offset.chance
    say(
        f"ECIOR cannot tell the two apart: the wrong text scores **{row.chance:.2f}**, and",
        f"the right text {row.value:.2f}. The right state lies a little closer, {offset.value:.1f}",
        f"map units against {offset.chance:.1f}, but the ratio hides it.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} One bad window
# :label: ex-ecior-1
# Take the ten real sequences `x` and `h`, and move the last state of one 10,000 units away. Does
# ECIOR get better or worse?
# ```

# %% [markdown]
# ```{solution-start} ex-ecior-1
# :class: dropdown
# ```

# %%
spoilt = h.copy()
spoilt[0, -1, 0] += 10_000
print(f"before {ecior(x, h, p.window):.3f}, after {ecior(x, spoilt, p.window):.3f}")

# %% [markdown]
# It "improves". The stray state raises the largest offset by nearly its whole distance, but the
# mean by only that distance shared among all $N$ windows. As it goes farther, the ratio tends to
# $1/N$, which is the best score that any imperfect network can have.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Nearly perfect
# :label: ex-ecior-2
# Take whole sequences as the windows, and put each last state a thousandth of a unit from its
# window's central idea. What is ECIOR?
# ```

# %% [markdown]
# ```{solution-start} ex-ecior-2
# :class: dropdown
# ```

# %%
close = h.astype(float)
close[:, -1] = [central_idea(sequence) + np.array([0.001, 0]) for sequence in x]
print(f"{ecior(x, close, 35):.2f}")

# %% [markdown]
# It is the worst possible. Every offset is 0.001, so the mean and the largest are equal, and
# 0.001/0.001 = 1. A better yardstick would not depend on the offsets themselves: the width of the
# whole map, for example.

# %% [markdown]
# ```{solution-end}
# ```
