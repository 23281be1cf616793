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
# # Hulls, attention and the central idea
#
# If a word is a point, **what is a sentence?** It says more than its words do one by one: an "old
# grey cat" is something between age, greyness and cats. The paper's answer is that a sentence is a
# *region*, the one that its words enclose. That answer carries the whole method, because regions
# have areas and centres, and those can be measured.
#
# This chapter follows sections 3.2 and 3.3 of the paper. Read [chapter 1](01_semantic_space.ipynb)
# first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "lstm"  # "vrnn", "lstm", "gru" or "module:Class"
phrase = "european conference on computer intelligence"  # three or more different words
seed = 0  # seeds the random mixtures and attention queries
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import shapely
from matplotlib.figure import Figure

from memrnn_lib import central_idea, hull_distance, meaning, nearest_words
from memrnn_lib.book.chapter import (
    checked,
    literal,
    network,
    note_unrecorded,
    say,
    show,
    use_book_style,
    widgets,
)
from memrnn_lib.book.figures import (
    GREY,
    INK,
    PAPERS_PHRASE,
    STAR,
    WORDS,
    as_map,
    draw_hull,
    is_narrow,
    legend_above,
    look_up,
    panels,
    phrase_map,
    phrase_or_stand_in,
    points,
    squared_paper,
    styled,
    write_labels,
)
from memrnn_lib.book.findings import papers_phrase_map
from memrnn_lib.geometry import attention

p = checked(corpus=corpus, cell=cell, phrase=phrase, seed=seed, model_seed=model_seed)
use_book_style()

# %% [markdown]
# ## A sentence as a region
#
# Here are made-up {term}`word vectors <word vector>` for "the old grey cat sleeps". Put a pin in
# each point, stretch a rubber band round all the pins, and let go. The region inside the band is
# the {term}`convex hull`, or hull for short. *Convex* means that it has no dents.

# %%
toy = {"the": (0, 0), "old": (1, 2), "grey": (0, 3), "cat": (6, 6), "sleeps": (6, 0)}
words = np.array(list(toy.values()), dtype=float)

# %% tags=["hide-input"]
show(
    points(toy, hull=True),
    "Five words and their hull.",
    "A shaded four-sided region with the, grey, cat and sleeps at its corners, and old inside it.",
    name="five-words",
)

# %% [markdown]
# The band touches four pins, the hull's corners. The fifth, "old", lies inside.
#
# ## Equations 3 and 5: meaning as all the mixtures
#
# In chapter 1 we mixed two words and got a point on the line between them. We can mix any number.
# Take half of "the", a third of "grey" and a sixth of "cat":
#
# $$
# \tfrac12 (0, 0) + \tfrac13 (0, 3) + \tfrac16 (6, 6) = (1, 2).
# $$
#
# A {term}`mixture` is a weighted mean like this one. Its weights are never negative, and they add
# up to 1. Put all the weight on one word and you get that word. Share it between two and you get a
# point on the line that joins them. Share it among three and you can reach any point of their
# triangle. The hull is exactly the set of all the mixtures:
#
# $$
# \begin{gathered}
# \text{Conv}(\mathcal{X}) = \Big\{\sum_i \alpha_i x_i \Big\}, \cr
# \alpha_i \ge 0, \quad \sum_i \alpha_i = 1.
# \end{gathered} \tag{3}
# $$
#
# Here $\mathcal{X}$ is the set of points $x_i$, the number $\alpha_i$ is the weight of the $i$th
# point, and $\sum_i$ means "add up over all the points". Notice that our mixture landed on (1, 2),
# which is "old". That is why "old" is inside: it can be mixed from the others.
#
# The paper reads the mixtures as the meanings that can arise when the words combine. So it defines
# the {term}`meaning` of a run of words $K$, written ME, to be their hull:
#
# $$
# \text{ME}(K) = \text{Conv}(K). \tag{5}
# $$
#
# Whenever this book speaks of "the meaning" of some points, think of the rubber band.
#
# ## Equation 4: attention picks a point of the hull
#
# Why a hull, and not some other shape? The paper's argument is that many networks already sum up a
# sentence by mixing. The device is called {term}`attention` {cite:p}`bahdanau2015`. In a simple
# form, it starts from a vector called the *query*, which says what the network is looking for, and
# takes three steps.
#
# 1. **Score** each point by its dot product with the query: multiply matching numbers and add. For
#    the query (0.2, 0), "cat" scores 0.2 × 6 + 0 × 6 = 1.2. The five words score 0, 0.2, 0, 1.2 and
#    1.2.
# 2. **Turn the scores into weights.** Raise $e \approx 2.718$ to each score, which gives 1, 1.22,
#    1, 3.32 and 3.32. Divide these by their sum, 9.86, to get 0.10, 0.12, 0.10, 0.34 and 0.34. This
#    step is called the {term}`softmax`.
# 3. **Mix** the points with those weights. The result is about (4.2, 2.6), pulled to the right, as
#    the query asked.
#
# In symbols, with $h_i$ for the points and $c$ for the result,
#
# $$
# \begin{gathered}
# c = \sum_i \alpha_i h_i, \cr
# \alpha_i \ge 0, \quad \sum_i \alpha_i = 1.
# \end{gathered} \tag{4}
# $$
#
# A power of $e$ is always positive, and dividing by the sum makes the weights add up to 1. These
# are the conditions of equation 3. So whatever the query, $c$ lies in the hull. Let us try 1,500
# random queries.


