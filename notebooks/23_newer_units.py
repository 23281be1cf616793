# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     trains: true
# ---

# %% [markdown]
# # Newer units
#
# The paper ends by suggesting that its method be tried on other units. Several have appeared since,
# and many share one idea: make the new state a *linear* function of the old one. Such a unit can be
# trained on all the words of a long text at once, instead of one after another.
#
# We build three of the simplest, and set them beside the paper's three. **Which of the six predicts
# best, and which remembers most?** Read chapters [3](03_tied_model.ipynb),
# [19](19_worth_of_memory.ipynb) and [21](21_direct_measures.ipynb) first.

# %% tags=["parameters"]
split = "valid"  # which perplexity to show: "valid" or "test"
window = 15  # the window length W at which the indicators are read, from 1 to 35
tolerance = 0.05  # the rise in perplexity that counts as small
seed = 0  # seeds the small networks that are made on this page

# %% tags=["setup"]
import numpy as np
import torch

from memrnn_lib import LRU, MinGRU, TiedModel, TrainingConfig, context_price, load_corpus, train
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    conclusion,
    listed,
    note_unrecorded,
    say,
    show,
    tabulate,
)
from memrnn_lib.book.experiments import recorded
from memrnn_lib.book.figures import seed_intervals
from memrnn_lib.book.findings import (
    FIVE_WORDS,
    PERPLEXITY,
    VRNN_AT_5,
    at_best_rates,
    compared,
    means_table,
    priced,
    ranking,
    rate_search,
    rows_of,
)
from memrnn_lib.training import delta_rule

p = checked(split=split, window=window, tolerance=tolerance, seed=seed)

# %% [markdown]
# ## The minGRU: a gate that looks only at the word
#
# A GRU mixes its old state with a *proposal* for the new one. A {term}`gate`, a number between 0
# and 1, sets the mixture. Both the gate and the proposal depend on the word and on the old state.
# The {term}`minGRU` {cite:p}`feng2024` lets them depend on the word alone:
#
# $$
# \begin{aligned}
# z_t &= \sigma(W_z x_t + b_z), \\
# h_t &= (1 - z_t)\,h_{t-1} + z_t\,(W_h x_t + b_h).
# \end{aligned}
# $$
#
# Here $x_t$ is the word's vector, $z_t$ is the gate, and $\sigma$ squeezes any number to between 0
# and 1. Each of the state's 50 numbers has a gate of its own. Mind the letter: here $z$ is the
# share that is *written*, as the minGRU's authors have it. In [chapter 3](03_tied_model.ipynb)'s
# GRU it was the share that is *kept*, so this $z$ is that chapter's $1 - z$.
#
# Follow one number through *cat*, *the*, *dog*, from a state of 0. Say that *cat* has gate 0.9 and
# proposal 1, so the state becomes $0.1 \times 0 + 0.9 \times 1 = 0.9$. Next, *the* has gate 0.1
# and proposal 0, which leaves $0.9 \times 0.9 = 0.81$. Last, *dog* has gate 0.9 and proposal −1,
# which gives $0.1 \times 0.81 - 0.9 = -0.82$. This number remembers the last animal. A small word
# hardly touches it, and the next animal overwrites it.
#
# ## The LRU: no gate at all
#
# The linear recurrent unit, or {term}`LRU` {cite:p}`orvieto2023`, forgets at a fixed pace, whatever
# the word:
#
# $$
# \begin{aligned}
# s_t &= \lambda\,s_{t-1} + \gamma\,B x_t, \\
# h_t &= \operatorname{Re}(C s_t) + D x_t.
# \end{aligned}
# $$
#
# Each number of its state $s_t$ is *complex*: think of it as an arrow in the plane. Multiplying by
# $\lambda$ turns that arrow through a fixed angle, and shrinks it. The matrix $B$ writes the word
# in, scaled by $\gamma$. The matrix $C$ reads the arrows out, Re keeps the horizontal part of the
# result, and $D$ lets the present word through directly.
#
# Let $\lambda$ be a quarter turn that shrinks to 0.8, and let a word write the arrow $(1, 0)$. One
# word later it is $(0, 0.8)$, then $(-0.64, 0)$, then $(0, -0.51)$. The arrow's direction tells how
# long ago the word came. Each of the 50 arrows learns its own angle and its own pace.
#
# Here are both recurrences in plain lines, checked against the library's units.

