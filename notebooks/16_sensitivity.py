# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights, sensitivity]
# ---

# %% [markdown]
# # How much does the map matter?
#
# To measure areas, the paper brings its 50 dimensions down to two. It says that it used
# {term}`t-SNE`, and no more. But t-SNE must be told which points to place, how many neighbours each
# should keep, and how to start. We had to choose, and the authors may have chosen otherwise.
#
# We call one full set of such choices a {term}`recipe`. If the indicators describe the network,
# any sensible recipe should tell the same story. So **do the scores belong to the network, or to
# the map?** We hold the networks fixed and change the map, and then we do without one. Read
# chapters [4](04_hidden_states.ipynb) and [15](15_known_systems.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare
indicator = "scfm"  # scrr, scpr, scfm, ecior, icior or cihr
window = 15  # the window length W to look at closely, from 1 to 35
live_sequences = 80  # validation sequences to measure in full dimension

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from memrnn_lib import collect_states, exact_indicators, hull_distance, memory_indicators, plateau
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    colours,
    conclusion,
    label,
    listed,
    markers,
    network,
    note_unrecorded,
    say,
    seeds_of,
    show,
    study,
    tabulate,
    use_book_style,
    with_vrnn_at_5,
)
from memrnn_lib.book.figures import (
    INK,
    PAPER,
    drawn_from,
    is_narrow,
    legend_above,
    panels,
    points,
    styled,
    windows,
)
from memrnn_lib.book.findings import OURS, VRNN_AT_5, at_window, full_size_recipes, scorecard
from memrnn_lib.geometry import Window

use_book_style()
p = checked(
    corpus=corpus, cells=cells, indicator=indicator, window=window, live_sequences=live_sequences
)

# %% [markdown]
# ## A map can keep neighbours and change areas
#
# On many maps of the world Greenland looks as large as Africa, though every country still touches
# the right neighbours. t-SNE is a map of that kind. It tries to keep near points near, and it
# freely spreads out crowded regions and shrinks empty ones {cite:p}`wattenberg2016`.
#
# See what that does to a score. In the first panel below, the words' hull is a 6 by 4 rectangle and
# the states' hull is a 6 by 6 square. They share a 2 by 2 corner. Recall is $4/24$, precision is
# $4/36$, and {term}`SCFM` comes to $2 \times 4 / (24 + 36) = 0.13$.
#
# Now stretch the strips that pass through that corner to four times their width. The hulls become
# 12 by 10 and 12 by 12, and share 8 by 8. SCFM is now $2 \times 64 / (120 + 144) = 0.48$. Yet every
# point has kept its place in the left-to-right and the top-to-bottom order, which is more than
# t-SNE promises.

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
states = np.array([(10, 2), (10, 8), (4, 8), (4, 2), (5, 3)], dtype=float)


def stretch(points: np.ndarray) -> np.ndarray:
    return points + 3 * np.clip(points - (4, 2), 0, 2)


maps = {"One map": (words, states), "Another": (stretch(words), stretch(states))}
for name, (x, h) in maps.items():
    print(f"{name}: SCFM {memory_indicators([x], [h]).scfm[5]:.2f}")

# %% tags=["hide-input"]
show(
    windows({name: Window(*pair) for name, pair in maps.items()}, ["overlap"], ticks=True),
    "The same ten points in the same order. Only the map has changed.",
    "Two pairs of rectangles. In the second the shared corner is far larger.",
)

# %% [markdown]
# ## One change at a time
#
# A t-SNE of the whole validation text takes minutes, so we first explore on a sample. The
# *baseline* is the book's recipe on the first 100 sequences. Each variant changes one thing, and
# draws a new map.
#
# | Variant | What changes |
# |---|---|
# | seed 1, seed 2 | t-SNE's own random seed; the network is the same |
# | perplexity 5, 100 | t-SNE's own setting: about how many neighbours it keeps; 30 by default |
# | 30, 300 sequences | the size of the sample |
# | every token | t-SNE sees a word's vector once for each time it occurs, not once in all |
# | scikit-learn, PCA | another t-SNE program; a flat shadow, by {term}`PCA` |
# | T = 70 | the same text in sequences twice as long |
# | state reset | each sequence starts from a zero state |
# | cell state | the LSTM's {term}`cell state` $c$ in place of its $h$ |
#
# Follow one unit's marks down the first panel. If the recipe did not matter, they would stand in a
# straight column.

