# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights, moved-words]
# ---

# %% [markdown]
# # The same network, another score
#
# Take two networks that go through the same states on every text, and give every next word the same
# probability. Whatever one remembers, the other remembers too. That was the fourth law of
# [chapter 15](15_known_systems.ipynb#the-laws-of-a-measure). So **do the indicators give them the
# same score?**
#
# We can make such a pair from any trained network, with two lines of arithmetic. The answer also
# explains much of the ranking in [chapter 11](11_units_compared.ipynb). Read that first, with
# [chapter 3](03_tied_model.ipynb).

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare
window = 15  # the window length W to look at closely, from 1 to 35
seed = 0  # seeds the small network

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns
import torch
from scipy.special import softmax

from memrnn_lib import collect_states, memory_indicators, project
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    colours,
    conclusion,
    markers,
    network,
    note_unrecorded,
    say,
    seeds_of,
    show,
    study,
    tabulate,
    use_book_style,
    widgets,
    with_vrnn_at_5,
)
from memrnn_lib.book.experiments import AS_TRAINED, CENTRED, FAR_OFF
from memrnn_lib.book.figures import clouds
from memrnn_lib.book.findings import VRNN_AT_5, at_window, placements
from memrnn_lib.geometry import INDICATORS
from memrnn_lib.training import centring_shift, move_words

p = checked(corpus=corpus, cells=cells, window=window, seed=seed)
use_book_style()

# %% [markdown]
# ## Three words, moved
#
# A {term}`tied model` uses its word vectors twice: on the way in, and on the way out. Let there be
# three words in the plane: *cat* at $(1, 0)$, *dog* at $(0, 1)$ and *sat* at $(-1, -1)$. Now add
# $c = (2, 2)$ to all of them, which gives $(3, 2)$, $(2, 3)$ and $(1, 1)$.
#
# **On the way in,** a unit multiplies the word by its weights and adds a {term}`bias`. Say that the
# weights halve the word, and the bias is 0. Then *cat* used to arrive as $(0.5, 0)$, and now
# arrives as $(1.5, 1)$. That is too much by $(1, 1)$, and every other word is too much by the same
# amount. So change the bias to $(-1, -1)$, and every word arrives just as it did before.
#
# **On the way out,** each word is scored by its dot product with the state. For the state
# $h = (0.5, 0)$, the scores of *cat*, *dog* and *sat* were $0.5$, $0$ and $-0.5$. Now they are
# $1.5$, $1$ and $0.5$. All have risen by 1, and the {term}`softmax`, which turns scores into
# probabilities, sees only their differences. The probabilities are 0.51, 0.31 and 0.19 both times.
#
# ## The proof
#
# The same two steps work for any vector $c$. The VRNN, the LSTM and the GRU all meet the word
# vector $x$ only in sums of the form $Ax + b$, one for each {term}`gate` and one for the
# proposal, where $A$ is a matrix of weights and $b$ a bias. Replace $x$ by $x + c$, and $b$ by
# $b - Ac$:
#
# $$
# A(x + c) + (b - Ac) = Ax + b.
# $$
#
# The first word therefore gives the same state as before. The second then starts from the same
# state and receives the same sums, and so on through the text. Next, let $e_w$ be the vector of
# word $w$, and $b_w$ its output bias. Its score $s_w = h \cdot e_w + b_w$ becomes
# $s_w + h \cdot c$, and its probability becomes
#
# $$
# \frac{\exp(s_w + h \cdot c)}{\sum_v \exp(s_v + h \cdot c)} = \frac{\exp s_w}{\sum_v \exp s_v},
# $$
#
# because $\exp(h \cdot c)$ is a factor of every term, above and below. No state and no prediction
# has changed. But the words now lie somewhere else, and all six indicators compare where the words
# lie with where the states lie. Try it on a network of width 2, which needs no projection.

# %% tags=["remove-input"]
widgets.shift()

# %% [markdown]
# ## The proof, tested
#
# Here is a whole VRNN in a few lines, with random weights, reading a random text before and after
# the move. As a control we also move the words and forget the bias, which must change the states.

# %%
random = np.random.default_rng(p.seed)
words, A, U = random.normal(size=(3, 4, 4)) / 2  # four words, and the weights
b, c = random.normal(size=(2, 4))
text = random.integers(4, size=20)


def read(words: np.ndarray, b: np.ndarray) -> np.ndarray:
    h, steps = np.zeros(4), []
    for word in text:
        h = np.tanh(A @ words[word] + b + U @ h)
        steps.append([h, softmax(words @ h)])
    return np.array(steps)


matched = np.abs(read(words + c, b - A @ c) - read(words, b)).max()
forgotten = np.abs(read(words + c, b) - read(words, b)).max()
print(f"largest change {matched:.6f}; with the bias forgotten, {forgotten:.6f}")
assert matched < 1e-6 < forgotten

