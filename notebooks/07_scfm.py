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
# # SCFM: recall and precision together
#
# We now have two marks for a network, and they pull against each other. {term}`Recall <recall>` is
# the overlap of the two hulls as a share of the *words'* hull, and a huge hull of states wins it.
# {term}`Precision <precision>` is the same overlap as a share of the *states'* hull, and a tiny
# hull wins that. To rank networks we want **one number that is high only when both are.** The
# paper's is the Semantic Coverage F-Measure, or {term}`SCFM`.
#
# This is section 4.4 of the paper. Read chapters [5](05_scrr.ipynb) and [6](06_scpr.ipynb) first.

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
    show_wrong_text,
    use_book_style,
    widgets,
)
from memrnn_lib.book.figures import (
    GREY,
    INK,
    NARROW,
    OVERLAP,
    PAPER,
    STATES,
    WORDS,
    legend_above,
    panels,
    windows,
)
from memrnn_lib.geometry import Window

p = checked(
    corpus=corpus, cell=cell, window=window, sequences=sequences, seed=seed, model_seed=model_seed
)
use_book_style()

# %% [markdown]
# ## Three networks, by eye
#
# Three imaginary networks read our five words, whose {term}`hull <convex hull>` is a rectangle of
# area 24. The first makes a copy of it half as wide and half as high. The second makes a copy of
# the right size, one unit too far to the right. The third makes a copy twice as wide and high.

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
centre = np.array([3, 2])
trio = {
    "Too small": centre + 0.5 * (words - centre),
    "Nearly right": words + np.array([1, 0]),
    "Too large": centre + 2 * (words - centre),
}

# %% tags=["hide-input"]
pictures = {name: Window(words, states) for name, states in trio.items()}
show(
    windows(pictures, ["overlap"], ticks=True),
    "Three sets of states for the same words.",
    "Three panels in which the states' rectangle is much smaller than the words', the same size "
    "but shifted, and much larger.",
    name="three-networks",
)

# %% [markdown]
# Count the squares, and the marks are these.
#
# | States | Recall | Precision |
# |---|---|---|
# | too small | 6/24 = 0.25 | 6/6 = 1 |
# | nearly right | 20/24 ≈ 0.83 | 20/24 ≈ 0.83 |
# | too large | 24/24 = 1 | 24/96 = 0.25 |
#
# Why not simply average the two columns? Because that is too kind to a cheat. Make the large hull
# larger and larger, until it covers the whole map. Its recall stays at 1 while its precision sinks
# towards 0, so the average never falls below 0.5. That is half marks for ignoring the text.
#
# ## Equation 13: the harmonic mean
#
# The cure is a different kind of average, the {term}`harmonic mean`: twice the product, divided by
# the sum. For the small states it is
#
# $$
# \frac{2 \times 0.25 \times 1}{0.25 + 1} = \frac{0.5}{1.25} = 0.4.
# $$
#
# The large states get 0.4 as well, and the nearly right ones keep their 0.83, since any mean of two
# equal numbers is that number. The harmonic mean stays close to the *smaller* of the two. A cheat
# with recall 1 and precision 0.01 gets 0.02/1.01, or about 0.02.
#
# You may know it from travel. Drive to a town at 100 km/h and back at 25, and your average speed is
# 40 and not 62.5, because most of your time is spent on the slow half. No speed on the way out can
# make up for a crawl home.
#
# SCFM is the harmonic mean of the last two chapters' indicators, mean recall ({term}`SCRR`) and
# mean precision ({term}`SCPR`), at the same window length $W$:
#
# $$
# \begin{aligned}
# &\text{SCFM}(W) = \cr
# &\quad \frac{2\, \text{SCRR}(W)\, \text{SCPR}(W)}{\text{SCRR}(W) + \text{SCPR}(W)}.
# \end{aligned} \tag{13}
# $$
#
# It runs from 0 to 1, and higher is meant to be better. We take it to be 0 when both are 0.
#
# ## What it divides by what
#
# For a single window, the formula has a plain meaning. Write each of the two marks as a fraction of
# areas, and most of it cancels. What is left is
#
# $$
# \frac{2 \times \text{overlap}}{\text{words' hull} + \text{states' hull}}.
# $$
#
# The overlap is counted twice because it belongs to both hulls. So the score says: lay the two
# hulls out side by side, and see what share of all that area is pink.