# %%
def attend(points: np.ndarray, query: np.ndarray) -> np.ndarray:
    scores = points @ query  # each point's dot product with the query
    weights = np.exp(scores) / np.exp(scores).sum()  # the softmax
    return weights @ points  # the mixture


random = np.random.default_rng(p.seed)
queries = random.normal(0, 0.4, (1500, 2))
results = np.array([attend(words, query) for query in queries])

assert np.allclose(results[0], attention(words, queries[0])[1])
assert max(hull_distance(result, words) for result in results) < 1e-9
print("for the query (0.2, 0):", attend(words, np.array([0.2, 0])).round(1))

# %% [markdown]
# For comparison, we also mix the words with weights drawn at random. `dirichlet` draws lists of
# positive numbers that add up to 1.

# %%
mixtures = random.dirichlet(np.full(len(words), 0.4), 1500) @ words


# %% tags=["hide-input"]
@styled
def sprinkled(samples: dict[str, np.ndarray]) -> Figure:
    figure, grid = panels(1, len(samples), 3.2)
    for axes, (title, inside) in zip(grid, samples.items(), strict=True):
        draw_hull(axes, words, WORDS)
        axes.plot(*inside.T, ".", markersize=2, color=GREY, alpha=0.35, rasterized=True)
        axes.scatter(*words.T, color=WORDS, zorder=3)
        axes.set_title(title)
        as_map(axes)
    for axes in grid:
        write_labels(axes, words, list(toy), [WORDS] * len(words))
    return figure


samples = {"Random mixtures": mixtures, "Attention with random queries": results}
named = pd.DataFrame({"kind": "word", "name": list(toy), "x": words[:, 0], "y": words[:, 1]})
dots = [pd.DataFrame(at, columns=["x", "y"]).assign(kind=kind) for kind, at in samples.items()]
show(
    sprinkled(samples),
    "Neither a mixture nor attention can leave the hull.",
    "Two copies of the hull, each sprinkled with grey dots, none of which lies outside.",
    name="mixtures-and-attention",
    table=pd.concat([named, *dots]),
)

# %% [markdown]
# Each grey dot is one summary of the sentence, and none crosses the band.
#
# ## Equations 6 and 7: the central idea
#
# Sometimes we want a single point for the whole sentence. Cut the hull out of cardboard, and find
# where it balances on a pin. That point is its {term}`centroid`.
#
# A triangle balances at the mean of its three corners, and any hull can be cut into triangles. So
# we cut ours along the line from "the" to "cat".

# %% tags=["hide-input"]
halves = np.array([[toy["the"], toy["cat"], toy[corner]] for corner in ("grey", "sleeps")], float)
middles = halves.mean(axis=1)
axes = squared_paper(words)
for half in halves:
    draw_hull(axes, half, WORDS)
axes.plot(*middles.T, ":", color=INK, linewidth=1)
axes.scatter(*middles.T, marker="P", s=25, color=INK, zorder=3, label="centre of a triangle")
axes.scatter(*central_idea(words), color=WORDS, label="centroid", **STAR)
axes.scatter(*words.T, color=WORDS, zorder=3)
legend_above(axes.figure)
sizes = [f"area {meaning(half).area:g}" for half in halves]
write_labels(axes, np.vstack([middles, words]), [*sizes, *toy], [INK] * 2 + [WORDS] * len(toy))
centroids = pd.DataFrame([*middles, central_idea(words)], columns=["x", "y"])
centroids = centroids.assign(kind="centroid", name=["triangle 1", "triangle 2", "hull"])
show(
    axes.figure,
    "The hull, cut into two triangles. Its centroid lies on the line between their centres, "
    "nearer to the larger.",
    "A triangle of area 18 with its centre at 4, 2, and one of area 9 with its centre at 2, 3. "
    "A star lies a third of the way from the first centre to the second.",
    name="centroids",
    table=pd.concat([named, centroids]),
)

