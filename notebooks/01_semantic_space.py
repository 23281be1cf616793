# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights]
# ---

# %% [markdown]
# # The Semantic Euclidean Space
#
# Read the words "the old grey cat", and you can guess what may come next. To guess, you had to
# remember: by the time you reached "cat", the earlier words were gone from under your eyes. Some
# neural networks read in the same way, one word at a time, and keep all that they remember in a
# short list of numbers. This book asks how much they keep.
#
# The paper that we follow {cite:p}`zhang2020` has an appealing plan. Make the words into points,
# make the network's memory into points of the same space, and compare the two by geometry. The plan
# meets a difficulty at once, because the memory is almost never exactly at a word. So we begin with
# a question: **what does a point mean, if it is not a word?**
#
# This chapter follows section 3.1 of the paper, and needs only vectors and distances. Like every
# chapter, it starts with parameters that [you can change](../book/manual/chapters.md) if you run it
# yourself. The code keeps them in `p`.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "lstm"  # "vrnn", "lstm", "gru" or "module:Class"
word = "good"  # a word whose surroundings we look at
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import shapely
from scipy.spatial.distance import cdist

from memrnn_lib import nearest_words
from memrnn_lib.book.chapter import (
    checked,
    conclusion,
    literal,
    network,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.figures import OVERLAP, name_points, points, squared_paper, word_or_stand_in
from memrnn_lib.geometry import is_specific

p = checked(corpus=corpus, cell=cell, word=word, model_seed=model_seed)
use_book_style()

# %% [markdown]
# ## Five words in the plane
#
# A computer cannot do arithmetic on "good", so we give each word a list of numbers, its
# {term}`word vector`. The list of words that have a vector is the {term}`vocabulary`. Here is a
# made-up vocabulary of five words with two numbers each. The first number says how favourable the
# word is, and the second how strong.

# %%
toy = {
    "awful": (-6, 4),
    "bad": (-3, 1),
    "fine": (1, 0),
    "good": (3, 1),
    "excellent": (7, 4),
}
vectors = np.array(list(toy.values()), dtype=float)
between = 0.75 * vectors[3] + 0.25 * vectors[4]

# %% tags=["hide-input"]
show(
    points(toy, {"?": between}),
    "Five words, and one point that is no word.",
    "Five labelled dots form a shallow bowl, from awful on the left to excellent on the right. "
    "A hollow diamond lies a quarter of the way from good to excellent.",
    name="five-words",
)

# %% [markdown]
# Words of similar meaning lie close together, and Pythagoras tells us how close. From "good" at
# (3, 1) to "excellent" at (7, 4) is 4 across and 3 up, a distance of
#
# $$
# \sqrt{4^2 + 3^2} = 5.
# $$
#
# From "good" to "fine" is 2 across and 1 down, or $\sqrt{5} \approx 2.24$. In this vocabulary,
# then, "good" is more like "fine" than like "excellent".
#
# Now look at the diamond. We made it from three parts of "good" and one of "excellent":
#
# $$
# \tfrac34\,(3, 1) + \tfrac14\,(7, 4) = (4,\ 1.75).
# $$
#
# No word lies there. Yet you can read its meaning from its place: it is a little better than good.
# The paper's first step is to take that seriously for every point.
#
# ## Equations 1 and 2: a meaning for every point
#
# Real word vectors have more than two numbers, and ours will have 50. With $n$ numbers $x_1$ to
# $x_n$, each of which may be any real number, they lie in ordinary Euclidean space:
#
# $$
# \mathbb{R}^n = \{(x_1, \dots, x_n) \mid x_i \in \mathbb{R}\}. \tag{1}
# $$
#
# The braces mean "the set of all", the bar "such that", and $\in \mathbb{R}$ "is a real number". We
# number our equations as the paper does. Nobody can picture 50 dimensions, but distance works there
# as it does on paper: subtract, square, add, and take the root.
#
# The {term}`Semantic Euclidean Space` has the same points and the same distances. It adds one
# assumption, written as an arrow, that each point $x$ stands for a meaning:
#
# $$
# \mathbb{SR}^n = \{x \in \mathbb{R}^n \mid x \rightarrow \text{semantics}\}. \tag{2}
# $$
#
# A point that is some word's vector is a {term}`specific point`. Every other is an
# {term}`abstract point`: a meaning for which the vocabulary happens to have no word. Colours are
# like this: we have names for a few dozen, and the shades between them are colours all the same.
#
# ## Putting a point into words
#
# To describe a shade without a name, you reach for the nearest name. The paper does likewise. Our
# diamond lies a quarter of the way along a line of length 5, so it is 1.25 from "good" and 3.75
# from "excellent", and we call it "good".


# %%
def nearest(point: np.ndarray, vectors: np.ndarray) -> int:
    distances = np.sqrt(((vectors - point) ** 2).sum(axis=1))
    return distances.argmin()


assert nearest(between, vectors) == nearest_words(between, vectors)[0]
print("specific:", is_specific(between, vectors))
print("nearest word:", list(toy)[nearest(between, vectors)])

# %% [markdown]
# The line that begins with `assert` stops the chapter if our plain function disagrees with the
# book's library. You will meet such a line wherever we write an idea out in code.
#
# The rule divides the plane into territories, one for each word.

# %% tags=["hide-input"]
others = {"A": between, "B": (1, 5)}
left, low, right, high = -7.5, -1.5, 8.2, 6.2
axes = squared_paper([*vectors, *others.values()])
page = shapely.box(left, low, right, high)
borders = shapely.voronoi_polygons(shapely.multipoints(vectors), extend_to=page, only_edges=True)
for border in shapely.get_parts(borders):
    axes.plot(*shapely.get_coordinates(border).T, color=OVERLAP, label="border")
axes.set(xlim=(left, right), ylim=(low, high))
show(
    name_points(axes, toy, others),
    "Each word names all the points in its territory, however far away they are.",
    "Straight borders divide the plane among the five words. The points A and B both lie in the "
    "territory of good: A close to it, and B far above.",
    name="territories",
)

# %% [markdown]
# Each border runs halfway between two words. Our diamond, now marked A, lies in the territory of
# "good". But so does B, at (1, 5), which is 4.5 away from that word. B is very strong, and neither
# kind nor unkind: perhaps "astonishing". The rule calls it "good" only because it has nothing
# better. A nearest word should always come with its distance.
#
# ## In a trained network
#
# We chose the toy's numbers by hand. A network finds its own, by adjusting them until it is good at
# guessing the next word of a long text. [Chapter 3](03_tied_model.ipynb) explains how, and what the
# names in the captions below mean. Such vectors have too many numbers to draw, but we can ask for a
# word's neighbours. Try a word of your own in place of `p.word`.

# %%
net = network(p.corpus, p.cell, p.model_seed)
words, embeddings = np.array(net.corpus.vocabulary), net.embeddings
chosen, remark = word_or_stand_in(p.word, net.corpus)
start = embeddings[net.corpus.ids[chosen]]
neighbours = words[nearest_words(start, embeddings, count=6)[1:]]

# %% tags=["remove-input"]
say(
    remark,
    f"This network knows {len(words):,} words, and gives each {len(start)} numbers.",
    f"The five nearest to {literal(chosen)} are {', '.join(map(literal, neighbours))}.",
    source=net.weights_source,
    word=chosen,
    nearest=neighbours[0],
    distance=np.linalg.norm(embeddings[net.corpus.ids[neighbours[0]]] - start),
)

# %% [markdown]
# A word's opposite is often among its neighbours. The network learns only which words can stand in
# the same places, and wherever "good news" can stand, so can "bad news". Here "near" means *used
# alike*.
#
# What lies between the words? Let us walk in a straight line from our word to the one farthest from
# it, and name each point on the way.

# %%
end = embeddings[np.linalg.norm(embeddings - start, axis=1).argmax()]
steps = {}
for share in np.linspace(0, 1, 6):
    point = (1 - share) * start + share * end
    index = nearest(point, embeddings)
    kind = "specific" if is_specific(point, embeddings) else "abstract"
    distance = float(np.linalg.norm(embeddings[index] - point))
    steps[f"{share:.0%}"] = kind, words[index], distance

# %% tags=["remove-input"]
walk = pd.DataFrame(steps.values(), steps, ["kind", "nearest word", "distance"])
caption = "A walk between two words. The distance is from each point to its nearest word."
tabulate(walk.rename_axis("walked"), caption, net.weights_source, digits=2)

# %% [markdown]
# To judge these distances, we need a yardstick: how far is a typical word from its own nearest
# neighbour?

# %%
some = embeddings[:: max(len(embeddings) // 200, 1)]  # a few hundred words will do
distances = cdist(some, embeddings)  # from each of them to every word
gap = np.median(np.sort(distances)[:, 1])  # the very nearest is the word itself

# %% tags=["remove-input"]
farthest = walk.distance.max()
with conclusion(walk.assign(yardstick=gap), "The walk, beside a typical word's distance."):
    assert farthest > 1.5 * gap
    say(
        f"A typical word is {gap:.2f} from its neighbour, and the walk strays {farthest:.2f} from",
        "the nearest word. So it crosses empty country, where, as at B, that word is a poor guide.",
    )

# %% [markdown]
# Equation 2 is an assumption, and not a discovery. Nothing in training checks that the space
# between the words makes sense. Fortunately the method needs only that points near each other mean
# similar things.
#
# ## What to take away
#
# - A word vector makes a word into a point, and words that are used alike lie close together.
# - The Semantic Euclidean Space is the same space, with the assumption that the points between the
#   words have meanings too.
# - Any point can be named by its nearest word, and the name is only as good as the distance is
#   short.
#
# [The next chapter](02_hulls.ipynb) goes from a word to a sentence.
#
# ## Exercises

# %% [markdown]
# ```{exercise} Where the name changes
# :label: ex-semantic-space-1
# Walk from "good" to "excellent" in the toy vocabulary. At what share of the way does the nearest
# word change? Work it out first, then check with `nearest`.
# ```

# %% [markdown]
# ```{solution-start} ex-semantic-space-1
# :class: dropdown
# ```

# %%
shares = np.linspace(0, 1, 1001)
names = [nearest((1 - s) * vectors[3] + s * vectors[4], vectors) for s in shares]
print(f"at {shares[names.index(4)]:.2f}")

# %% [markdown]
# The line is 5 long. After a share $s$ of it, we are $5s$ from "good" and $5(1-s)$ from
# "excellent", and these are equal at $s = 1/2$. No third word comes closer on the way, so the name
# jumps there, although the meaning has been changing smoothly all along.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Another idea of "near"
# :label: ex-semantic-space-2
# Word vectors are often compared by the angle between them, as seen from the origin. How many of
# the ten words nearest to `start` are the same by angle and by distance? Give `nearest_words` the
# argument `metric="cosine"`. Why might the lists differ?
# ```

# %% [markdown]
# ```{solution-start} ex-semantic-space-2
# :class: dropdown
# ```

# %%
by_distance = nearest_words(start, embeddings, 11)[1:]
by_angle = nearest_words(start, embeddings, 11, metric="cosine")[1:]
print(len(set(by_distance) & set(by_angle)), "of 10")

# %% [markdown]
# We ask for eleven and drop the first, which is the word itself. The lists can differ because an
# angle ignores length: (1, 1) and (5, 5) point the same way, yet lie 5.7 apart. "Near" is a choice,
# and the paper's measures choose distance.

# %% [markdown]
# ```{solution-end}
# ```
