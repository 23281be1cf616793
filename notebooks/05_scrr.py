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
# # SCRR: how much of the text is covered
#
# Ask a friend to retell a story, and you can mark the retelling by how much of the original it
# reaches. That share is called {term}`recall`. The paper's first indicator asks the same of a
# network: **what share of the words' hull do the states reach?** It is called the Semantic Coverage
# Recall Ratio, or {term}`SCRR`.
#
# This is section 4.2 of the paper. Read [chapter 4](04_hidden_states.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "lstm"  # "vrnn", "lstm", "gru" or "module:Class"
window = 15  # the window length W to look at closely, from 1 to 35
sequences = "all"  # how many validation sequences to measure
# A sentence to score, of 3 to 60 words.
sentence = "the old ship left the harbor at night and was never seen again by those on land"
seed = 0  # picks the sample, the window shown and the wrong pairs
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import seaborn as sns

from memrnn_lib import collect_states, meaning, memory_indicators, plateau, project
from memrnn_lib.book.chapter import (
    checked,
    conclusion,
    literal,
    network,
    say,
    show,
    show_wrong_text,
    use_book_style,
    widgets,
)
from memrnn_lib.book.figures import WORDS, coverage_fraction, window_points, windows, words_of
from memrnn_lib.geometry import Window

p = checked(
    corpus=corpus,
    cell=cell,
    window=window,
    sequences=sequences,
    sentence=sentence,
    seed=seed,
    model_seed=model_seed,
)
use_book_style()

# %% [markdown]
# ## One window, by eye
#
# Take the five words and five states of chapter 4. The words' {term}`hull <convex hull>` stands for
# all that the text can mean, and the states' hull for all that the network has to offer. Where the
# two overlap, the network has, in the paper's view, kept part of the text.

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
states = np.array([(10, 2), (10, 8), (4, 8), (4, 2), (5, 3)], dtype=float)

# %% tags=["hide-input"]
show(
    coverage_fraction(Window(words, states), "scrr"),
    "Recall is the pink area divided by the striped area.",
    "A rectangle of words and a square of states, drawn twice. First their shared corner of two "
    "by two is pink. Then the whole rectangle of six by four is striped.",
    name="one-window",
)

# %% [markdown]
# Count the squares. The pink overlap has the area 2 × 2 = 4, and the striped hull of the words
# 6 × 4 = 24. The recall of this window is
#
# $$
# \frac{\text{overlap}}{\text{words' hull}} = \frac{4}{24} \approx 0.167.
# $$
#
# The states reach one sixth of the text. Notice that most of the states' square lies outside the
# rectangle, and that this played no part in the fraction.
#
# ## Two windows, by hand
#
# A real text has many {term}`windows <window>`, and SCRR is the mean of their recalls. We can see
# this with the same five positions. A window of length $W = 4$ fits in two places: over positions 1
# to 4, and over positions 2 to 5.

# %% tags=["hide-input"]
pair = {
    "Positions 1 to 4: 4 / 24": Window(words[:4], states[:4]),
    "Positions 2 to 5: 2 / 19": Window(words[1:], states[1:]),
}
show(
    windows(pair, ["overlap", "scrr"], ticks=True),
    "The two windows of length 4. Sliding on drops the first word and the first state, and takes "
    "in the fifth of each.",
    "In the first window a rectangle and a square overlap by 4. In the second the rectangle has "
    "lost a corner, the square has become a triangle, and they overlap by 2.",
    name="two-windows",
)

# %% [markdown]
# The first window has the hulls that we have just measured, since the fifth word and the fifth
# state were both inside. Its recall is 4/24 again.
#
# In the second window the word at (0, 0) has gone, and the rubber band snaps in to the word at
# (1, 1). That cuts two thin triangles off the rectangle. One lies along the bottom, with base 6 and
# height 1, so its area is 3. The other lies along the left, with base 4 and height 1, so its area
# is 2. The words' hull is left with 24 − 3 − 2 = 19.
#
# The states have lost their corner at (10, 2), so their square has become a triangle. Its long side
# cuts the old overlap in half, and leaves an area of 2. This window's recall is 2/19.
#
# Now average the two:
#
# $$
# \frac12 \Big(\frac{4}{24} + \frac{2}{19}\Big) \approx \frac{0.167 + 0.105}{2} = 0.136.
# $$
#
# That is SCRR at $W = 4$. The order of the steps matters: we divide first and average afterwards,
# so that a small window has the same vote as a large one.
#
# Now move the points yourself. Can you reach a recall of 1 by moving the states alone? Can you
# raise it by moving a *word*?

