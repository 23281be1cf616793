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
# # States, windows and t-SNE
#
# When a network reads a text, we get two trails of points: the {term}`word vectors <word vector>`
# that went in, and the {term}`hidden states <hidden state>` that came out. The paper's idea is that
# a network with a good memory leaves a trail of states that resembles the trail of words. **How can
# we lay one over the other and compare them?**
#
# We must settle three things: which states to look at, how much text to take at a time, and how to
# get from 50 dimensions to a picture that has areas. This chapter follows sections 4.1 and 5 of the
# paper. Read chapters [2](02_hulls.ipynb) and [3](03_tied_model.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "lstm"  # "vrnn", "lstm", "gru" or "module:Class"
window = 15  # the window length W to look at closely, from 1 to 35
live_sequences = 20  # sequences in the live projection
method = "opentsne"  # the live projection: "opentsne", "sklearn" or "pca"
perplexity = 30  # t-SNE's neighbourhood size, unrelated to a model's perplexity
reset = False  # start each live sequence from a zero state
seed = 0  # seeds the live projection and picks the window shown
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.spatial.distance import pdist, squareform

from memrnn_lib import collect_states, memory_indicators, project
from memrnn_lib.book.chapter import checked, conclusion, literal, network, say, show, use_book_style
from memrnn_lib.book.figures import STATES, WORDS, clouds, representations, sliding, window_points
from memrnn_lib.book.figures import windows as window_figure
from memrnn_lib.geometry import Window

p = checked(
    corpus=corpus,
    cell=cell,
    window=window,
    live_sequences=live_sequences,
    method=method,
    perplexity=perplexity,
    reset=reset,
    seed=seed,
    model_seed=model_seed,
)
use_book_style()

# %% [markdown]
# ## Two ways to use the states
#
# Four words give four states. A program that uses the network, to translate a sentence for
# instance, can take them in two ways.

# %% tags=["remove-input"]
show(
    representations(),
    "A text can be represented by its last state, or by all its states.",
    "Two rows of four words with a state above each. In the first, only the last state feeds the "
    "task. In the second, all four do.",
    source="",
)

# %% [markdown]
# In the first panel only the last state is handed on, like the one note that you take away from a
# lecture. That state must sum up the whole text, so it ought to lie near the text's
# {term}`central idea`. The paper calls this the *single hidden layer representation*, or
# {term}`SHLR`.
#
# In the second panel every state is handed on, like a page of running notes, and the task can mix
# them by {term}`attention`. All that it can make of them is their {term}`hull <convex hull>`, so
# that hull ought to resemble the hull of the words. This is the *multiple hidden layer
# representation*, or {term}`MHLR`. In both names, "hidden layer" means the state at one step.
#
# ## The paper's Figure 2: two hulls in one picture
#
# Here are five made-up words and five made-up states. We shall use them again.

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
states = np.array([(10, 2), (10, 8), (4, 8), (4, 2), (5, 3)], dtype=float)

# %% tags=["hide-input"]
show(
    window_figure({"": Window(words, states)}, ticks=True),
    "The paper's Figure 2, on points that can be read off the axes.",
    "Two overlapping rectangles. A dotted line joins the words' centre to the last state, and a "
    "solid line joins it to the states' centre.",
    name="toy-window",
)

# %% [markdown]
# In pictures like this, words are round dots and states are squares. The words' hull is the
# rectangle at the lower left, with its central idea, the star, at (3, 2). The states' hull is the
# dashed square at the upper right, with its own central idea, the diamond, at (7, 5). The ring
# marks the last state, at (5, 3). Two lines, which the key calls offsets, join the star to the ring
# and to the diamond. Where the two hulls overlap, the picture is pink.
#
# How alike are the two? Each of these questions becomes one of the paper's six scores, which it
# calls {term}`indicators <indicator>`.
#
# | Question | Uses | Chapter |
# |---|---|---|
# | How much of the words' hull is pink? | MHLR | [5](05_scrr.ipynb) |
# | How much of the states' hull is pink? | MHLR | [6](06_scpr.ipynb) |
# | Are both of those shares large? | MHLR | [7](07_scfm.ipynb) |
# | How long is the dotted line? | SHLR | [8](08_ecior.ipynb) |
# | How long is the solid line? | MHLR | [9](09_icior.ipynb) |
# | Is the ring inside the words' hull? | SHLR | [10](10_cihr.ipynb) |
#
# ## Equation 9: windows
#
# A network might keep five words well and thirty badly. To find out, we need to ask each question
# about stretches of text of every length.
#
# First the network reads the validation text from end to end, and we keep every state. We cut that
# record into $S$ {term}`sequences <sequence>` of $T = 35$ tokens, paying no heed to where sentences
# end. Then we slide a {term}`window` of $W$ positions along each sequence, one step at a time.

# %% tags=["remove-input"]
show(
    sliding(),
    "A sequence of T = 5 tokens has three windows of length W = 3.",
    "The words the old grey cat sleeps, with their states, are written three times. A frame "
    "encloses positions 1 to 3, then 2 to 4, then 3 to 5.",
    source="",
)