# %%
torch.manual_seed(p.seed)
mingru, lru, words = MinGRU(4, 4), LRU(4, 4), torch.randn(6, 4)
h, s = torch.zeros(4), torch.zeros(4, dtype=torch.complex64)
for x in words:
    z = torch.sigmoid(mingru.gate(x))
    h = (1 - z) * h + z * mingru.candidate(x)
    arrows = torch.view_as_complex((x @ lru.b).view(4, 2))
    s = lru.decay() * s + lru.log_gamma.exp() * arrows

assert torch.allclose(h, mingru(words[:, None])[1][0], atol=1e-5)
assert torch.allclose(torch.view_as_real(s), lru(words[:, None])[1][0], atol=1e-5)

# %% [markdown]
# ## The delta unit: a matrix for a state
#
# "Ann has a cat, and Bo a dog." A fading blend of those words would lose who has what. The third
# unit files each *value*, the animal, under its *key*, the name.
#
# Give each name an arrow of length 1 in the plane, at right angles to the other's: Ann is $(1, 0)$
# and Bo is $(0, 1)$. Let cat be $(3, 1)$ and dog $(2, 5)$. To store a fact, multiply each number of
# the key by each number of the value, which gives a square of four. To store two, add the squares:
#
# $$
# S = \begin{pmatrix} 3 & 1 \cr 0 & 0 \end{pmatrix}
# + \begin{pmatrix} 0 & 0 \cr 2 & 5 \end{pmatrix}
# = \begin{pmatrix} 3 & 1 \cr 2 & 5 \end{pmatrix}.
# $$
#
# To ask about a name, use its numbers as weights for the rows. Bo takes none of the first row and
# all of the second, and so gets $(2, 5)$, the dog. We write this as $kS$. The key picks its own
# value out of the sum, and gets nothing of the other's, because the two keys are at right angles.
#
# Now Bo gets a fish, $(4, 0)$. If we simply added it, Bo would have $(6, 5)$, a dog and a fish in
# one. So first read what is there, and add only the difference, $(4, 0) - (2, 5)$. That is the
# {term}`delta rule` {cite:p}`schlag2021`:
#
# $$
# S \leftarrow S + k^\top (v - kS).
# $$
#
# Here $k$ is the key and $v$ the value, both as rows, and $k^\top$ is the key stood upright, so
# that the product is a square.

# %%
ann, bo = np.eye(2)
facts = [(ann, [3, 1]), (bo, [2, 5]), (bo, [4, 0])]


def written(facts: list) -> np.ndarray:
    matrix = np.zeros((len(facts[0][0]), len(facts[0][1])))
    for key, value in facts:
        matrix += np.outer(key, value - key @ matrix)
    return matrix


print("Ann has", ann @ written(facts), "and Bo has", bo @ written(facts))

keys = torch.tensor(np.array([key for key, _ in facts]))[:, None, None]
values = torch.tensor([value for _, value in facts]).double()[:, None, None]
ones = torch.ones(len(facts), 1, 1, 1)
_, library = delta_rule(torch.zeros(1, 2, 2).double(), keys, keys, values, ones, ones)
assert np.allclose(library[0], written(facts))

# %% [markdown]
# The library's `delta` unit does this at every word, in a matrix of 16 × 16, and learns what to use
# as the key, the value and the question. It makes all three from the present word and the word
# before, so that it can file "cat" under "Ann". Two gates set how strongly it writes and how fast
# the whole matrix fades {cite:p}`yang2025`; both were 1 above. Its output is the present word's
# vector, plus what it has read from the matrix.
#
# The authors of all three units stack them in deep networks, with other layers in between. We use
# one bare layer, as the paper does, so what follows is about the *recurrence*, and not about those
# networks.
#
# ## The same search for every unit
#
# The paper's {term}`learning rate` of 20
# [does not suit the VRNN](11_units_compared.ipynb#one-learning-rate-for-three-units), and need not
# suit a new unit either. So each of the six gets the same three rates on Penn Treebank, with the
# rest of the paper's recipe.

# %% tags=["hide-input"]
note_unrecorded("rate-search", "round-2-rate-search")
search = rate_search()
weights = {cell: sum(w.numel() for w in TiedModel(2, cell).unit.parameters()) for cell in search}
searched = search.map("{:.1f}".format, na_action="ignore").replace("inf", "failed").T
tabulate(
    searched.add_prefix("rate ").assign(weights=[f"{count:,}" for count in weights.values()]),
    "Validation perplexity with seed 0, and the number of weights in each unit.",
    RECORDED,
)