# %% tags=["hide-input"]
units, name = with_vrnn_at_5(p.corpus, p.cells), label(p.indicator)
found = {unit: study("sensitivity", p.corpus, unit) for unit in units}
source = found[p.cells[0]].source
table = pd.concat({unit: result["chance"] for unit, result in found.items()}, names=["unit"])
curves = table[table.indicator == p.indicator].reset_index("unit")
here = curves[curves.window == p.window]
here = here.assign(**{name: here.value, f"{name} minus chance": here.value - here.chance})
dots = here.melt(["unit", "variant"], [name, f"{name} minus chance"], "quantity", "score")
grid = sns.relplot(
    dots,
    x="score",
    y="variant",
    col="quantity",
    hue="unit",
    style="unit",
    palette=colours(units),
    markers=markers(units),
    s=40,
    alpha=0.85,
    facet_kws={"sharex": False},
)
for axes in grid.axes.flat:
    axes.axvline(0, color="black", linewidth=0.7)
show(
    grid.set_axis_labels("", ""),
    f"{name} at W = {p.window} under each recipe on a sample, and its excess over the wrong text. "
    f"One network of each unit ({seeds_of(units)}).",
    "Two dot plots with a row per recipe and a dot per unit.",
    source,
    name="indicator-by-recipe",
    table=dots,
    height=4.4,
)
values = here.pivot(index="variant", columns="unit", values=name).loc[here.variant.unique(), units]
each = curves.set_index("window").groupby(["variant", "unit"]).value
plateaus = each.apply(plateau).where(each.max() > each.min()).unstack().loc[values.index, units]
tabulate(
    plateaus.astype("Int64"),
    f"The plateau of {name} under each recipe. A constant curve has none, and only the LSTM has a "
    "cell state.",
    source,
    folded="Where each curve levels off",
)

# %% tags=["remove-input"]
moves = (values - values.loc["baseline"]).abs()
say(source=source, baseline=values.iloc[0, 0], largest_move=moves.max(axis=None))
with conclusion():
    reseeded = moves.loc[["seed 1", "seed 2"]].max(axis=None)
    gru, lstm, bends = values["gru"], values["lstm"], plateaus["lstm"]
    assert p.indicator == "scfm" and reseeded < 0.05 and gru.max() - gru.min() > 0.15
    assert lstm["cell state"] < 0.05 and bends["T = 70"] >= bends["baseline"] + 5
    say(
        f"t-SNE's own luck matters little: a new seed moves SCFM by {reseeded:.2f} at most. The",
        f"other choices matter more. One and the same GRU scores from {gru.min():.2f} to",
        f"{gru.max():.2f}. The LSTM's cell state, its store of memory, is not tied to the words",
        f"and scores {lstm['cell state']:.2f}. And when we cut the text into sequences of 70, the",
        f"LSTM's plateau moves from {bends['baseline']:.0f} words to",
        f"{bends['T = 70']:.0f}, because the curve has gone on rising.",
    )

# %% [markdown]
# ## At full size
#
# Two of these choices have no obviously right answer, and both change the words' share of the map.
# t-SNE tends to give more room to more points.
#
# - *Every token.* The word "the" occurs thousands of times, always with the same vector. We show it
#   to t-SNE once, so that one word has one place. Someone who simply stacks all the inputs on all
#   the states shows it thousands of times, and the words are then half of all the points.
# - *The size of the sample.* Twice the text brings twice the states, but far fewer than twice the
#   distinct words. So under our recipe, the longer the text, the smaller the words' share.
#
# The book's verdicts are about the whole validation text, so we repeat three variants at that size.

# %% tags=["hide-input"]
note_unrecorded("recipes")
recipes = full_size_recipes(p.corpus, p.cells)
full = values.loc[["baseline"], p.cells].set_axis(["ours, on the sample"])
if recipes:
    full = pd.concat([full, at_window(recipes, p.indicator, p.window)])
tabulate(
    full.rename_axis("recipe"),
    f"{name} at W = {p.window}. All rows but the first use the whole validation text, and are "
    "recorded for Penn Treebank only.",
    source,
    digits=2,
)

# %% tags=["remove-input"]
with conclusion():
    sample, ours, every = full.iloc[0], full.loc[OURS], full.loc["every token"]
    assert p.indicator == "scfm" and ours["gru"] < sample["gru"] - 0.2
    assert ours["lstm"] > ours["gru"] + 0.3 and abs(every["lstm"] - every["gru"]) < 0.05
    assert (full.idxmin(axis=1) == "vrnn").all()
    assert abs(values[VRNN_AT_5] - values["lstm"])["every token"] < 0.05
    say(
        f"More text takes the GRU from {sample['gru']:.2f} to {ours['gru']:.2f}, which breaks",
        "[our third law](15_known_systems.ipynb#the-laws-of-a-measure): it should only have",
        "narrowed an interval. And **the LSTM's lead over the GRU belongs to the recipe.** Under",
        f"ours it is {ours['lstm']:.2f} against {ours['gru']:.2f}. With every token it is gone, at",
        f"{every['lstm']:.2f} against {every['gru']:.2f}. The paper found the two close together,",
        "so we may differ without an error on either side. The paper's VRNN comes last in every",
        "row. But on the sample, every token puts the VRNN at rate 5 level with the LSTM.",
    )