# %% tags=["remove-input"]
widgets.indicator("scrr", words, states, window=4)

# %% [markdown]
# ## Equations 10 and 11: coverage and recall
#
# The paper calls the pink region the {term}`semantic coverage`, SC, of the words $X$ by the states
# $H$. ME is the hull, as in chapter 2, and $\cap$ means "the part that is in both":
#
# $$
# \text{SC}(X, H) = \text{ME}(X) \cap \text{ME}(H). \tag{10}
# $$
#
# SCRR is the area of that region as a share of the words' hull, averaged over all the windows of
# length $W$:
#
# $$
# \begin{aligned}
# &\text{SCRR}(W) = \cr
# &\quad \frac{1}{N} \sum_{i,\,p} \frac{|\text{SC}(X_{ip}, H_{ip})|}{|\text{ME}(X_{ip})|}.
# \end{aligned} \tag{11}
# $$
#
# $X_{ip}$ and $H_{ip}$ are the words and the states of the window that starts at position $p$ of
# sequence $i$. The upright bars mean "the area of", so the fraction is our 4/24 or 2/19. The sum
# runs over every sequence and every start. $N = S(T-W+1)$ counts the windows in $S$ sequences of
# $T$ tokens; for us it was 1 × (5 − 4 + 1) = 2.
#
# An overlap cannot be larger than either hull, so SCRR lies between 0 and 1. Higher is meant to be
# better.
#
# One case needs a ruling. One or two words enclose no area, and nor do three on a line, so the
# fraction is 0/0. The paper does not say what to do. We count such a window as 0, and so every
# curve starts at 0 for $W = 1$ and $W = 2$.
#
# ## In code
#
# The function below is equation 11, line for line. `meaning` gives a hull, and `&` gives the
# overlap of two.


# %%
def scrr(inputs: np.ndarray, hidden: np.ndarray, window: int) -> float:
    shares = []
    for x, h in zip(inputs, hidden, strict=True):  # each sequence i
        for start in range(len(x) - window + 1):  # each start p
            text = meaning(x[start : start + window])
            memory = meaning(h[start : start + window])
            shares.append((text & memory).area / text.area if text.area else 0)
    return np.mean(shares)


assert np.isclose(scrr([words], [states], 4), (4 / 24 + 2 / 19) / 2)
print(f"W = 5: {scrr([words], [states], 5):.3f}")
print(f"W = 4: {scrr([words], [states], 4):.3f}")

# %% [markdown]
# ## On a trained network
#
# Now take a real network, and the map of its words and states from chapter 4. We check on a few
# sequences that our function agrees with the library's `memory_indicators`, which is fast enough to
# measure every window of the text.

# %%
net = network(p.corpus, p.cell, p.model_seed)
plane = net.plane(p.sequences, p.seed)
x, h = plane.inputs[:10], plane.hidden[:10]
assert np.isclose(scrr(x, h, p.window), memory_indicators(x, h).scrr[p.window])

# %% tags=["hide-input"]
tokens, real = net.window(p.window, p.seed)
fraction = f"{real.overlap.area:,.0f} / {meaning(real.inputs).area:,.0f}"
show(
    windows({f"One real window: {fraction}": real}, ["overlap", "scrr"], tokens),
    f"One term of equation 11 at W = {p.window}.",
    "The striped hull of a window's words, each labelled. The part that the hull of the states "
    "overlaps is pink.",
    plane.source,
    name="real-window",
    table=window_points({"": real}, tokens),
    of=net,
)
say(f"This window reads {literal(' '.join(tokens))}. Its recall is {real.values()['recall']:.2f}.")

# %% [markdown]
# Now do the same for every window. The library returns a table with a row for each window length
# and a column for each indicator.

# %%
curves = memory_indicators(plane.inputs, plane.hidden)
recall = curves[["scrr"]].reset_index()
recall.head()

# %%
axes = sns.lineplot(recall, x="window", y="scrr", color=WORDS, lw=2.4, estimator=None)
axes.plot(p.window, curves.scrr[p.window], "o", color=WORDS, markersize=7)
axes.set(xlabel="window length W", ylabel="SCRR", ylim=(-0.02, 1.02))
show(
    axes,
    f"SCRR over {len(plane.inputs):,} sequences. The dot marks W = {p.window}.",
    f"SCRR against window length. At {p.window} it is {curves.scrr[p.window]:.2f}.",
    plane.source,
    name="scrr-by-window",
    table=recall,
    of=net,
)