# %% tags=["remove-input"]
with conclusion():
    best = search.dropna(axis="columns").idxmin()
    assert (best[["lstm", "gru"]] == 20).all() and (best.drop(["lstm", "gru"]) == 5).all()
    say(
        "Rate 20 is best for the LSTM and the GRU, and rate 5 for the other four. As 20 is the",
        "highest that we tried, those two might do better still.",
    )

# %% [markdown]
# The best of three tries is partly lucky, and would flatter a unit. So we put seed 0 aside, and
# compare the units at their best rates on other {term}`seeds <seed>`. Two units differ if the 95%
# {term}`interval` of their difference leaves out 0. We [fixed these rules](../book/analysis.md)
# before the runs.
#
# ## Which predicts best?

# %% tags=["hide-input"]
note_unrecorded(
    "best-rate-20", "best-rate-5", "round-2-seeds", "round-2-mingru", "round-2-lru", "round-2-delta"
)
table = at_best_rates(p.window, p.tolerance, p.split)
runs = table[table.measure == PERPLEXITY].rename(columns={"value": PERPLEXITY})
if len(runs):
    show(
        seed_intervals(runs[["unit", "seed", PERPLEXITY]], PERPLEXITY, "perplexity"),
        "Perplexity at each unit's best rate, without seed 0. Each mark is one seed, and lower is "
        "better.",
        "A row for each unit, with a mark for each seed and a bar for the interval.",
        RECORDED,
        name="perplexity-by-unit-and-seed",
    )

# %% tags=["remove-input"]
worst_first = ranking(table, PERPLEXITY)
with conclusion():
    ppl, worse_than = worst_first.average, worst_first.exceeds
    assert all("gru" in worse_than[unit] for unit in ("mingru", "lru", "delta", "lstm", "vrnn"))
    assert "mingru" in worse_than["lstm"] and weights["mingru"] < 0.3 * weights["lstm"]
    say(
        "**The GRU predicts best of the six.** The minGRU is",
        f"{ppl['mingru'] / ppl['gru'] - 1:.1%} behind it, and beats the LSTM with a quarter of the",
        "weights in its unit. On this text, little is lost when the gate cannot see the state.",
    )
with conclusion():
    first_form = recorded("best-rate-5").query("cell == 'lru'")[f"{p.split}_ppl"]
    assert "lstm" in worse_than["lru"] and abs(first_form.mean() / ppl["lstm"] - 1) < 0.01
    assert first_form.isna().sum() == 1 and len(first_form) == 3
    say(
        f"Our LRU is {ppl['lru'] / ppl['lstm'] - 1:.0%} behind the LSTM, but that may be our",
        "doing. Its authors learn the *logarithm* of each angle. At our high rates that can",
        "overflow, so the library learns the angle itself. In the authors' form, one seed of",
        "three overflowed, and the other two were level with the LSTM.",
    )

# %% [markdown]
# The delta unit's result, too, belongs to a whole design and not only to its state. Every other
# unit can reshape the present word before predicting from it, and this one passes it on unchanged.
# With `learnt_output=True`, the word goes through a learnt matrix, and the sum through a tanh.

# %% tags=["remove-input"]
prices = priced(p.tolerance, p.split)
prices = prices[prices.unit != FIVE_WORDS]
with conclusion():
    plain, learnt = (rows_of(each, "delta", PERPLEXITY) for each in (table, prices))
    assert compared(learnt, plain).high < -0.05
    say(
        f"That alone takes its perplexity from {plain.value.mean():.0f} to",
        f"{learnt.value.mean():.0f}, so the figure says little about the delta rule itself.",
    )

# %% [markdown]
# ## Which remembers most?
#
# The {term}`price` of context gives one number for this: the {term}`bits` that a network carries
# from its past into its predictions. Chapter 19 priced three new networks of each of the paper's
# units, and we did the same for the newer ones, with the delta unit in its better form. No newer
# unit had been priced when we fixed [our comparison](../book/analysis.md#the-price-of-context).

