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
# # CIHR: how often the last state lands in the text
#
# Chapter 8 asked the last state to be near the very centre of the words. Here is a gentler test.
# The words' {term}`hull <convex hull>` is supposed to hold everything that they can mean, so a
# summary of them should at least be *somewhere* in it. Think of darts: never mind the bull's-eye,
# **how often does the last state hit the board?**
#
# That share is the Central Idea Hit Ratio, or {term}`CIHR`, the last of the six indicators. This is
# section 4.7 of the paper. Read chapters [2](02_hulls.ipynb) and [4](04_hidden_states.ipynb) first.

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
import shapely

from memrnn_lib import hull_distance, meaning, memory_indicators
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
from memrnn_lib.book.figures import GREY, OVERLAP, windows
from memrnn_lib.geometry import Window, hull_area

p = checked(
    corpus=corpus, cell=cell, window=window, sequences=sequences, seed=seed, model_seed=model_seed
)
use_book_style()

# %% [markdown]
# ## Three windows, by eye
#
# Slide a {term}`window` of three along five words. In which of the three windows is the ringed
# state inside the triangle?

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
states = np.array([(7, 2), (3, 5), (5, 1), (1, 2), (2, 3)], dtype=float)

# %% tags=["hide-input"]
triple = {f"Positions {i + 1} to {i + 3}": Window(words[i:][:3], states[i:][:3]) for i in range(3)}
show(
    windows(triple, ["hit"], ticks=True),
    "Three windows of length 3. Only the ringed state counts.",
    "Three triangles. The ringed last state is inside the first and the third, and outside the "
    "second.",
    name="three-windows",
)

# %% [markdown]
# The first window ends with the state at (5, 1), which is inside its triangle. The second ends with
# (1, 2), which is outside. The third ends with (2, 3), which is inside. Score 1 for a hit and 0 for
# a miss, and take the mean:
#
# $$
# \frac{\text{hits}}{\text{windows}} = \frac{1 + 0 + 1}{3} \approx 0.667.
# $$
#
# How could you decide without a picture? Remember from chapter 2 that a hull is the set of all
# {term}`mixtures <mixture>` of its points, with weights that add up to 1 and are never negative.
# The first ringed state is such a mixture of its window's words:
#
# $$
# \tfrac{2}{12} (0, 0) + \tfrac{7}{12} (6, 0) + \tfrac{3}{12} (6, 4) = (5, 1).
# $$
#
# For the second, the only weights that add up to 1 and reach it are
#
# $$
# \tfrac36 (6, 0) - \tfrac26 (6, 4) + \tfrac56 (0, 4) = (1, 2).
# $$
#
# One of them is negative. We had to push *away* from a word to get there, and so the point is
# outside.
#
# A hit is all or nothing. Drag a ringed state slowly across an edge, and see the score jump. Then
# drag it far away, and see that nothing more happens.

# %% tags=["remove-input"]
widgets.indicator("cihr", words, states)

# %% [markdown]
# ## Equations 18 and 19: a hit and the hit ratio
#
# For a window of words $X$ whose last state is $h_q$, the central idea hit is
#
# $$
# \begin{aligned}
# &\text{CIH}(X, h_q) = \cr
# &\quad \begin{cases} 1 & \text{if } h_q \in \text{ME}(X), \cr 0 & \text{otherwise.} \end{cases}
# \end{aligned} \tag{18}
# $$
#
# ME is the hull, and $\in$ means "lies in". A weight may be 0, so a state on the boundary counts as
# inside. Despite the name, the words' central idea does not appear. It is the last state that the
# paper here regards as the network's idea of the text.
#
# CIHR is the mean over all the $N$ windows of length $W$:
#
# $$
# \begin{aligned}
# &\text{CIHR}(W) = \cr
# &\quad \frac{1}{N} \sum_{i,\,p} \text{CIH}(X_{ip}, h_{i,\,p+W-1}).
# \end{aligned} \tag{19}
# $$
#
# The window $X_{ip}$ ends at position $p + W - 1$, which is where we take the state. CIHR runs from
# 0 to 1, and higher is meant to be better. Unlike the two offset ratios, it cannot be upset by one
# stray state, which costs a single hit however far it goes.
#
# ## In code
#
# Python counts `True` as 1 and `False` as 0.


# %%
def cihr(inputs: np.ndarray, hidden: np.ndarray, window: int) -> float:
    hits = []
    for x, h in zip(inputs, hidden, strict=True):
        for end in range(window, len(x) + 1):
            text, last = meaning(x[end - window : end]), shapely.Point(h[end - 1])
            hits.append(text.intersects(last))  # equation 18
    return np.mean(hits)


assert np.isclose(cihr([words], [states], 3), 2 / 3)
print(f"{cihr([words], [states], 3):.3f}")

# %% [markdown]
# ## On a trained network

# %%
net = network(p.corpus, p.cell, p.model_seed)
plane = net.plane(p.sequences, p.seed)
x, h = plane.inputs[:10], plane.hidden[:10]
assert np.isclose(cihr(x, h, p.window), memory_indicators(x, h).cihr[p.window])

curves = memory_indicators(plane.inputs, plane.hidden)

# %% [markdown]
# What does the ratio count? Take the first ten sequences, and note for each of their windows what
# became of its dart.

# %%
rows = []
for i in range(len(x)):
    for start in range(x.shape[1] - p.window + 1):
        here = slice(start, start + p.window)
        is_hit = cihr([x[i, here]], [h[i, here]], p.window)
        rows.append((i + 1, start + 1, "hit" if is_hit else "miss"))
darts = pd.DataFrame(rows, columns=["sequence", "start", "result"])