# %% [markdown]
# ## Which claims survive?
#
# Now put the paper's claims to every recipe, with the numbers and checks of
# [the scorecard](13_scorecard.ipynb). A column of filled dots is a claim that holds however the
# map is drawn.


# %% tags=["hide-input"]
@styled
def recipe_grid(holds: pd.DataFrame) -> Figure:
    """Whether each claim (a column) holds under each recipe (a row). NaN is left blank."""
    table = holds.rename_axis(index="recipe", columns="claim").stack().dropna()
    table = table.astype(bool).reset_index(name="holds")
    faces = {"holds": INK, "holds in part or not at all": PAPER}
    figure, (axes,) = panels(1, 1, 1.1 + 0.24 * len(holds))
    sns.scatterplot(
        x=holds.columns.get_indexer(table.claim),
        y=table.recipe,
        hue=table.holds.map(dict(zip((True, False), faces, strict=True))),
        hue_order=list(faces),
        palette=faces,
        s=34,
        edgecolor=INK,
        linewidth=1,
        ax=axes,
    )
    axes.set_xticks(range(holds.shape[1]), holds.columns, rotation=90 if is_narrow() else 0)
    axes.tick_params(axis="x", labelsize=7 if is_narrow() else "medium")
    axes.set(xlabel="claim", ylabel="")
    legend_above(figure)
    return drawn_from(figure, table)


findings = {claim: each["ptb"] for claim, each in scorecard().items() if each["ptb"].recipes}
holds = pd.DataFrame({claim: finding.recipes for claim, finding in findings.items()})
show(
    recipe_grid(holds),
    "The claims about the indicators under each recipe, on Penn Treebank, taking training seed 0 "
    "at face value. Claim 18 can be tested at full size only, and the cell state is left out.",
    "A grid with a row per recipe and a column per claim. Filled dots mark where a claim holds.",
    RECORDED,
    name="claims-by-recipe",
)

# %% tags=["remove-input"]
with conclusion():
    share = holds.astype(float).mean()
    always, never = share.index[share == 1], share.index[share == 0]
    mixed = share.index.difference([*always, *never])
    turning = [claim for claim, each in findings.items() if len(set(each.full_size_recipes)) > 1]
    assert min(len(always), len(never), len(turning)) > 1
    say(
        f"Claims {listed(always)} hold under every recipe, and {len(never)} others under none.",
        f"The remaining {len(mixed)} come and go. Even the full-size recipes disagree on claims",
        f"{listed(turning)}, which is why the scorecard says that those depend on the recipe.",
    )

# %% [markdown]
# ## Without the projection
#
# Why not do without a map? Areas need the plane, but distances do not, and three of the six
# indicators are about distances or places. Two facts let us take them in all 50 dimensions.
#
# **The centre is just a mean.** The {term}`central idea` of a window is the point on which its hull
# would balance. For a triangle that is the mean of the corners, and so it is for a tetrahedron.
# Each is a {term}`simplex`: a hull in which every further corner adds a new direction. A plane has
# room for three such corners, and 50 dimensions have room for 51. So a window's distinct words
# nearly always form a simplex, and so do its states.
#
# **A hit becomes a distance.** Fifteen words span at most 14 of the 50 directions. Their hull is as
# flat as a sheet of paper in a room, and no state lands exactly on it. But we can ask by how much
# the last state misses the nearest point of the hull.

# %%
corners = {"a": (0, 0), "b": (6, 0), "c": (3, 3)}
triangle, state = np.array(list(corners.values()), dtype=float), np.array([6.0, 2.0])
print(f"from the centre {np.linalg.norm(state - triangle.mean(axis=0)):.2f}")
print(f"from the hull   {hull_distance(state, triangle):.2f}")

# %% tags=["hide-input"]
marked = {"centre": triangle.mean(axis=0), "state": state, "nearest": (5, 1)}
show(
    points(corners, marked, hull=True),
    "A simplex, its centre, a state outside it, and the point of the hull nearest to that state.",
    "A triangle with its centre marked. A state lies to its right, facing a point on the nearest "
    "edge.",
    name="simplex",
)

# %% [markdown]
# The centre is (3, 1). The state is 3 across and 1 up from there, so its {term}`offset` is
# $\sqrt{9 + 1} = 3.16$. The nearest point of the hull is (5, 1), at a distance of $\sqrt 2 = 1.41$.
# Pythagoras works in the same way with 50 coordinates. `exact_indicators` gives three such lengths:
# from the words' centre to the last state (ECIO) and to the states' centre (ICIO), and from the
# last state to the hull. Try another text, such as `net.corpus.test`.