# %% [markdown]
# ## On a trained network
#
# The library's `move_words` makes the same two changes to a trained network. We try two moves.
# *Centred* puts the mean of the words on the mean of the states. *Far off* adds 1 to every
# coordinate of every word. Add a move of your own: any list of 50 numbers will do.

# %%
net = network(p.corpus, p.cells[-1])
trained = collect_states(net.run, net.corpus.valid, sequences=40)
ones = np.ones(trained.inputs.shape[-1])
moves = {AS_TRAINED: 0 * ones, CENTRED: centring_shift(trained), FAR_OFF: ones}

versions, states, probabilities = {}, {}, {}
for place, shift in moves.items():
    versions[place] = move_words(net.run, shift)
    states[place] = collect_states(versions[place], net.corpus.valid, sequences=40)
    scores = versions[place].model.logits(torch.from_numpy(states[place].hidden[:5]))
    probabilities[place] = scores.detach().softmax(-1).numpy()

# %% [markdown]
# Have we changed anything but the words? We compare each version with the network as trained, and
# then score it. For the map we use {term}`PCA`, a flat shadow of the 50 dimensions, because it
# shows a shift as a shift.

# %%
shadows, changes = {}, {}
for place, found in states.items():
    shadows[place] = shadow = project(found.inputs, found.hidden, method="pca")
    changes[place] = {
        "word vector": np.abs(found.inputs - trained.inputs).max(),
        "state": np.abs(found.hidden - trained.hidden).max(),
        "probability": np.abs(probabilities[place] - probabilities[AS_TRAINED]).max(),
        "SCFM": memory_indicators(shadow.inputs, shadow.hidden, p.window).scfm.item(),
    }
changes = pd.DataFrame(changes).T.rename_axis("words")

# %% tags=["hide-input"]
entries = changes.drop(columns="SCFM").add_prefix("change in a ")
tabulate(
    entries.assign(SCFM=changes.SCFM.map("{:.2f}".format)),
    f"One {net.name} with its words moved. A change is the largest in any one number. SCFM is "
    f"taken at W = {p.window}, on the shadow.",
    digits=5,
)
show(
    clouds(shadows),
    "The same versions, in their shadows. The states are the same in each, but each shadow is "
    "cast from its own angle.",
    "Scatter plots of words and states. Only in the second do the two clouds share a centre.",
    name="three-versions",
    of=net,
)

# %% tags=["remove-input"]
worst = changes[["state", "probability"]].max(axis=None)
say(largest_change=worst)
with conclusion():
    assert worst < 1e-3 and np.ptp(changes.SCFM) > 0.1
    say(
        "The states and the probabilities differ only by the computer's rounding. The score has",
        "changed all the same, and the picture shows why. Hulls that lie apart cannot overlap,",
        "however much the states remember.",
    )

# %% [markdown]
# The book's own t-SNE does no better. Here are the same moves for each unit, with a new map for
# each version. The marks on one line are one and the same predictor, so a measure of memory would
# make every line level.

# %% tags=["hide-input"]
units = with_vrnn_at_5(p.corpus, p.cells)
studies = {unit: study("moved-words", p.corpus, unit) for unit in units}
source = ", ".join(dict.fromkeys(found.source for found in studies.values()))
scored = pd.concat({unit: found["chance"] for unit, found in studies.items()}, names=["unit"])
scored = scored[(scored.indicator == "scfm") & (scored.window == p.window)].reset_index("unit")
scored = scored.rename(
    columns={"value": "SCFM", "excess": "SCFM minus chance", "placement": "words"}
)
grid = sns.relplot(
    scored.melt(["unit", "window", "words"], ["SCFM", "SCFM minus chance"], "quantity", "score"),
    kind="line",
    x="words",
    y="score",
    col="quantity",
    hue="unit",
    style="unit",
    palette=colours(units),
    markers=markers(units),
    markersize=7,
    dashes=False,
    estimator=None,
    facet_kws={"sharey": False},
)
show(
    grid,
    f"SCFM at W = {p.window} for three versions of each network, on 100 sequences at most "
    f"({seeds_of(units)}).",
    "Two panels with a line for each unit, across the three places of its words.",
    source,
    name="scfm-of-the-versions",
)
scfm = scored.pivot(index="words", columns="unit", values="SCFM")

# %% tags=["remove-input"]
last = scfm[p.cells[-1]]
say(source=source, as_trained=last[AS_TRAINED], centred=last[CENTRED])
with conclusion():
    assert scfm.loc[FAR_OFF].max() < 0.005 and scfm["lstm"][AS_TRAINED] > 0.5
    say(
        "**Without a change to any prediction, the LSTM's score falls from",
        f"{scfm['lstm'][AS_TRAINED]:.2f} to 0**. The others fall to 0 too. Subtracting the",
        "chance level is no cure: hulls that no longer meet have no excess either.",
    )