# %% tags=["hide-input"]
figure, (axes,) = panels(1, 1, 0.7 + 0.95 * len(pictures), width=NARROW)
bars = []
for row, (title, each) in enumerate(pictures.items()):
    shared = each.overlap.area
    text, memory = meaning(each.inputs).area, meaning(each.hidden).area
    axes.text(0, 3.6 * row - 0.7, f"{title}: {2 * shared:g} / {text + memory:g}")
    for line, left, area, colour, part in (
        (0, 0, shared, OVERLAP, "overlap"),
        (0, shared, shared, OVERLAP, "overlap"),
        (1, 0, text, WORDS, "words"),
        (1, text, memory, STATES, "states"),
    ):
        look = {"facecolor": colour + "55", "edgecolor": colour, "label": part}
        bar = axes.barh(3.6 * row + line, area, 0.85, left, **look)
        axes.bar_label(bar, [f"{area:g}"], label_type="center", fontsize=8.5)
        bars.append((title, "denominator" if line else "numerator", part, area))
axes.set(yticks=[], xlabel="area", ylim=(3.6 * len(pictures) - 1.8, -1.7))
axes.spines.left.set_visible(False)
axes.grid(False)
legend_above(figure)
show(
    figure,
    "For one window, SCFM is the overlap, taken twice, as a share of both hulls together.",
    "Three pairs of bars. The upper bar of each is two pink overlaps, and the lower is the words' "
    "area followed by the states'. They give 12 over 30, 40 over 48 and 48 over 120.",
    name="numerators-and-denominators",
    table=pd.DataFrame(bars, columns=["window", "bar", "part", "area"]),
)

# %% [markdown]
# The small states get (6 + 6)/(24 + 6) = 0.4, as before. The large states have the longest upper
# bar of the three, and it does them no good, because their lower bar is longer still. The two bars
# can be equal only if the hulls are the same.
#
# See how near to 1 you can bring the small states.

# %% tags=["remove-input"]
widgets.indicator("scfm", words, trio["Too small"])

# %% [markdown]
# ## In code
#
# Equation 13 is one line.


# %%
def scfm(recall: float, precision: float) -> float:
    return 2 * recall * precision / (recall + precision) if recall + precision else 0


for name, states in trio.items():
    row = memory_indicators([words], [states]).loc[5]
    assert np.isclose(scfm(row.scrr, row.scpr), row.scfm)
    print(f"{name}: {scfm(row.scrr, row.scpr):.2f}")

# %% [markdown]
# ## On a trained network

# %%
net = network(p.corpus, p.cell, p.model_seed)
plane = net.plane(p.sequences, p.seed)
curves = memory_indicators(plane.inputs, plane.hidden)

# %% [markdown]
# A network has one recall and one precision for each window length. We can plot that pair as a
# point, and watch it move as the window grows.

# %% tags=["hide-input"]
figure, (axes,) = panels(1, 1, 3.8, width=NARROW)
for level in (0.2, 0.4, 0.6, 0.8):
    recall = np.geomspace(level / (2 - level), 1, 60)
    precision = level * recall / (2 * recall - level)  # equation 13, solved for it
    assert np.isclose(scfm(recall[30], precision[30]), level)
    axes.plot(recall, precision, color=GREY, linewidth=0.7)
    axes.text(1.02, precision[-1], f"{level:g}", color=GREY, va="center")
axes.text(1.02, 0.78, "SCFM", color=GREY, va="center")
trail = curves[["scrr", "scpr"]].rename_axis("window")
axes.plot(trail.scrr, trail.scpr, color=OVERLAP)
dots = {"color": OVERLAP, "s": 14, "linewidth": 0, "zorder": 3, "clip_on": False}
sns.scatterplot(trail, x="scrr", y="scpr", ax=axes, **dots)
axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
axes.set(xlabel="recall, SCRR", ylabel="precision, SCPR")
axes.grid(False)
gap = {"facecolor": PAPER, "edgecolor": "none", "pad": 1}  # the contours break at a label
for w in trail.index.intersection([3, 5, 10, trail.index[-1]]):
    leader = {"arrowstyle": "-", "color": INK, "linewidth": 0.6}
    look = {"textcoords": "offset points", "ha": "center", "bbox": gap, "arrowprops": leader}
    axes.annotate(f"W = {w}", trail.loc[w], (-16, 18), color=INK, **look)
show(
    figure,
    "Recall and precision at every window length. Along each grey line, SCFM is constant.",
    "A trail of points starts at zero recall and zero precision, and moves among curved lines of "
    "equal SCFM as the window grows.",
    plane.source,
    name="recall-and-precision",
    table=curves[["scrr", "scpr", "scfm"]].reset_index(),
    of=net,
)

# %% [markdown]
# Read it as a walker's map, with the summit at the top right and the grey lines as contours. Along
# the bottom or the left edge you gain no height, however far you go. Our network starts at the
# origin, and its height along the trail is SCFM.
#
# To draw that height beside recall and precision, we `melt` their three columns into one. A new
# column says which indicator each row came from, and seaborn draws a line for each.

# %%
columns = curves[["scfm", "scrr", "scpr"]].reset_index()
three = columns.melt("window", var_name="indicator", value_name="score")
three[three.window == p.window]

