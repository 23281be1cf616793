# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [direct, weights]
# ---

# %% [markdown]
# # Can the idea be repaired?
#
# The paper's idea is a good one. In a {term}`tied model`, states and words share one space, so a
# state that remembers a word might lie towards it. What went wrong was the test of that idea. It
# had no control, it counted the present word as a memory, and it depended on where the words happen
# to lie. **If we mend those three faults, do we have a measure of memory?**
#
# We build the repair, {term}`word preference`, and then look for its limits. Read chapters
# [14](14_chance.ipynb), [15](15_known_systems.ipynb) and [17](17_same_network.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare
window = 15  # the window length W to look at closely, from 1 to 35
seed = 0  # seeds the choice of twins, and the move of the words
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns
import torch

from memrnn_lib import MemoryProfile, TrainingConfig, collect_states, over_seeds, word_preference
from memrnn_lib.book.chapter import (
    RECORDED,
    bands,
    checked,
    colours,
    conclusion,
    label,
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
from memrnn_lib.book.experiments import find_study, recorded
from memrnn_lib.book.figures import seed_intervals, words_of
from memrnn_lib.book.findings import TONES, vrnn_at_rate_5
from memrnn_lib.training import move_words

use_book_style()
p = checked(corpus=corpus, cells=cells, window=window, seed=seed, model_seed=model_seed)

# %% [markdown]
# ## Give each place a twin
#
# A network reads "the cat sat" at one place in a text, and "the dog sat" at another. Call the two
# places *twins*, because their present word is the same. If the network has no memory, its two
# states after "sat" are the same point. If they differ at all, the past has made them differ.
#
# So draw an arrow from "dog" to "cat", and another from the state after "dog sat" to the state
# after "cat sat". If each state leans towards its own animal, the two arrows point the same way.
# Their dot product tells us: it is positive if they are less than a right angle apart.

# %% tags=["remove-input"]
widgets.preference()

# %% [markdown]
# One pair may agree by luck, so each pair only casts a vote: +1 if its dot product is positive, −1
# if it is negative, and 0 if it is 0. Here are five pairs, of which the first is that of the
# picture.
#
# | The words' arrow | The states' arrow | Dot product | Vote |
# |---|---|--:|--:|
# | (3, 0) | (2, 1) | 6 | +1 |
# | (0, 2) | (−1, 1) | 2 | +1 |
# | (−2, 1) | (−1, −1) | 1 | +1 |
# | (1, 1) | (−2, 0) | −2 | −1 |
# | (2, −2) | (1, 0) | 2 | +1 |
#
# The word preference is the mean vote, $(4 - 1)/5 = 0.6$. We looked one word back, but any
# {term}`lag` $k$ will do. With $a$ and $b$ for the twins, $h$ for a state and $x$ for a word
# vector,
#
# $$
# \begin{aligned}
# & \text{preference}(k) = \text{mean of} \cr
# & \quad \operatorname{sign}\big((h_a - h_b) \cdot (x_{a-k} - x_{b-k})\big).
# \end{aligned}
# $$
#
# Each of the three faults is gone by construction. The twin is the control: a state that says
# nothing of its own past votes either way equally often. The present word is the same for both, so
# it cannot earn a vote. And only arrows are used, which stay the same when all the words are moved.
# There is no hull and no projection, and nothing is fitted.
#
# ## On a trained network
#
# To find twins, sort the places of a text by their word, and pair off the neighbours.

# %%
net = network(p.corpus, p.cells[0], p.model_seed)
read = collect_states(net.run, net.corpus.valid[:21_000])
x, h, ids = np.vstack(read.inputs), np.vstack(read.hidden), read.tokens.ravel()

places = np.random.default_rng(p.seed).permutation(np.arange(1, len(ids)))
places = places[np.argsort(ids[places], kind="stable")]
a, b = places[0:-1:2], places[1::2]
a, b = a[ids[a] == ids[b]], b[ids[a] == ids[b]]
votes = np.sign(np.sum((h[a] - h[b]) * (x[a - 1] - x[b - 1]), axis=1))

lag_1 = word_preference(x[None], h[None], ids[None], 1, seed=p.seed).loc[1]
print(f"by hand {votes.mean():.2f}, from {len(votes):,} pairs")
print(f"library {lag_1.preference:.2f}, from other twins")

# %% [markdown]
# Now for every lag, on more text. Each network reads twice: once the real text, and once the same
# words shuffled.

# %% tags=["hide-input"]
units = with_vrnn_at_5(p.corpus, p.cells, p.model_seed)
found = {unit: study("direct", p.corpus, unit, p.model_seed) for unit in units}
source = found[p.cells[0]].source
orders = {"Real text": "preference", "Shuffled words": "preference_shuffled"}
curves = {
    (order, unit): MemoryProfile.from_tables(results.tables).curve(table)
    for order, table in orders.items()
    for unit, results in found.items()
}
curves = pd.concat(curves, names=["order", "unit"]).reset_index()
grid = sns.relplot(
    curves[["order", "unit", "lag", "preference", "low", "high"]],
    kind="line",
    x="lag",
    y="preference",
    col="order",
    hue="unit",
    style="unit",
    palette=colours(units),
    estimator=None,
)
for order, axes in grid.axes_dict.items():
    bands(axes, curves[curves.order == order], "lag", "unit", colours(units))
    axes.axhline(0, color="black", linewidth=1, label="no memory")
show(
    grid.set_axis_labels("lag, in words", "word preference"),
    f"Word preference by lag, for one network of each unit ({seeds_of(units, p.model_seed)}). "
    "Bands are 95% intervals for the luck of the text.",
    "Two panels of word preference against lag, for real text and for shuffled words.",
    source,
    name="preference-by-lag",
    height=3.4,
)
real, shuffled = (curves[curves.order == order].set_index(["unit", "lag"]) for order in orders)

# %% tags=["remove-input"]
say(source=source, preference=shuffled.preference[p.cells[0], 1])
with conclusion():
    assert all(shuffled.low[unit, lag] > 0 for unit in ("lstm", "gru") for lag in range(1, 11))
    assert real.low["lstm", 50] > 0.05 and abs(shuffled.preference["lstm", 50]) < 0.02
    say(
        "The gated units do lean towards their earlier words, as the paper thought. On real text",
        f"the LSTM's preference is still {real.preference['lstm', 50]:.2f} at a lag of 50, but it",
        "need not remember that very word. In a report about oil, words and states all lean",
        "towards “oil”, so a state favours *any* word of its own report. Shuffled words have no",
        "topic. There the preference is weaker, lasts for ten words and more, and is gone by 50.",
    )

# %% [markdown]
# ## The tests that the indicators failed
#
# We [fixed the tests](../book/analysis.md#the-new-experiments) before the runs. With the wrong
# text's states, or with no memory, the interval must contain 0 at nine lags in ten or more. A delay
# line's curve must peak at its own delay. And moving the words must change nothing.

# %% tags=["hide-input"]
experiments = ["round-2-seeds", "round-2-mingru", "round-2-lru", "round-2-delta"]
note_unrecorded(*experiments, "round-2-vrnn-rate-5", "round-2-ngram")
systems = find_study("systems", "ptb", TrainingConfig("lstm"))


def is_zero(low: pd.Series, high: pd.Series) -> str:
    share = ((low <= 0) & (high >= 0)).mean()
    return f"{'passes' if share >= 0.9 else 'fails'}: 0 at {share:.0%} of lags"


networks, tests = {}, {}
for order, table in orders.items():
    usual = recorded("main", *experiments, study="direct", table=table)
    networks[order] = pd.concat([usual, vrnn_at_rate_5(table, "direct")])
    tests[order] = results = {}
    for unit, rows in networks[order].groupby("cell", sort=False):
        results["wrong text", label(unit)] = is_zero(rows.chance_low, rows.chance_high)
    limited = recorded("round-2-ngram", study="direct", table=table)
    if len(rows := limited[limited.cell_args == str({"words": 1})]):
        results["no memory", "LSTM of one word"] = is_zero(rows.low, rows.high)
    if not systems:
        continue
    known = systems[table].set_index(["system", "lag"]).sort_index()
    for system in ("noise", "copy", "next-word oracle"):
        results["no memory", system] = is_zero(known.low[system], known.high[system])
    for delay in (2, 5, 10):
        peak = known.preference[f"delay {delay}"].idxmax()
        results["known delay", f"delay {delay}"] = (
            f"{'passes' if peak == delay else 'fails'}: peak at lag {peak}"
        )
tests = pd.DataFrame(tests).rename_axis(["test", "system"])
tabulate(
    tests,
    "The tests on Penn Treebank, over lags 1 to 50 and all recorded seeds. Chapter 23 builds the "
    "minGRU, the LRU and the delta unit.",
    RECORDED,
    tones=TONES,
    folded="Every test",
)

shift = np.random.default_rng(p.seed).normal(size=x.shape[1])
moved = collect_states(move_words(net.run, shift), net.corpus.valid[:21_000])
before, after = (word_preference(s.inputs, s.hidden, s.tokens, 5).preference for s in (read, moved))

# %% tags=["remove-input"]
with conclusion():
    fails = tests.map(lambda result: result.startswith("fails"))
    assert not fails["Shuffled words"].any() and (after - before).abs().max() < 0.002
    assert set(fails.query("`Real text`").index.get_level_values("system")) == {
        "GRU",
        "next-word oracle",
    }
    gru = networks["Real text"].query("cell == 'gru'")
    assert ((gru.chance_low <= 0) & (gru.chance_high >= 0)).mean() > 0.85
    say(
        f"On shuffled words it passes all {len(tests)} tests, and moving the words leaves it as it",
        "was. On real text it fails two. The GRU's wrong text falls just short of nine lags in",
        "ten, which may be luck. The next-word oracle fails outright: it holds no past, but the",
        "next word shares its topic with the earlier ones. So from here on we shuffle the words.",
    )

# %% [markdown]
# ## What it really measures
#
# In a tied model, a word's score as the *next* word is its dot product with the state. So a state
# that leans towards "cat" is one that expects "cat". Multiply out the product of the two arrows,
# and it asks: after "cat sat", is "cat" a likelier next word, compared with "dog", than it is after
# "dog sat"? We check this on "oil prices" and "bank prices". Put in three words of your own.

# %%
first, second, present = net.corpus.encode(words_of("oil bank prices", net.corpus))
phrases = np.array([first, present, second, present])
pair = collect_states(net.run, phrases, length=2, reset=True)
words, states = pair.inputs[:, 0], pair.hidden[:, 1]
arrows = (states[0] - states[1]) @ (words[0] - words[1])

chances = net.run.model.logits(torch.from_numpy(states)).softmax(-1).detach().numpy()
odds = chances[:, first] / chances[:, second]  # after each of the two phrases
log_ratio = np.log(odds[0] / odds[1])
print(*(net.corpus.vocabulary[word] for word in (first, second, present)))
print(f"dot product {arrows:.3f}, log of the ratio of the odds {log_ratio:.3f}")
assert np.isclose(arrows, log_ratio, atol=1e-3)

# %% [markdown]
# They are one number. **Word preference measures whether a network expects a word to come again.**
# That takes memory, but it is only one use of memory. A network may hold "either" for many words,
# and use it to expect "or". It may also hold a word in order to expect it *less*, since words
# seldom repeat at once. Its preference is then negative, which shows memory just as well.
#
# ## Why it cannot rank the units
#
# We had planned to rank the units by their mean preference over lags 1 to 15. Here is that ranking.

# %% tags=["hide-input"]
at_15 = {order: rows[rows.lag == 15] for order, rows in networks.items()}
columns = {"average": "value", "average_low": "low", "average_high": "high"}
means, marks = {}, []
for unit, rows in at_15["Shuffled words"].groupby("cell", sort=False):
    means[unit] = over_seeds(rows.average).widened(rows[list(columns)].rename(columns=columns))
    ends = dict(zip(("mean", "low", "high"), means[unit].estimates, strict=True))
    marks.append(pd.DataFrame({"unit": unit, "seed": rows.seed, "preference": rows.average} | ends))
marks = pd.concat(marks).sort_values("mean", ascending=False, kind="stable")
show(
    seed_intervals(marks, "preference", "word preference", threshold=0, line="no memory"),
    "Mean word preference over lags 1 to 15, on the shuffled words of Penn Treebank. Each mark is "
    "one network. The LRU, the minGRU and the delta unit are newer units, from chapter 23.",
    "A row for each unit, with a mark for each seed and a bar for the interval, beside a line at "
    "0.",
    RECORDED,
    name="preference-by-unit-and-seed",
)

# %% tags=["remove-input"]
with conclusion():
    on_text = at_15["Real text"].groupby("cell").average.mean()
    lag_1 = networks["Shuffled words"].query("lag == 1").groupby("cell").preference.mean()
    assert means["gru"].low > means["lstm"].high and means["vrnn"].high < 0 and lag_1["vrnn"] < 0
    assert means["delta"].low < 0 < means["delta"].high and on_text["delta"] > 0.1
    say(
        "The GRU expects its earlier words more than the LSTM does. But the foot of the list shows",
        "that this is no ranking of memory. The VRNN comes out *below* a system with none, because",
        "it shuns the word before the present one. And the delta unit cannot be told from 0. Yet",
        f"it has a memory: on real text it scores {on_text['delta']:.2f}, where a network that",
        "sees only the present word would score exactly 0.",
    )

# %% [markdown]
# So a clear preference, of either sign, shows that a network has a memory. A small one shows
# nothing.
#
# ## Does it confirm the paper's 15 words?
#
# The paper asks whether a state lies near the centre of a whole window. We can ask that too, by
# putting the mean of the $W$ earlier words in place of one word. As a control, take the average of
# five words from chapter 15.

# %% tags=["hide-input"]
mix = np.random.default_rng(p.seed).permutation(len(ids))
average = np.mean([np.roll(x[mix], lag, axis=0) for lag in range(5)], axis=0)
by_window = shuffled.window.unstack("unit")[units]
by_window["average of 5"] = word_preference(x[None, mix], average[None], ids[None, mix]).window
lengths = by_window.index.intersection(sorted({1, 5, 15, p.window}))
entries = by_window.loc[lengths].rename(index="W = {}".format).T.rename_axis("system")
tabulate(
    entries.assign(highest=by_window.max()),
    "Preference for the mean of the W earlier words, on shuffled words, and its highest at any W. "
    "No memory would score 0.",
    f"{source}; the average is computed in this build",
    digits=2,
)

# %% tags=["remove-input"]
with conclusion():
    still = by_window.loc[15] / by_window.max()
    assert min(still["lstm"], still["gru"], still["average of 5"]) > 0.9
    say(
        "The gated units are near their highest at W = 15, which looks like support for the",
        "paper's 15 words. But so is the average of five. A window that is too long still holds",
        "the words that *are* remembered, so this is no evidence for 15.",
    )

# %% [markdown]
# ## What to take away
#
# - The paper's idea can be tested soundly, with twins and arrows, and it holds: the states of
#   gated units do lean towards words that they read earlier.
# - What that shows is that a word is expected again. Memory that is put to any other use is missed,
#   so word preference can neither rank units nor say how much they remember.
#
# So, is the paper's score memory? Mostly not. The wrong text earns most of it, and so does a
# network that sees one word. It changes with the map, and with a move of the words that changes no
# prediction. Even its repair sees only one kind of memory. All of these ask where a state *lies*.
# [The next part](19_worth_of_memory.ipynb) asks what a network can *do* with its past.
#
# ## Exercises
#
# ```{exercise} Why twins?
# :label: ex-preference-1
# Pair places at random, whatever their present words. What does a copy of the input, which has no
# memory, then score at lag 1 on real text? And with twins?
# ```

# %% [markdown]
# ```{solution-start} ex-preference-1
# :class: dropdown
# ```

# %%
strangers = np.random.default_rng(p.seed).permutation(b)
for name, others in {"strangers": strangers, "twins": b}.items():
    votes = np.sign(np.sum((x[a] - x[others]) * (x[a - 1] - x[others - 1]), axis=1))
    print(f"{name}: {votes.mean():z.3f} ± {2 * votes.std() / len(votes) ** 0.5:.3f}")

# %% [markdown]
# The ± is what luck could do. Neighbouring words are related, so the present word alone leans a
# little towards the one before it, or away. With strangers that passes for a faint memory. With
# twins the copy's two states are one point, and every vote is exactly 0.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Hide the memory
# :label: ex-preference-2
# Change the sign of every state. Then, instead, reorder the 50 numbers, alike in every state.
# Does either step lose any memory? What does each do to the preference at lag 1?
# ```

# %% [markdown]
# ```{solution-start} ex-preference-2
# :class: dropdown
# ```

# %%
order = np.random.default_rng(p.seed).permutation(h.shape[1])
changed = {"as trained": h, "signs changed": -h, "reordered": h[:, order]}
for name, hidden in changed.items():
    preference = word_preference(x[None], hidden[None], ids[None], 1).preference[1]
    print(f"{name:>13}: {preference:+.2f}")

# %% [markdown]
# Nothing is lost, since either step can be undone. Yet the first reverses every vote, and the
# second wipes out much of the preference, because the states' directions no longer match the
# words'. This is also why the measure means nothing in a model whose weights are not tied.

# %% [markdown]
# ```{solution-end}
# ```