# %% tags=["hide-input"]
note_unrecorded("price-units")
by_bits = ranking(prices, "bits")
if len(by_bits):
    ranked = means_table(prices, {"bits": ".2f", "span": ".0f", PERPLEXITY: ".0f"})
    ranked = ranked.loc[by_bits.index].drop(columns="seeds")
    tabulate(
        ranked.assign(**{"more bits than": by_bits.exceeds.map(listed)}),
        "Means of three seeds, with 95% intervals. The span is in words. No memory gives 0 bits "
        "and a span of 1. The last column rests on 15 comparisons, so one may pass by chance.",
        RECORDED,
    )

# %% tags=["remove-input"]
with conclusion():
    bits, more_than = by_bits.average, by_bits.exceeds
    assert list(bits.index[:2]) == ["gru", "mingru"] and len(more_than["gru"]) == 4
    assert "mingru" not in more_than["gru"] and "lstm" in more_than["mingru"]
    say(
        f"**The GRU carries most, {bits['gru']:.1f} bits, and the minGRU comes next with",
        f"{bits['mingru']:.1f}.** Three seeds cannot tell those two apart, but both are clear of",
        "the LSTM. So a gate that sees only the word is enough to remember more than the unit",
        "that the paper ranks first.",
    )
    assert bits["lru"] > bits["lstm"] and "lstm" in worst_first.exceeds["lru"]
    assert more_than["delta"] == [VRNN_AT_5] and ranking(prices, "state size").index[0] == "delta"
    say(
        "More bits need not mean better predictions. The LRU carries no fewer than the LSTM, and",
        "predicts worse: the bits compare each network only with itself. Nor does a large state",
        "mean many bits. The delta unit has by far the largest, and is ahead of the VRNN alone.",
    )

# %% [markdown]
# ### By the other measures
#
# The measures of chapter 21 ask other questions, and so does the paper's SCFM. Here they are for
# the networks of this chapter's figure, so the delta unit is in its plain form.

# %% tags=["hide-input"]
others = dict.fromkeys(["context", "gradient's reach"], ".0f")
others |= dict.fromkeys(["capacity", "SCFM", "SCFM, wrong text"], "z.2f")
means = means_table(table, others).drop(columns="seeds")
if len(means):
    tabulate(
        means,
        "Means over at least three seeds, with 95% intervals. The context is at a tolerance of "
        f"{100 * p.tolerance:g}%, and SCFM at W = {p.window}. No memory gives lengths of 1 and a "
        "capacity of about 0. Each unit is at its best rate.",
        RECORDED,
    )

# %% tags=["remove-input"]
with conclusion():
    held, used = ranking(table, "capacity").average, ranking(table, "context")
    assert held.index[0] == "lru" and held["lru"] > 5 * held["gru"]
    assert len(used.exceeds["gru"]) == 5
    say(
        f"The LRU's capacity is {held['lru'] / held['gru']:.0f} times",
        "the GRU's, and yet **the GRU has the longest context of the six**. The capacity",
        "counts what a *linear* read-out can recover, and a linear unit with no gate keeps every",
        "word in just that form, useful or not.",
    )
with conclusion():
    scfm, chance = (ranking(table, name).average for name in ("SCFM", "SCFM, wrong text"))
    assert scfm["lstm"] > 5 * scfm["mingru"] and (scfm - chance).max() < 0.1
    assert "mingru" in worst_first.exceeds["lstm"]
    say(
        f"SCFM would mislead a designer. It gives the LSTM {scfm['lstm']:.2f} and the minGRU",
        f"{scfm['mingru']:.2f}, though the minGRU predicts better. For every unit, the wrong",
        "text's states score nearly as much as the right ones.",
    )

# %% [markdown]
# ## Train one your own way
#
# These units are usually trained in another way: with the {term}`optimiser` {term}`Adam`, which
# gives each weight a step size of its own; in several {term}`layers <layer>`, each reading the
# states of the one below; and with {term}`dropout`, which blanks random numbers during training so
# that the network cannot rely on any one. `cell_args` passes settings to the unit itself. This LRU
# starts with every $|\lambda|$ above 0.5. Put `"mingru"` or `"delta"` in its place, with
# `cell_args={}`, and compare.