# %% tags=["remove-input"]
say(
    f"At W = {p.window}, SCRR is **{curves.scrr[p.window]:.2f}** for {net.about}.",
    source=plane.source,
    value=curves.scrr[p.window],
)
with conclusion():
    assert curves.scrr[35] > curves.scrr[3] + 0.1 and plateau(curves.scrr) <= 20
    say(f"The curve climbs fast, and is nearly level by W = {plateau(curves.scrr)}.")

# %% [markdown]
# The length by which a curve has covered 90% of its range is its {term}`plateau`. The paper reads a
# rising curve as a memory that is filling up, and a level one as a memory that is full.
#
# SCRR does not ask *which* state covers which word, since hulls know nothing of order. And it never
# charges the states for covering too much. The second exercise shows what that allows, and
# [the next chapter](06_scpr.ipynb) adds the missing half.

# %% [markdown]
# ## A sentence of your own
#
# Put your own words in place of `p.sentence`. One sentence is too little for t-SNE, so we map it
# together with some other text. A word that the network does not know is read as `<unk>`.

# %%
ids = net.corpus.encode(words_of(p.sentence, net.corpus))
text = np.concatenate([ids, net.corpus.valid[:350]])
read = collect_states(net.run, text, length=len(ids))  # yours is the first sequence
small = project(read.inputs, read.hidden, seed=p.seed)
mine = memory_indicators(small.inputs[:1], small.hidden[:1]).scrr

print(*(net.corpus.vocabulary[token] for token in ids))
print(*(f"W = {w}: {score:.2f}" for w, score in mine.loc[3::4].items()), sep=", ")

# %% [markdown]
# This map is not the large one, so compare these scores only with each other.

# %% [markdown]
# ## What to take away
#
# - The recall of a window is the area that the two hulls share, divided by the area of the words'
#   hull.
# - SCRR is the mean of those fractions over all windows of one length. It lies between 0 and 1.
# - It rewards reach alone, so spreading the states' hull outwards can never lower it.
#
# ## Guess first: the wrong text
#
# Is a score like ours high? We cannot tell until we know what *no* memory would score. So keep the
# words of each sequence, but hand them the states that the network had while it was reading some
# other sequence. Those states cannot remember these words. What they score is the indicator's
# {term}`chance level`.
#
# **Write down the SCRR that you expect for these wrong pairs**, at the window length marked above.
# In a class, leave the answer shut until you are asked.

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
found = show_wrong_text(net, "scrr", p.window, p.sequences, p.seed)
row = found.loc[("scrr", p.window)]
with conclusion():
    assert row.chance > 0.75 * row.value and row.low > 0
    say(
        f"The wrong text scores **{row.chance:.2f}**, and the right text only a little more,",
        f"{row.value:.2f}. That gap is real, and it is all that can be credited to what the states",
        "know of these words. [Chapter 14](14_chance.ipynb) follows this up on many networks.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} Slide the states
# :label: ex-scrr-1
# Move all the toy states to the left, one unit at a time, with $W = 5$. What is the highest SCRR
# that they can reach? Count squares first.
# ```

# %% [markdown]
# ```{solution-start} ex-scrr-1
# :class: dropdown
# ```

# %%
for shift in range(7):
    print(f"{shift} to the left: {scrr([words], [states - (shift, 0)], 5):.2f}")

# %% [markdown]
# Each step widens the overlap by one column of two squares. After four steps the states span the
# words from side to side, and the overlap is 6 × 2 = 12, for a recall of 12/24 = 0.5. No sideways
# move can reach the lower half of the rectangle, and further steps begin to uncover its right end.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Cheat
# :label: ex-scrr-2
# Find five states that ignore the words and still get an SCRR of 1.
# ```

# %% [markdown]
# ```{solution-start} ex-scrr-2
# :class: dropdown
# ```

# %%
huge = np.array([(-99, -99), (99, -99), (99, 99), (-99, 99), (0, 0)], dtype=float)
print(scrr([words], [huge], 5))

# %% [markdown]
# Any hull that encloses the whole map will do. The overlap is then the words' entire hull, whatever
# the words are, and the fraction is 24/24. It is like retelling a story by reading out the
# dictionary: nothing is left out, and nothing has been remembered.

# %% [markdown]
# ```{solution-end}
# ```