# %% [markdown]
# The lower triangle has base 6 and height 6, so its area is 18. Its corners (0, 0), (6, 0) and
# (6, 6) have the mean (4, 2). The upper one has base 3, along the left edge, and height 6, so its
# area is 9. Its centre is (2, 3). The larger piece of cardboard is twice as heavy, and counts twice
# as much:
#
# $$
# \frac{18\,(4, 2) + 9\,(2, 3)}{18 + 9} \approx (3.33,\ 2.33).
# $$
#
# The paper writes the same weighted mean for a region of any shape, by cutting it into endlessly
# many small pieces. With $g(x)$ equal to 1 inside the region and 0 outside,
#
# $$
# \text{Centroid}(\mathcal{X}) = \frac{\int x\, g(x)\, dx}{\int g(x)\, dx}. \tag{6}
# $$
#
# If integrals are new to you, read $\int$ as "add up over the pieces". The top adds each piece's
# position times its area, and the bottom adds the areas. The {term}`central idea` of a run of
# words, written CI, is the centroid of their hull:
#
# $$
# \text{CI}(K) = \text{Centroid}(\text{Conv}(K)). \tag{7}
# $$


# %%
def centroid(points: np.ndarray) -> np.ndarray:
    hull = meaning(points)  # equation 5, as a shape of the library shapely
    first, *rest = shapely.get_coordinates(hull)[:-1]  # its corners
    triangles = [np.array([first, rest[i], rest[i + 1]]) for i in range(len(rest) - 1)]
    areas = [shapely.Polygon(triangle).area for triangle in triangles]
    centres = [triangle.mean(axis=0) for triangle in triangles]
    return np.average(centres, axis=0, weights=areas)


assert np.allclose(centroid(words), central_idea(words))
print("central idea:     ", centroid(words).round(2))
print("mean of the words:", words.mean(axis=0).round(2))

# %% [markdown]
# The central idea is not the mean of the words. Three words crowd on the left and pull the mean
# towards them, whereas the centroid sees only the outline. Move "old" about inside the hull below,
# and watch which of the two follows it.

# %% tags=["remove-input"]
widgets.hull(toy)

# %% [markdown]
# ## The paper's Figure 1, from trained word vectors
#
# Our network's word vectors have 50 numbers. To draw a phrase, we hold its hull up to the light and
# trace its shadow, from the side on which its words are most spread out.

# %%
net = network(p.corpus, p.cell, p.model_seed)
drawn, remark = phrase_or_stand_in(p.phrase, net.corpus)
places = phrase_map(drawn, net.corpus, net.embeddings)


# %% tags=["hide-input"]
@styled
def phrase_figure(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, 4.6)
    is_word, is_centre = table.role == "word", table.role == "centre"
    words, near = table[is_word], table[~is_word & ~is_centre]
    draw_hull(axes, words[["x", "y"]].to_numpy(), WORDS, "meaning (hull)")
    axes.scatter(words.x, words.y, color=WORDS, zorder=3, label="word of the phrase")
    axes.scatter(near.x, near.y, s=12, color=GREY, zorder=6, label="similar word")
    axes.scatter(table.x[is_centre], table.y[is_centre], color=WORDS, label="central idea", **STAR)
    as_map(axes)
    axes.set_aspect("auto")  # the hull fills the page, which leaves room for the labels
    axes.margins(x=0.35 if is_narrow() else 0.13)
    legend_above(figure)
    labelled = pd.concat([words, near])
    colours = [WORDS] * len(words) + [GREY] * len(near)
    write_labels(axes, labelled[["x", "y"]].to_numpy(), list(labelled.word), colours)
    return figure


absent = look_up(PAPERS_PHRASE, net.corpus)[1]
say(
    f"The paper draws “{PAPERS_PHRASE}”.",
    f"Our vocabulary lacks {', '.join(map(literal, absent))}, so we draw {literal(drawn)}."
    if absent
    else f"Here we draw {literal(drawn)}.",
    remark,
)
show(
    phrase_figure(places),
    "The paper's Figure 1, redrawn: a phrase, its hull and its central idea.",
    "The phrase's words span a shaded polygon with a star at its centre. Similar words are "
    "scattered in grey.",
    net.weights_source,
    name="phrase",
    table=net.labelled(places),
)

