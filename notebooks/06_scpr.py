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
# # SCPR: how much of the memory is on the text
#
# Suppose that you ask a librarian for books about cats, and are handed the whole library. Every
# book on cats is there, so the {term}`recall` is perfect, and you are no better off. What you also
# wanted was {term}`precision`: that most of what you are given should be about cats.
#
# A huge hull of states is that librarian. It covers any text, and so gets full marks from the last
# chapter's indicator. The Semantic Coverage Precision Ratio, or {term}`SCPR`, asks the question in
# reverse: **what share of the states' hull lies on the text?**
#
# This is section 4.3 of the paper. Read [chapter 5](05_scrr.ipynb) first.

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

from memrnn_lib import meaning, memory_indicators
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
from memrnn_lib.book.figures import INK, OVERLAP, coverage_fraction, windows
from memrnn_lib.geometry import Window, hull_area

p = checked(
    corpus=corpus, cell=cell, window=window, sequences=sequences, seed=seed, model_seed=model_seed
)
use_book_style()

# %% [markdown]
# ## One window, by eye
#
# Here are the same five words as before, read by two imaginary networks. One spreads its states
# widely, and the other keeps them close together.

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
wide = np.array([(-3, -2), (9, -2), (9, 6), (-3, 6), (5, 3)], dtype=float)
narrow = np.array([(2, 1), (5, 1), (5, 3), (2, 3), (3, 2)], dtype=float)

# %% tags=["hide-input"]
show(
    coverage_fraction(Window(words, wide), "scpr"),
    "Precision is the pink area divided by the striped area, which is now the hull of the states.",
    "The words' rectangle lies inside a much larger rectangle of states. First the small one is "
    "pink, with area 24. Then the large one is striped, with area 96.",
    name="wide-states",
)

# %% [markdown]
# Start with the wide states. They enclose the words completely, so the pink overlap is the words'
# whole rectangle, 6 × 4 = 24, and their recall is 24/24 = 1. But their own
# {term}`hull <convex hull>`, striped in the second panel, is 12 wide and 8 high. Their precision is
#
# $$
# \frac{\text{overlap}}{\text{states' hull}} = \frac{24}{96} = 0.25.
# $$
#
# Three quarters of what these states offer is not in the text at all. Now for the narrow ones.

# %% tags=["hide-input"]
show(
    windows({"Narrow states: 6 / 6": Window(words, narrow)}, ["overlap", "scpr"], ticks=True),
    "Here the pink area and the striped area are the same.",
    "A rectangle of three by two, both pink and striped, lies inside the words' rectangle.",
    name="narrow-states",
)

# %% [markdown]
# Their hull is 3 × 2 = 6, and all of it lies on the text. Their precision is 6/6 = 1, but their
# recall is only 6/24 = 0.25. The two networks fail in opposite ways.
#
# | States | Recall | Precision | Fault |
# |---|---|---|---|
# | wide | 24/24 = 1 | 24/96 = 0.25 | says too much |
# | narrow | 6/24 = 0.25 | 6/6 = 1 | says too little |
#
# Try growing and shrinking the states' hull below. Watch what happens to precision at the moment
# when a corner crosses the edge of the words.

# %% tags=["remove-input"]
widgets.indicator("scpr", words, narrow)

# %% [markdown]
# ## Equation 12: precision
#
# As with recall, we work out the fraction in each {term}`window` and take the mean. If the wide and
# the narrow states were two windows of one network, its SCPR would be
#
# $$
# \frac12 \Big(\frac{24}{96} + \frac{6}{6}\Big) = \frac{0.25 + 1}{2} = 0.625.
# $$
#
# In general,
#
# $$
# \begin{aligned}
# &\text{SCPR}(W) = \cr
# &\quad \frac{1}{N} \sum_{i,\,p} \frac{|\text{SC}(X_{ip}, H_{ip})|}{|\text{ME}(H_{ip})|}.
# \end{aligned} \tag{12}
# $$
#
# This is equation 11 with one letter changed: below the line, the words $X$ have become the states
# $H$.
#
# SCPR too lies between 0 and 1, and higher is meant to be better. A window whose states enclose no
# area counts as 0.
#
# ## In code


# %%
def scpr(inputs: np.ndarray, hidden: np.ndarray, window: int) -> float:
    shares = []
    for x, h in zip(inputs, hidden, strict=True):
        for start in range(len(x) - window + 1):
            text = meaning(x[start : start + window])
            memory = meaning(h[start : start + window])
            shares.append((text & memory).area / memory.area if memory.area else 0)
    return np.mean(shares)


assert np.isclose(scpr([words, words], [wide, narrow], 5), (24 / 96 + 6 / 6) / 2)
print(f"wide {scpr([words], [wide], 5):.2f}, narrow {scpr([words], [narrow], 5):.2f}")

# %% [markdown]
# ## On a trained network
#
# Is a real network more like the wide states or the narrow ones?

# %%
net = network(p.corpus, p.cell, p.model_seed)
plane = net.plane(p.sequences, p.seed)
x, h = plane.inputs[:10], plane.hidden[:10]
assert np.isclose(scpr(x, h, p.window), memory_indicators(x, h).scpr[p.window])

curves = memory_indicators(plane.inputs, plane.hidden)

# %% tags=["hide-input"]
show_curve(net, curves[["scpr", "scrr"]], p.window, plane)
here = curves.loc[p.window]
with conclusion():
    assert here.scrr > here.scpr + 0.05
    say(f"Its recall is higher, {here.scrr:.2f}, so this network is more like the wide states.")

# %% [markdown]
# Within one window, recall can exceed precision only if the states' hull is the larger. So let us
# compare the two areas, in the first hundred sequences. `window_hulls` makes all their hulls at
# once.