# %% [markdown]
# Each frame holds three words *and* the three states at the same positions. It can start at
# position 1, 2 or 3; from position 4 it would run off the end. In general there are $T - W + 1$
# starts, here 5 − 3 + 1 = 3. The paper writes the set of all windows as
#
# $$
# \begin{gathered}
# \mathcal{Y} = \{(X_i)_p^{p+W-1}\}, \cr
# i = 1, \dots, S, \cr
# p = 1, \dots, T-W+1.
# \end{gathered} \tag{9}
# $$
#
# $X_i$ is the $i$th sequence, and the small numbers after the bracket give the window's first
# position, $p$, and its last. (The paper's later equations end a window at $p + W$, one token
# further. We keep to equation 9.) To save ink, we shall write $X_{ip}$ for that window's words,
# $H_{ip}$ for its states, and $N$ for the number of windows:
#
# $$
# N = S\,(T - W + 1).
# $$
#
# With 20 sequences of 35 tokens and $W = 15$, that is 20 × 21 = 420 windows. An indicator at length
# $W$ pools all $N$ of them. Doing so for each $W$ from 1 to 35 gives a curve.


# %%
def windows(sequences: np.ndarray, length: int) -> list[np.ndarray]:
    starts = range(sequences.shape[1] - length + 1)
    return [each[start : start + length] for each in sequences for start in starts]


net = network(p.corpus, p.cell, p.model_seed)
text = net.corpus.valid  # or net.corpus.test, or net.corpus.encode(a_list_of_words)
read = collect_states(net.run, text, sequences=p.live_sequences, reset=p.reset)
S, T, n = read.hidden.shape

assert len(windows(read.hidden, p.window)) == S * (T - p.window + 1)
print(f"{S} sequences of {T} states, each of {n} numbers")
print(f"{len(windows(read.hidden, p.window))} windows of length {p.window}")

# %% [markdown]
# A window is only a frame that we hold over the record afterwards. The network does not start
# afresh at its edge, so a window's states may well remember words from before it. Nor is $W$ the
# {term}`BPTT` length: that belonged to training, which is over.
#
# ## Into the plane
#
# We would like to measure how much two hulls overlap, and here we meet an obstacle. Two points make
# a line, which has no area. Three make a triangle, which has area but no volume. It takes four
# points to enclose a volume in three dimensions, and 51 to enclose any in 50 dimensions. A window
# has at most 35. Its hull is flat, like a sheet of paper in a room, and every volume that we might
# compare is 0.
#
# The paper's way out is a {term}`projection`, a map that gives each point a place in the plane. The
# simplest kind is a shadow, as in chapter 2; the shadow that keeps the points most spread out is
# called {term}`PCA`. The paper uses a more flexible kind, {term}`t-SNE` {cite:p}`maaten2008`. It
# notes which points are each other's near neighbours in 50 dimensions. Then it lays all the points
# on a page and shuffles them about, pulling neighbours together and pushing the rest apart, until
# they settle. One setting says roughly how many neighbours to heed. It is called the perplexity,
# but has nothing to do with how well the network guesses.
#
# Words and states must go into one map together. Two separate maps could each be turned or
# stretched in any way, and laying one over the other would mean nothing. Here is a joint map of the
# sequences that we have just read.

# %%
settings = {"method": p.method, "perplexity": p.perplexity, "seed": p.seed}
live = project(read.inputs, read.hidden, **settings)

# %% tags=["hide-input"]
clouds_of = {
    "state": live.hidden.reshape(-1, 2),
    "word": np.unique(live.inputs.reshape(-1, 2), axis=0),  # each different word once
}
places = pd.concat(
    pd.DataFrame(points, columns=["x", "y"]).assign(kind=kind) for kind, points in clouds_of.items()
)
look = {"palette": [STATES, WORDS], "markers": ["s", "o"], "s": 8, "linewidth": 0}
axes = sns.scatterplot(places, x="x", y="y", hue="kind", style="kind", **look)
axes.set(xlabel="", ylabel="", xticks=[], yticks=[], aspect="equal")
show(
    axes,
    f"A live map of {S} sequences.",
    "A sparse scatter of orange states and dark blue words.",
    net.weights_source,
    name="live-map",
    table=net.labelled(places),
    height=4,
)

# %% [markdown]
# The axes have no meaning: only nearness counts. A map of the whole validation text takes minutes
# to make, so we fetch one that was made beforehand, by t-SNE.

# %%
whole = net.plane()

# %% tags=["hide-input"]
show(
    clouds({f"All {len(whole.inputs):,} sequences": whole}),
    f"The map of the whole validation text, for the {net.name} from seed {p.model_seed}.",
    "A dense scatter of orange states and dark blue words.",
    whole.source,
    name="whole-map",
)
distinct = len(np.unique(net.corpus.valid[: whole.inputs.shape[0] * T]))
say(
    "A word has one place however often it occurs, whereas every token has a state of its own, so",
    f"this map has {whole.hidden.shape[0] * T:,} states and {distinct:,} words.",
)