# %% [markdown]
# ## How much of the ranking survives?
#
# Training does not choose among these versions. They all have the same loss, so nothing pushes the
# words towards the states, or away from them. Where the words end up is a by-product of the
# starting weights and of the path that training took, and it can differ from unit to unit.
#
# A fair comparison should take that freedom away. Centring does so, because all the versions of a
# network have the same centred version. So let us centre every unit, and rank them again.

# %% tags=["hide-input"]
note_unrecorded("recipes")
whole = placements(p.corpus, units, full_size=True)
chosen = whole or placements(p.corpus, units)
tables = {place: chosen[place] for place in (AS_TRAINED, CENTRED)}
ranking = pd.concat({name: at_window(tables, name, p.window) for name in INDICATORS})
tabulate(
    ranking.rename_axis(["indicator", "words"]),
    f"The six indicators at W = {p.window}, on {'the whole text' if whole else 'the sample'} "
    f"({seeds_of(units)}). For ECIOR and ICIOR lower is better.",
    RECORDED if whole else source,
    digits=2,
)

# %% tags=["remove-input"]
with conclusion():
    before, after = ranking.loc["scfm", AS_TRAINED], ranking.loc["scfm", CENTRED]
    leads = [row["lstm"] - row["vrnn"] for row in (before, after)]
    assert before["lstm"] > before["gru"] > before["vrnn"]
    assert after["lstm"] > after["vrnn"] > after["gru"] and leads[1] < leads[0] / 2
    assert abs(after[VRNN_AT_5] - before[VRNN_AT_5]) < 0.02
    assert whole and scfm["vrnn"][CENTRED] < scfm["gru"][CENTRED]
    say(
        f"Centring lifts the VRNN's SCFM from {before['vrnn']:.2f} to {after['vrnn']:.2f}, past",
        f"the GRU's {after['gru']:.2f}. (On the figure's small sample it stays behind the GRU.)",
        f"The LSTM stays first, but its lead over the VRNN shrinks from {leads[0]:.2f} to",
        f"{leads[1]:.2f}. **Most of that gap came from where the words happened to lie.**",
    )
    say(
        "Centring does not make the score a measure of memory. The VRNN at a learning rate of",
        "5 is [much the better network](11_units_compared.ipynb#one-learning-rate-for-three-units)",
        f"of the two VRNNs, yet it stays at {after[VRNN_AT_5]:.2f}. All this rests on one network",
        "of each kind, which is enough to show that the score can be moved, but not to rank units.",
    )

# %% [markdown]
# ## In fairness to the authors
#
# The authors saw that words and states must share a space before they can be compared, and chose
# the tied model for that reason. It does give the two a common set of *directions*. What it does
# not give them is a common *origin*, and that is easy to miss.
#
# Nothing here suggests that their figures are wrong for the networks that they trained. Nor does it
# show that the VRNN remembers as well as the gated units. It shows that these scores cannot be the
# evidence. Centring is our own change to the method, so it decides no verdict on
# [the scorecard](13_scorecard.ipynb).
#
# ## What to take away
#
# - Adding one vector to every word, with the input bias changed to match, alters no state and no
#   prediction of a tied model.
# - That move can take any unit's coverage to 0, or lift the VRNN above the GRU. So the scores are
#   not a property of what a network computes.
# - Before you trust a measure, list the changes that leave a network's behaviour alone, and check
#   that they leave the measure alone too.
#
# Directions do survive the move. [The next chapter](18_word_preference.ipynb) builds on them.

# %% [markdown]
# ## Exercises
#
# ```{exercise} Stretch instead of slide
# :label: ex-same-network-1
# Double the three words of the first example, and halve the input weights to match. Is that the
# same network too?
# ```

# %% [markdown]
# ```{solution-start} ex-same-network-1
# :class: dropdown
# ```

# %%
three, h = np.array([(1, 0), (0, 1), (-1, -1)]), np.array([0.5, 0])
tried = {"as they were": three, "moved": three + 2, "doubled": 2 * three}
for name, vectors in tried.items():
    print(f"{name:>12}: {softmax(vectors @ h).round(2)}")

# %% [markdown]
# No. The states stay the same, but the scores double, and so do the differences between them. The
# network becomes surer of its favourite word. Tying does fix the *size* of the words' cloud; it is
# only its position that is free.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} One way to centre
# :label: ex-same-network-2
# We claimed that all the versions of a network have the same centred version. Show why, and check
# it by centring the far-off one.
# ```

# %% [markdown]
# ```{solution-start} ex-same-network-2
# :class: dropdown
# ```

# %%
recentred = move_words(versions[FAR_OFF], centring_shift(states[FAR_OFF]))
difference = recentred.embeddings - versions[CENTRED].embeddings
print(f"largest difference {np.abs(difference).max():.6f}")

# %% [markdown]
# Centring turns a word $x$ into $x - \bar{x} + \bar{h}$, where the bars are the means of the words
# and of the states. After a move, both $x$ and $\bar{x}$ are larger by $c$, which cancels, and
# $\bar{h}$ is the same. Only rounding is left.

# %% [markdown]
# ```{solution-end}
# ```