# %%
by = {"hue": "indicator", "style": "indicator", "size": "indicator"}
look = {"palette": [OVERLAP, WORDS, STATES], "sizes": [2.4, 1.4, 1.4]}
axes = sns.lineplot(three, x="window", y="score", estimator=None, **by, **look)
axes.plot(p.window, curves.scfm[p.window], "o", color=OVERLAP, markersize=7)
axes.set(xlabel="window length W", ylim=(-0.02, 1.02))
show(
    axes,
    f"SCFM, recall and precision over {len(plane.inputs):,} sequences.",
    f"SCFM against window length. At {p.window} it is {curves.scfm[p.window]:.2f}.",
    plane.source,
    name="scfm-by-window",
    table=three,
    of=net,
)

# %% tags=["remove-input"]
say(
    f"At the dot, W = {p.window}, SCFM is **{curves.scfm[p.window]:.2f}** for {net.about}.",
    source=plane.source,
    value=curves.scfm[p.window],
)
gaps = {name: (curves.scfm - curves[name]).abs().mean() for name in ("scrr", "scpr")}
with conclusion():
    assert gaps["scpr"] < gaps["scrr"] and curves.scpr.mean() < curves.scrr.mean()
    say(
        "It keeps nearer to precision than to recall, as the paper observes. A harmonic mean must,",
        "when precision is the smaller.",
    )

# %% [markdown]
# Since neither a huge hull nor a tiny one can fool it, SCFM is the indicator that later chapters
# quote most. Still, it measures only how well two outlines match. Does that mean remembering? The
# first exercise asks.

# %% [markdown]
# ## A sentence of your own
#
# One number hides how much the windows differ. Here are the worst and the best of one sentence.

# %%
sentence = (
    "the old bank by the river closed last year "  # put your own words here
    "and nobody in town knew where the money was"
)
texts, text_words, text_states = sentence_windows(net, sentence, 7)
scores = [
    memory_indicators([inputs], [hidden], 7).scfm.item()
    for inputs, hidden in zip(text_words, text_states, strict=True)
]
for place in np.argmin(scores), np.argmax(scores):
    print(f"{scores[place]:.2f}  {texts[place]}")

# %% [markdown]
# ## What to take away
#
# - SCFM is the harmonic mean of recall and precision, so it is high only when both are.
# - For one window it is twice the overlap, divided by the two hulls' areas together.
# - It reaches 1 only when the states' hull coincides with the words' hull in every window.
#
# ## Guess first: the wrong text
#
# Give each sequence's words the states from some *other* sequence, to find the
# {term}`chance level`. SCFM sees through hulls that are too large or too small. **Will it see
# through hulls that belong to another text?** Write down a number. In a class, leave the answer
# shut until you are asked.

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
found = show_wrong_text(net, "scfm", p.window, p.sequences, p.seed)
row = found.loc[("scfm", p.window)]
with conclusion():
    assert row.chance > 0.75 * row.value and row.low > 0
    say(
        f"Hardly. The wrong text scores **{row.chance:.2f}**, which is",
        f"{row.chance / row.value:.0%} of the right text's {row.value:.2f}.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} A perfect score
# :label: ex-scfm-1
# Invent a unit that gets an SCFM of 1 at every length from 3. How much does it remember?
# ```

# %% [markdown]
# ```{solution-start} ex-scfm-1
# :class: dropdown
# ```

# %%
copied = words.copy()
print(memory_indicators([words], [copied]).scfm.loc[3:].tolist())

# %% [markdown]
# Let the unit copy its input, $h_j = x_j$. Then every window's states are its words, the hulls
# coincide, and the score is perfect. Yet this unit remembers nothing: each state is thrown away as
# the next word arrives. The *collection* of states holds the text only because we kept them all.
# [Chapter 15](15_known_systems.ipynb) follows this up.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Average first, or last?
# :label: ex-scfm-2
# Equation 13 combines two means. Take one window with the small states and one with the large. Is
# their SCFM the mean of the two windows' own scores?
# ```

# %% [markdown]
# ```{solution-start} ex-scfm-2
# :class: dropdown
# ```

# %%
small, _, large = trio.values()
each = [memory_indicators([words], [states]).scfm[5] for states in (small, large)]
together = memory_indicators([words, words], [small, large]).scfm[5]
print(f"mean of the two: {np.mean(each):.3f}")
print(f"equation 13:     {together:.3f}")

# %% [markdown]
# No. Each window alone scores 0.4. Together they have a mean recall of (0.25 + 1)/2 = 0.625 and a
# mean precision of (1 + 0.25)/2 = 0.625, so equation 13 gives 0.625. One window supplies the
# precision and the other the recall, and the pair scores better than either. A good SCFM need not
# mean that any one window fits well.

# %% [markdown]
# ```{solution-end}
# ```