# %% tags=["hide-input"]
look = {"palette": {"hit": OVERLAP, "miss": "white"}, "edgecolor": GREY, "s": 36}
axes = sns.scatterplot(darts, x="start", y="sequence", hue="result", **look)
axes.set(xlabel="start of the window, p", ylabel="sequence, i", ylim=(len(x) + 0.7, 0.3))
axes.locator_params(integer=True, min_n_ticks=1)
axes.grid(False)
show(
    axes,
    f"Every window of length {p.window} in {len(x)} sequences.",
    "A grid of circles, one row for each sequence. Hits are filled and misses are empty.",
    plane.source,
    name="hits-and-misses",
    table=darts.assign(window=p.window),
    of=net,
    height=2.8,
)

# %% [markdown]
# CIHR is the share of filled circles. Counting through all the sequences, at each length, gives the
# curve.

# %% tags=["hide-input"]
show_curve(net, curves[["cihr"]], p.window, plane)
small, large = (hull_area(window_hulls(plane.inputs[:100], n)).mean() for n in (15, 35))
with conclusion():
    assert curves.cihr[35] > curves.cihr[15] + 0.05 and large > 1.1 * small
    say(
        f"From W = 15 to 35 it goes on rising, to {curves.cihr[35]:.2f}, while the area of the",
        f"words' hull grows by {large / small - 1:.0%}.",
    )

# %% [markdown]
# The authors saw such a rise too, and suggest why: a longer window is a larger board. A player who
# throws no better will still hit it more often. The first exercise shows that adding earlier words
# to a window can never lose a hit.
#
# Remember, too, that these are hits on a map. In the network's own 50 dimensions the words' hull is
# flat, as chapter 4 showed, and a state almost never lies exactly in it.
# [Chapter 16](16_sensitivity.ipynb) measures the distance to it instead.

# %% [markdown]
# ## A sentence of your own
#
# Which of its darts hit?

# %%
sentence = (
    "the old bank by the river closed last year "  # put your own words here
    "and nobody in town knew where the money was"
)
texts, text_words, text_states = sentence_windows(net, sentence, 7)
for text, inputs, hidden in zip(texts, text_words, text_states, strict=True):
    print("hit " if hull_distance(hidden[-1], inputs) < 1e-9 else "miss", text)

# %% [markdown]
# ## The six indicators together
#
# You now have the paper's whole method.
#
# | Indicator | Numerator | Denominator | Better |
# |---|---|---|---|
# | [SCRR](05_scrr.ipynb) | overlap | words' hull | higher |
# | [SCPR](06_scpr.ipynb) | overlap | states' hull | higher |
# | [SCFM](07_scfm.ipynb) | 2 × SCRR × SCPR | SCRR + SCPR | higher |
# | [ECIOR](08_ecior.ipynb) | mean offset of the last state | the largest | lower |
# | [ICIOR](09_icior.ipynb) | mean offset of the states' centre | the largest | lower |
# | CIHR | hits | windows | higher |
#
# [The next chapter](11_units_compared.ipynb) uses all six to compare the VRNN, the LSTM and the
# GRU.
#
# ## What to take away
#
# - A window is a hit if its last state lies in the hull of its words, and CIHR is the share of
#   windows that are hits.
# - It takes no account of how near a miss is, or of how central a hit.
# - A longer window is a larger target, so CIHR can rise with $W$ when the states are no better.
#
# ## Guess first: the wrong text
#
# Give each sequence's words the states from some *other* sequence, to find the
# {term}`chance level`. The darts now fly at someone else's board. **How often do you expect a hit,
# and will that also rise with the window's length?** In a class, leave the answer shut until you
# are asked.

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
found = show_wrong_text(net, "cihr", p.window, p.sequences, p.seed)
row = found.loc[("cihr", p.window)]
gain = found.loc["cihr"][["value", "chance"]].diff(20).loc[35]
with conclusion():
    assert row.chance > 0.75 * row.value and gain.value > 0.05
    assert abs(gain.chance - gain.value) < 0.25 * gain.value
    say(
        f"The wrong text scores **{row.chance:.2f}**, and the right text {row.value:.2f}. From",
        f"W = 15 to 35 both rise alike, by {gain.chance:.2f} and {gain.value:.2f}. So the",
        "authors are right: the rise comes from the growing board.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} A growing target
# :label: ex-cihr-1
# Keep the last state of each of the ten sequences in `h`, and lengthen its window backwards. Can a
# hit turn into a miss?
# ```

# %% [markdown]
# ```{solution-start} ex-cihr-1
# :class: dropdown
# ```

# %%
for length in (3, 5, 10, 20, 35):
    print(f"W = {length}: {cihr(x[:, -length:], h[:, -length:], length):.2f}")

# %% [markdown]
# No. If the state is a mixture of some words, it is still a mixture after we add another: just give
# the newcomer a weight of 0. So the list above can never fall. The states were the very same in
# every line, which means that any rise in it comes from the target alone.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A constant state
# :label: ex-cihr-2
# What CIHR does a unit get whose state never moves from the mean of all the words?
# ```

# %% [markdown]
# ```{solution-start} ex-cihr-2
# :class: dropdown
# ```

# %%
constant = np.zeros_like(plane.hidden) + plane.inputs.mean(axis=(0, 1))
scores = memory_indicators(plane.inputs, constant, [p.window])
print(f"constant: {scores.cihr[p.window]:.2f}")
print(f"trained:  {curves.cihr[p.window]:.2f}")

# %% [markdown]
# Once a window has enough words to surround the middle of the cloud, the constant state is a hit.
# It can sit there without reading anything. A trained state has to move about the map in order to
# tell one text from another, and each move risks a miss.

# %% [markdown]
# ```{solution-end}
# ```