# %% [markdown]
# In 50 dimensions, the grey words point in much the same direction as a word of the phrase, or as
# the star. How well do the star's neighbours sum the phrase up? Try your own in place of
# `p.phrase`, above.

# %%
ids = net.corpus.encode(drawn.split())
idea = central_idea(net.embeddings[ids])
nearest = nearest_words(idea, net.embeddings, len(ids) + 3, metric="cosine")
print([net.corpus.vocabulary[index] for index in nearest if index not in ids][:3])

# %% tags=["remove-input"]
say(
    source=net.weights_source,
    phrase=drawn,
    area=meaning(places[places.role == "word"][["x", "y"]]).area,
    mean_mixture=mixtures.mean(),
)

# %% [markdown]
# The star is an {term}`abstract point`. In the paper's own example it stands for "ECAI", the
# conference's short name: a word that people invented because they needed one for that place. A
# network trained on Wikipedia articles knows all five words of that phrase, so we can draw it too.

# %% tags=["hide-input"]
if found := papers_phrase_map():
    show(
        phrase_figure(found["map"]),
        "The paper's own phrase, from an LSTM trained on WikiText-2 with seed 0.",
        "The words European, Conference, on, Artificial and Intelligence span a shaded polygon "
        "with a star at its centre.",
        found.source,
        name="papers-phrase",
        table=found["map"].assign(corpus="wikitext-2", unit="lstm", seed=0),
    )
else:
    note_unrecorded("wikitext-2")

# %% [markdown]
# Read both pictures as shadows. A grey word that seems to lie inside the hull may be far in front
# of it.
#
# ## What to take away
#
# - The paper takes the meaning of some words to be their convex hull, which holds every mixture of
#   them and so everything that attention could make of them.
# - Their central idea is the hull's balance point: cut the hull into triangles, and average their
#   centres by area.
# - Both depend on the hull's corners alone, so they are blind to much that matters in a sentence,
#   as the first exercise shows.
#
# [The next chapter](03_tied_model.ipynb) builds the network whose memory we shall compare with
# these hulls.
#
# ## Exercises

# %% [markdown]
# ```{exercise} What a hull forgets
# :label: ex-hulls-1
# Reverse the toy sentence. Then say "cat" ten more times. Then leave out "old". Which of these
# changes the hull?
# ```

# %% [markdown]
# ```{solution-start} ex-hulls-1
# :class: dropdown
# ```

# %%
changes = {
    "reversed": words[::-1],
    "more cats": np.vstack([words, *[words[3]] * 10]),
    "without old": np.delete(words, 1, axis=0),
}
for name, changed in changes.items():
    print(f"{name}: same hull? {meaning(changed).equals(meaning(words))}")

# %% [markdown]
# None does. The rubber band does not know in which order the pins went in, how many share a hole,
# or which ones it fails to touch. So "dog bites man" and "man bites dog" have the same meaning in
# the paper's sense.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Sharper attention
# :label: ex-hulls-2
# Multiply the query (0.1, 0.1) by 1, 10 and 100. Where does the result of attention go? Could any
# query give "old" nearly all the weight?
# ```

# %% [markdown]
# ```{solution-start} ex-hulls-2
# :class: dropdown
# ```

# %%
for scale in (1, 10, 100):
    print(scale, attention(words, scale * np.array([0.1, 0.1]))[1].round(2))

# %% [markdown]
# It moves to "cat", the corner that lies farthest in the query's direction. A longer query widens
# the gaps between the scores, and the softmax then gives almost everything to the highest. "Old"
# can never win like this. It is a mixture of three other words, so its score is the same mixture of
# their scores, and a mean cannot exceed the largest of its parts.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Move a corner
# :label: ex-hulls-3
# Move "grey" from (0, 3) up to (0, 6). Find the new central idea without code.
# ```

# %% [markdown]
# ```{solution-start} ex-hulls-3
# :class: dropdown
# ```

# %%
moved = np.array(list((toy | {"grey": (0, 6)}).values()))
print(central_idea(moved))

# %% [markdown]
# The hull becomes a square of side 6, which balances at its middle, (3, 3). The triangles agree:
# both now have area 18, and their centres are (4, 2) and (2, 4).

# %% [markdown]
# ```{solution-end}
# ```
