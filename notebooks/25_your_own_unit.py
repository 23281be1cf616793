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
# # A unit of your own
#
# The paper closes by suggesting that its indicators could guide the design of new units. So let us
# design one. We shall write it in a dozen lines, train it beside the paper's three, and
# measure it. **How do you tell whether a new unit is any good?**
#
# Read [chapter 3](03_tied_model.ipynb) for gates and training, and
# [chapter 19](19_worth_of_memory.ipynb) for the price of context. Everything here is trained as you
# watch, on a small sample, so this is a good notebook to download and change.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare the new one with
tokens = 30000  # training tokens in the sample
vocabulary = 500  # its commonest words; the rest become <unk>
epochs = 3  # most epochs for each unit
lr = 5  # the first learning rate of all of them; so short a run cannot recover from 20
window = 15  # the window length W to look at closely, from 1 to 35
seed = 0  # seeds the weights and the projection

# %% tags=["setup"]
import pandas as pd
import seaborn as sns
import torch
from torch import Tensor, nn

from memrnn_lib import (
    TrainingConfig,
    assess,
    collect_states,
    compare,
    context_price,
    load_corpus,
    train,
)
from memrnn_lib.book.chapter import (
    checked,
    colours,
    conclusion,
    label,
    say,
    show,
    tabulate,
    use_book_style,
)

use_book_style()
p = checked(
    corpus=corpus,
    cells=cells,
    tokens=tokens,
    vocabulary=vocabulary,
    epochs=epochs,
    lr=lr,
    window=window,
    seed=seed,
)

# %% [markdown]
# ## One gate
#
# The LSTM has three {term}`gates <gate>` and the GRU two. Could one be enough? The *minimal gated
# unit* {cite:p}`zhou2016` has a single gate $f$, which does both of the GRU's jobs. It decides how
# much of the old state the proposal may consult, and how much of the old state the proposal
# replaces:
#
# $$
# \begin{aligned}
# f_t &= \sigma(A [x_t, h_{t-1}] + a), \cr
# g_t &= \tanh(B [x_t, f_t \odot h_{t-1}] + b), \cr
# h_t &= (1 - f_t) \odot h_{t-1} + f_t \odot g_t.
# \end{aligned}
# $$
#
# Here $x_t$ is the word's vector, $h_t$ the state and $g_t$ the proposal. Square brackets join two
# vectors into one long one, $\odot$ multiplies number by number, and $\sigma$ squeezes each number
# into the range from 0 to 1. The matrices $A$ and $B$ and the biases $a$ and $b$ are what training
# adjusts.
#
# Work the last line on a state of one number. Say that the old state is 0, the proposal is 1, and
# the gate is 0.2. The new state is 0.8 × 0 + 0.2 × 1 = 0.2. If the next proposals are 0, the state
# becomes 0.8 × 0.2 = 0.16, and then 0.128. With the gate at 0.9 the same three states would be 0.9,
# 0.09 and 0.009.
#
# ## From equations to code
#
# To the library, a unit is a PyTorch module that keeps a small contract.
#
# 1. It is built from two sizes, that of a word vector and that of a state.
# 2. It is called with one word for each stream, and the old state. That state is `None` at the
#    start.
# 3. It returns the new state.
#
# `nn.Linear` is a matrix together with its bias, and `torch.cat` joins vectors. The last three
# lines are the three equations.