# %%
exact = {}
for unit in units:
    net = network(p.corpus, unit)
    read = collect_states(net.run, net.corpus.valid, sequences=p.live_sequences)
    x, h = read.inputs, read.hidden
    for text, hidden in {"right": h, "wrong": np.roll(h, len(h) // 2, axis=0)}.items():
        exact[unit, text] = exact_indicators(x, hidden, p.window)

# %% tags=["hide-input"]
exact["copy", "right"] = exact_indicators(x, x, p.window)
exact["copy", "wrong"] = exact_indicators(x, np.roll(x, len(x) // 2, axis=0), p.window)
lengths = pd.concat(exact, names=["system", "text"]).droplevel("window").drop(columns="simplices")
right, wrong = (lengths.xs(text, level="text") for text in ("right", "wrong"))
shorter = 1 - right / wrong
entries = right.map("{:.2f}".format) + shorter.map(" ({:z.0%})".format)
tabulate(
    entries.rename(columns={"distance": "to the hull"}),
    f"Exact lengths at W = {p.window}, on {len(x)} sequences ({seeds_of(units)}). In brackets is "
    "how much shorter each is than with the wrong text. Compare units by that share, since each "
    "network has a space and a scale of its own.",
)

# %% tags=["remove-input"]
say(exact_icio=shorter.icio.iloc[0])
with conclusion():
    trained, gain = right.drop("copy"), shorter.icio
    assert trained.distance.min() > 1 and shorter.drop("copy").max(axis=None) < 0.25
    assert min(gain["lstm"], gain["gru"]) > 0.05 and right.icio["copy"] < 1e-6
    say(
        "The last state lies far outside the words' hull, so the hits of",
        "[chapter 10](10_cihr.ipynb) were made by the map. The gated units do bring their states",
        f"nearer to the right text: ICIO is {gain['lstm']:.0%} shorter than chance for the LSTM,",
        f"and {gain['gru']:.0%} for the GRU. But look at the last row. The copy, which remembers",
        "nothing, has a perfect ICIO of 0. Dropping the map removes its choices, and leaves the",
        "fault of chapter 15: nearness to the words is not memory.",
    )

# %% [markdown]
# ## What to take away
#
# - A score belongs to the map as well as to the network. One sensible change of recipe takes away
#   the LSTM's whole lead over the GRU, so quote a score with the recipe that made it.
# - A few of the paper's claims hold under every recipe that we tried. They may still depend on
#   the training, and they are about hulls, not yet about memory.
# - The offsets can be had exactly, with no map. They still measure nearness to the words, and a
#   copy still wins.
#
# [The next chapter](17_same_network.ipynb) finds one more choice, hidden in the network itself.

# %% [markdown]
# ## Exercises
#
# ```{exercise} Which changes are harmless?
# :label: ex-sensitivity-1
# Apply one linear map, such as a shear, to both sets of toy points. Which of the six indicators
# stay the same?
# ```

# %% [markdown]
# ```{solution-start} ex-sensitivity-1
# :class: dropdown
# ```

# %%
shear = np.array([[2, 1], [0, 0.5]])
before = memory_indicators([words], [states]).loc[4]
after = memory_indicators([words @ shear], [states @ shear]).loc[4]
print([name for name in before.index[:6] if np.isclose(before[name], after[name])])

# %% [markdown]
# A linear map that can be undone multiplies all areas by one factor, which cancels in a ratio, and
# it keeps inside points inside. So the three coverage indicators and CIHR are safe. It stretches
# some directions more than others, so the two offsets are not. t-SNE is not linear, and spares none
# of the six.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A hit in full dimension
# :label: ex-sensitivity-2
# Build a state that does hit the hull of the first sequence, in all 50 dimensions. Then nudge each
# of its coordinates at random by about 0.01. Is it still a hit?
# ```

# %% [markdown]
# ```{solution-start} ex-sensitivity-2
# :class: dropdown
# ```

# %%
inside = x[0].mean(axis=0, dtype=float)
nudged = inside + np.random.default_rng(0).normal(0, 0.01, len(inside))
print([round(hull_distance(point, x[0]), 4) for point in (inside, nudged)])

# %% [markdown]
# The mean of the words lies in their hull, so its distance is 0. The nudge has a part along each of
# the 50 directions, and the hull of 35 words spans at most 34 of them. Whatever falls along the
# others leads straight off the hull. That is why a hit is a useful idea only in few dimensions.

# %% [markdown]
# ```{solution-end}
# ```