# %%
letters = load_corpus("ptb", tokens="characters").sample(15_000)
adam = {"optimizer": "adam", "lr": 0.02, "min_lr": 0.0001, "epochs": 3, "seed": p.seed}
shape = {"layers": 2, "dropout": 0.1, "width": 24}
run = train(letters, TrainingConfig("lru", cell_args={"r_min": 0.5}, **shape, **adam))
sample = {"horizon": 8, "positions": 200, "pasts": 8, "seed": p.seed}
print(context_price(run.model, letters.valid, **sample))

# %% tags=["remove-input"]
say(
    f"Its perplexity is {run.valid_ppl:.1f}. It reads characters, because spelling needs memory",
    "and is learnt in seconds, so its numbers do not compare with those above. `memrnn train`",
    "and `memrnn compare` take the same settings at full size.",
    valid_ppl=run.valid_ppl,
)

# %% [markdown]
# ## What to take away
#
# - The minGRU forgets at a pace that the word sets, and the LRU at a pace that is fixed. The delta
#   unit files values under keys. In none of them does the state decide what is kept.
# - On Penn Treebank, with one small layer, none of them predicts as well as the GRU. The minGRU
#   comes close, with far fewer weights.
# - The GRU and the minGRU carry the most bits, and three seeds cannot tell them apart. The LRU
#   holds the most that a linear read-out can recover, and makes less use of it.
# - What a state holds, what a network uses and how well it predicts are three different things, so
#   ask which one a claim of "more memory" means.
# - A fair comparison gives every unit the same search, and judges it on other seeds.
#
# ## Exercises
#
# ```{exercise} Half-life
# :label: ex-newer-units-1
# An LRU's arrow shrinks by $|\lambda|$ at each word. After how many words is it half as long, for
# $|\lambda|$ of 0.5, 0.9 and 0.99? Which constant gate makes a minGRU forget at the same pace?
# ```

# %% [markdown]
# ```{solution-start} ex-newer-units-1
# :class: dropdown
# ```

# %%
radii = np.array([0.5, 0.9, 0.99])
print((np.log(0.5) / np.log(radii)).round(1))

# %% [markdown]
# Solve $|\lambda|^k = 0.5$ for $k$. A minGRU keeps $1 - z$ of its state, so the gates are 0.5, 0.1
# and 0.01. A long memory needs a number very near 1, which is why the LRU does not learn $\lambda$
# itself: it learns a number $\nu$, with $|\lambda| = \exp(-e^\nu)$, and so can never step past 1.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Two words in one step
# :label: ex-newer-units-2
# Each word does $h \to a\,h + b$ to a minGRU's number. In our example *the* has $a = 0.9$, $b = 0$,
# and *dog* has $a = 0.1$, $b = -0.9$. Find one step that does the work of both. Why can a GRU not
# do this?
# ```

# %% [markdown]
# ```{solution-start} ex-newer-units-2
# :class: dropdown
# ```

# %%
a, b = 0.1 * 0.9, 0.1 * 0 - 0.9
print(f"a = {a:.2f}, b = {b:.2f}; from 0.9 the state becomes {a * 0.9 + b:.2f}")

# %% [markdown]
# Doing one after the other gives $a_2 (a_1 h + b_1) + b_2$, which is again of the form $a\,h + b$,
# and it lands on the same −0.82. We did not need $h$ to merge the steps. So all pairs of words can
# be merged at once, then all pairs of pairs, and 1,024 words take only 10 rounds. A GRU's gate
# depends on $h$, so each of its steps must wait for the one before.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} One key too many
# :label: ex-newer-units-3
# After Ann's cat and Bo's dog, write a fish, $(4, 0)$, under a third key, Cy, who is $(0.6, 0.8)$.
# What does each of the three now have?
# ```

# %% [markdown]
# ```{solution-start} ex-newer-units-3
# :class: dropdown
# ```

# %%
cy = np.array([0.6, 0.8])
print((np.array([ann, bo, cy]) @ written([*facts[:2], (cy, [4, 0])])).round(2) + 0)

# %% [markdown]
# Before the write, Cy reads $0.6 \times (3, 1) + 0.8 \times (2, 5) = (3.4, 4.6)$. The difference
# from the fish is $(0.6, -4.6)$. Ann's row gets 0.6 of that and Bo's 0.8. So the newest fact is
# exact, as the delta rule always makes it, and the older ones pay for it in proportion to their
# overlap with the new key. A matrix of $n$ rows holds about $n$ facts cleanly.

# %% [markdown]
# ```{solution-end}
# ```