# %%
length = max(p.window, 3)  # shorter windows have no area
areas = pd.DataFrame(
    {
        "words_area": hull_area(window_hulls(plane.inputs[:100], length)),
        "states_area": hull_area(window_hulls(plane.hidden[:100], length)),
    }
)
areas.head(3).round()

# %%
axes = sns.scatterplot(
    areas, x="words_area", y="states_area", color=OVERLAP, s=6, alpha=0.6, linewidth=0
)
axes.axline((0, 0), slope=1, color=INK, linewidth=1, label="equal areas")
limits = 0, 1.05 * areas.max(axis=None)
axes.set(xlabel="area of the words' hull", ylabel="area of the states' hull")
axes.set(xlim=limits, ylim=limits, aspect="equal")
axes.locator_params(nbins=4)
show(
    axes,
    f"The two hulls' areas in {len(areas):,} windows of length {length}.",
    "A scatter of windows, with a diagonal line on which the two areas are equal.",
    plane.source,
    name="areas-of-the-hulls",
    table=areas.assign(window=length),
    of=net,
    height=3.9,
)

# %% tags=["remove-input"]
larger = np.mean(areas.states_area > areas.words_area)
with conclusion():
    assert larger > 0.6
    say(f"Most windows, {larger:.0%}, lie above the diagonal: their states' hull is the larger.")

# %% [markdown]
# But these are areas on a {term}`t-SNE` map, and t-SNE gives room to whatever is numerous. The map
# holds one state for every token, but only one point for every different word, so the states can
# claim more of the page by sheer numbers. A hull's size is thus a property of the map as well as of
# the network. [Chapter 16](16_sensitivity.ipynb) shows how recall and precision move when that
# balance is changed.

# %% [markdown]
# ## A sentence of your own
#
# Does one sentence lean the same way? `sentence_windows` maps it much as we did in chapter 5, and
# cuts it into windows, here of 7 words. So few windows on so small a map give only a rough answer.

# %%
sentence = (
    "the old bank by the river closed last year "  # put your own words here
    "and nobody in town knew where the money was"
)
texts, text_words, text_states = sentence_windows(net, sentence, 7)
mine = memory_indicators(text_words, text_states, 7).loc[7]
print(f"SCRR {mine.scrr:.2f}, SCPR {mine.scpr:.2f}")

# %% [markdown]
# ## What to take away
#
# - The precision of a window is the area that the two hulls share, divided by the area of the
#   states' hull, and SCPR is its mean over the windows.
# - Wide states win on recall and narrow states on precision, so neither indicator should be read
#   without the other.
# - The gap between the two tells us which hull tends to be larger, and that depends on the map as
#   well as on the network.
#
# [The next chapter](07_scfm.ipynb) folds the two into one number.
#
# ## Guess first: the wrong text
#
# Give each sequence's words the states from some *other* sequence, to find the
# {term}`chance level`. **What share of those states' hull do you expect to lie on the words?** In a
# class, leave the answer shut until you are asked.

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
found = show_wrong_text(net, "scpr", p.window, p.sequences, p.seed)
row = found.loc[("scpr", p.window)]
with conclusion():
    assert row.chance > 0.75 * row.value and row.low > 0
    say(
        f"Precision, too, needs little memory: the wrong text scores **{row.chance:.2f}**, and",
        f"the right text {row.value:.2f}.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} Swap the roles
# :label: ex-scpr-1
# Show that SCPR is SCRR with the words and the states exchanged. Argue from the equations, then
# check on the real sequences `x` and `h`.
# ```

# %% [markdown]
# ```{solution-start} ex-scpr-1
# :class: dropdown
# ```

# %%
swapped = memory_indicators(h, x).scrr
difference = (swapped - memory_indicators(x, h).scpr).abs().max()
print(f"largest difference at any length: {difference:.6f}")

# %% [markdown]
# The overlap of two hulls does not depend on which is named first, so exchanging them leaves the
# top of the fraction alone. It turns the bottom from the words' area into the states', and that is
# the only difference between equations 11 and 12.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Shrink the states
# :label: ex-scpr-2
# Scale the real states towards the middle of the map by 1, 0.5 and 0.1. What happens to precision
# and recall? What happens to the information in the states?
# ```

# %% [markdown]
# ```{solution-start} ex-scpr-2
# :class: dropdown
# ```

# %%
for scale in (1, 0.5, 0.1):
    scaled = scale * plane.hidden[:200]
    row = memory_indicators(plane.inputs[:200], scaled, [p.window]).iloc[0]
    print(f"scale {scale}: SCPR {row.scpr:.2f}, SCRR {row.scrr:.2f}")

# %% [markdown]
# At a tenth of the size, the states' hull has a hundredth of its area. It can then cover very
# little of the words, but if it sits among them it lies wholly on the text. Yet the scaled states
# hold exactly the same information, since we could scale them back. So the indicators have changed,
# and the memory has not.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} The two windows of chapter 5
# :label: ex-scpr-3
# Chapter 5 found overlaps of 4 and 2 in its two windows of length 4. The states' hull was a square
# of side 6, and then half of that square. What is SCPR?
# ```

# %% [markdown]
# ```{solution-start} ex-scpr-3
# :class: dropdown
# ```

# %%
states = np.array([(10, 2), (10, 8), (4, 8), (4, 2), (5, 3)], dtype=float)
print(f"{scpr([words], [states], 4):.3f}")

# %% [markdown]
# The square has area 36 and the triangle 18. The two precisions are 4/36 and 2/18, which are both
# 1/9, so their mean is 1/9 too. The overlap and the states' hull were each cut in half, and
# precision did not notice. Recall did, because the words' hull shrank much less.

# %% [markdown]
# ```{solution-end}
# ```