# %%
class MinimalGatedUnit(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.gate = nn.Linear(input_size + hidden_size, hidden_size)
        self.proposal = nn.Linear(input_size + hidden_size, hidden_size)

    def forward(self, x: Tensor, h: Tensor | None = None) -> Tensor:
        if h is None:
            h = x.new_zeros(len(x), self.hidden_size)
        f = torch.sigmoid(self.gate(torch.cat([x, h], dim=1)))
        g = torch.tanh(self.proposal(torch.cat([x, f * h], dim=1)))
        return (1 - f) * h + f * g


# %% [markdown]
# We wrote no rule for the gradient. PyTorch records each operation as it runs, and works backwards
# through the record by itself.
#
# Before training anything, check the code against the arithmetic. We build a unit of one number and
# set its weights by hand, so that the gate is constant and the proposal is 1 for an input of 1, and
# 0 for an input of 0. Then we feed it a single spike.


# %%
@torch.no_grad()
def response(gate: float) -> pd.Series:
    unit, h, trace = MinimalGatedUnit(1, 1), None, []
    unit.gate.weight[:], unit.gate.bias[:] = 0, torch.logit(torch.tensor(gate))
    unit.proposal.weight[:], unit.proposal.bias[:] = torch.tensor([[9.0, 0.0]]), 0
    for x in (1.0, 0.0, 0.0, 0.0, 0.0, 0.0):
        h = unit(torch.tensor([[x]]), h)
        trace.append(h.item())
    return pd.Series(trace)


assert response(0.2)[:3].round(3).tolist() == [0.2, 0.16, 0.128]

# %% tags=["hide-input"]
traces = {f"gate at {gate}": response(gate) for gate in (0.9, 0.5, 0.2)}
traces = pd.concat(traces, names=["gate", "step"]).reset_index(name="state")
axes = sns.lineplot(
    traces, x="step", y="state", hue="gate", style="gate", markers=True, estimator=None
)
axes.set(xlabel="steps since the spike")
show(
    axes,
    "An open gate takes much in and soon loses it. A nearly closed one takes little and keeps it.",
    "Three decaying curves. The highest at the start falls fastest.",
    name="state-after-a-spike",
    table=traces,
    height=2.8,
)

# %% [markdown]
# The curves cross: the gate that wrote the least has the most left from step 2 on. That is the
# drawback of one gate for both writing and keeping, which the GRU shares: the unit cannot write
# strongly without wiping what was there. A trained one can ease the problem, because it has a gate
# for each of its 50 numbers and sets them afresh for every word.
#
# ## Train and measure
#
# A unit is named as `module:Class`, and a notebook's own module is called `__main__`. Before it
# trains such a unit, the library tries it on random input, and refuses with the reason if it breaks
# the contract or peeks at later words. For the command line,
# [put the class in a file](../book/manual/your-own.md).
#
# All the units get the same text, the same rate and the same number of epochs. Then we ask two
# things of each: how well it predicts, and what its memory is worth, by the {term}`price` of
# context. The prices use the same cuts and the same number of pasts, or they would not compare.

# %%
sample = load_corpus(p.corpus).sample(p.tokens, p.vocabulary)
mine = "__main__:MinimalGatedUnit"
probes = {"horizon": 8, "positions": 300, "pasts": 8, "seed": p.seed}
runs, prices = {}, {}
for unit in [mine, *p.cells]:
    config = TrainingConfig(unit, lr=p.lr, epochs=p.epochs, seed=p.seed)
    runs[unit] = train(sample, config)
    prices[unit] = context_price(runs[unit].model, sample.valid, **probes).summary()

# %% tags=["hide-input"]
rows = {
    unit: {
        "weights": f"{sum(w.numel() for w in run.model.unit.parameters()):,}",
        "perplexity": run.valid_ppl,
        "bits": prices[unit].bits,
    }
    for unit, run in runs.items()
}
summary = pd.DataFrame.from_dict(rows, "index").rename_axis("unit")
tabulate(
    summary,
    f"One run of each unit on {len(sample.train):,} tokens, priced over the last "
    f"{probes['horizon']} words. The weights are the unit's alone. No memory gives 0 bits.",
    digits=2,
)
say(valid_ppl=summary.perplexity[mine], bits=summary.bits[mine], units=len(summary))

# %% tags=["remove-input"]
with conclusion():
    assert summary.perplexity[mine] < 1.15 * summary.perplexity.drop(mine).median()
    assert summary.bits.max() < 0.3
    say(
        "The new unit works: it predicts about as well as the others. But after so little training",
        "they all have next to no memory, for a network first learns which word follows which. So",
        "this table ranks nothing. It is a check that the unit learns, before any long run.",
    )

# %% [markdown]
# What do the paper's indicators say of the new unit? `assess` gives each beside its
# {term}`chance level`. Only the gap between the two can come from the text that it was reading.

# %%
read = collect_states(runs[mine], sample.valid, sequences=10)
hulls = assess(read.inputs, read.hidden, p.seed, windows=p.window).table
scfm = hulls.query("indicator == 'scfm'").iloc[0]
print(f"SCFM at W = {p.window}: {scfm.value:.2f}; wrong text: {scfm.chance:.2f}")

# %% tags=["remove-input"]
say(scfm=scfm.value)

# %% [markdown]
# Do not tune a unit to raise these indicators. As [chapter 15](15_known_systems.ipynb) showed, the
# surest way to do that is to copy the input and forget the rest.
#
# ## Against the GRU, beyond the luck of the seed
#
# The new unit is a GRU with one gate fewer, so the GRU is its natural rival. One run of each cannot
# settle that contest, for another {term}`seed` might turn it round. `compare` trains each unit with
# several seeds, prices every run, and asks whether the units differ by more than their seeds do.
#
# Six trainings should still be done in seconds, so we use narrow networks, and let them read
# *characters* instead of words. Spelling is quickly learnt, and cannot be done without memory.
# We ask for the price alone, and skip the measures of [chapter 21](21_direct_measures.ipynb).

# %%
letters = load_corpus(p.corpus, tokens="characters").sample(15_000)
quick = TrainingConfig(width=16, bptt=10, lr=p.lr, epochs=2, seed=p.seed)
probing = {"measures": ["price"], "positions": 800, "max_context": 20}
units = [mine, "gru"]
comparison = compare(units, letters, seeds=3, config=quick, progress=False, **probing)
print(comparison)

# %% [markdown]
# Behind those sentences is `comparison.table`, with a row for each unit and seed. The marks of two
# units can lie apart and still give no verdict on bits. All are priced at the same few places in
# the text, and the interval allows for the luck of those places too.

# %% tags=["hide-input"]
seeds = comparison.table[["model", "seed", "bits", "valid_ppl"]]
seeds = seeds.assign(model=seeds.model.map(label)).rename(columns={"valid_ppl": "perplexity"})
axes = sns.scatterplot(
    seeds, x="bits", y="perplexity", hue="model", style="model", palette=colours(seeds.model), s=60
)
axes.axvline(0, color="black", linewidth=1, label="no memory")
show(
    axes,
    "A mark for each of three seeds. Lower predicts better, and further right remembers more.",
    "Perplexity against bits, with three marks for the new unit and three for the GRU.",
    name="new-unit-against-gru",
    table=seeds,
    height=2.8,
)

# %% [markdown]
# Read the cautions before the verdict. A short run on a sample favours whichever unit starts
# fastest, which need not be the one that finishes best, and one rate may suit one unit better than
# the other. For a real comparison, put the class in a file, and train to the end on your whole
# text:
#
# ```sh
# memrnn compare --corpus novel.txt --cell my_units:MinimalGatedUnit,gru
# ```
#
# That writes the table, and a page with the curves laid over each other.
# [The manual](../book/manual/compare.md) has its options. Then give the unit the tasks of
# [chapter 24](24_recall.ipynb), which show *what kind* of memory it has.
#
# ## What to take away
#
# - A unit is a small module that turns a word and an old state into a new state. Check it on a case
#   that you can work by hand before you train it.
# - Judge it by its perplexity, and its memory by its bits, with the same text and the same number
#   of pasts as its rivals.
# - Believe a difference between two units only if it survives several seeds.
#
# ## Exercises

# %% [markdown]
# ```{exercise} Remove the memory
# :label: ex-your-own-unit-1
# Write a unit that ignores its old state. How many bits do you expect it to carry? Will its
# perplexity be much worse than the others'?
# ```

# %% [markdown]
# ```{solution-start} ex-your-own-unit-1
# :class: dropdown
# ```


# %%
class Forgetful(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.layer = nn.Linear(input_size, hidden_size)

    def forward(self, x: Tensor, h: Tensor | None = None) -> Tensor:
        return torch.tanh(self.layer(x))


config = TrainingConfig("__main__:Forgetful", lr=p.lr, epochs=p.epochs, seed=p.seed)
run = train(sample, config)
bits = context_price(run.model, sample.valid, **probes).summary().bits
print(f"{bits:z.2f} bits, perplexity {run.valid_ppl:.1f}")
print(f"The minimal gated unit's is {runs[mine].valid_ppl:.1f}")

# %% [markdown]
# Every past gives this unit the same prediction, so it carries exactly 0 bits. Its perplexity is
# the {term}`baseline` that any unit with a memory has to beat, and after so short a run the others
# may well be behind it. A unit that cannot beat this one is not yet gaining by its memory.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} The half-life of a gate
# :label: ex-your-own-unit-2
# With the gate fixed at $f$ and no input, the state is multiplied by $1 - f$ at each step. Which
# $f$ halves it in 15 steps? How strongly does that gate write?
# ```

# %% [markdown]
# ```{solution-start} ex-your-own-unit-2
# :class: dropdown
# ```

# %%
gate = 1 - 0.5 ** (1 / 15)
trace = response(gate)
print(f"f = {gate:.3f}; it writes {trace[0]:.3f}; five steps on, {trace[5]:.3f}")

# %% [markdown]
# We need $(1 - f)^{15} = 0.5$, so $f = 1 - 0.5^{1/15} = 0.045$. The same number is the share of the
# proposal that gets written. A memory of 15 words thus takes in each word at under a twentieth of
# its strength, unless the gate learns to open only for the words that matter.

# %% [markdown]
# ```{solution-end}
# ```