# %% [markdown]
# ## What the map keeps
#
# Every flat map of the Earth distorts something, and that is a loss of just one dimension. We have
# dropped 48. So let us check the live map. For each state, how many of its ten nearest states are
# still among its ten nearest in the plane?


# %%
def ten_nearest(points: np.ndarray) -> list[set]:
    distances = squareform(pdist(points))
    return [set(row) for row in distances.argsort(axis=1)[:, 1:11]]


before, after = read.hidden.reshape(-1, n), live.hidden.reshape(-1, 2)
both = zip(ten_nearest(before), ten_nearest(after), strict=True)
kept = np.mean([len(a & b) for a, b in both])

# %% [markdown]
# And what of longer distances? Pick two pairs of states at random, and ask the map which pair lies
# farther apart. Tossing a coin would give the wrong answer half of the time.

# %%
true, mapped = pdist(before), pdist(after)  # the distance within every pair
other = np.random.default_rng(p.seed).permutation(len(true))  # a rival for each pair
wrong = np.mean((true - true[other]) * (mapped - mapped[other]) < 0)

# %% tags=["remove-input"]
small, large = (
    memory_indicators(plane.inputs, plane.hidden, [p.window]).scfm.item() for plane in (live, whole)
)
say(source=net.weights_source, live_scfm=small)
say(source=whole.source, scfm=large)
by_luck = 100 / (len(before) - 1)
marks = pd.DataFrame(
    {"neighbours kept": [kept, by_luck], "distances wrong": [wrong, 0.5]}, ["this map", "at random"]
)
with conclusion(marks, "What the live map keeps."):
    assert kept > 5 * by_luck and wrong > 0.2
    say(
        f"The map is good at neighbours: it keeps {kept:.1f} of the ten, where a random map would",
        f"keep {by_luck:.1f}. It is poor at distances, and is wrong {wrong:.0%} of the time.",
    )

# %% [markdown]
# t-SNE aims to keep neighbours. It makes no promise about long distances or areas: it swells
# crowded regions and shrinks empty ones {cite:p}`wattenberg2016`. Yet long distances and areas are
# what the indicators measure. We follow the paper for now, and use the large map from here on.
# [Chapter 16](16_sensitivity.ipynb) measures how much the choice of map matters, and tries doing
# without one.
#
# Here is the paper's Figure 2 for real text, with the same marks as the rectangles had.

# %% tags=["hide-input"]
tokens, real = net.window(p.window, p.seed)
show(
    window_figure({"": real}, words=tokens),
    f"One window of {p.window} tokens.",
    "The hull of one window's words and the hull of its states, with their overlap, centres and "
    "offsets.",
    whole.source,
    name="real-window",
    table=window_points({"": real}, tokens),
    of=net,
)
say(f"The window reads {literal(' '.join(tokens))}.")

# %% [markdown]
# One window proves nothing, which is why the indicators pool them all.
#
# ## What to take away
#
# - A text can be represented by its last state (SHLR) or by all its states (MHLR), and each
#   suggests its own comparison with the words.
# - The comparison is made in every window of $W$ positions, so that each indicator is a curve
#   against $W$.
# - Hulls are drawn on one t-SNE map of words and states, so an indicator describes the network *as
#   that map shows it*.
#
# ## Exercises

# %% [markdown]
# ```{exercise} Count the windows
# :label: ex-hidden-states-1
# How many windows does one sequence of 35 tokens have, over all lengths from 1 to 35? How many has
# the whole validation text? Are they so many independent pieces of evidence?
# ```

# %% [markdown]
# ```{solution-start} ex-hidden-states-1
# :class: dropdown
# ```

# %%
each = sum(T - length + 1 for length in range(1, T + 1))
print(f"{each} in a sequence, and {len(whole.inputs) * each:,} in all")

# %% [markdown]
# There are 35 windows of length 1, 34 of length 2, and so on down to one of length 35, which makes
# 35 × 36 / 2 = 630. They are far from independent. Two neighbouring windows of length 15 share 14
# of their positions, so they tell nearly the same story. To judge how sure a result is, we should
# count sequences and not windows.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} No volume
# :label: ex-hidden-states-2
# How many dimensions do the word vectors of one whole sequence span? Subtract the first vector from
# all of them, and use `np.linalg.matrix_rank`, which counts independent directions.
# ```

# %% [markdown]
# ```{solution-start} ex-hidden-states-2
# :class: dropdown
# ```

# %%
print(np.linalg.matrix_rank(read.inputs[0] - read.inputs[0, 0]), "of", n, "dimensions")
print(len(set(read.tokens[0])), "different words")

# %% [markdown]
# At most one fewer than the number of different words. The first word gives a place to stand, each
# new word adds at most one direction, and a repeated word adds none. In all the other directions
# the hull has no thickness, so its volume is 0.

# %% [markdown]
# ```{solution-end}
# ```
