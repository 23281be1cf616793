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
# # The tied model and its training
#
# So far we have words, and no reader. This chapter builds one: a network that takes in a text one
# word at a time and keeps a memory of it. We need to know **where that memory is, and why it can be
# drawn in the same space as the words.**
#
# You need not have met a neural network before. We shall work each part by hand on one or two
# numbers, then train a small network as section 5 of the paper does. Read chapters
# [1](01_semantic_space.ipynb) and [2](02_hulls.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "lstm"  # the unit of the live run: "vrnn", "lstm", "gru" or "module:Class"
tokens = 60000  # training tokens in the live run
epochs = 5  # most epochs of the live run
lr = 20  # its first learning rate
seed = 0  # seeds its initial weights

# %% tags=["setup"]
import copy

import numpy as np
import pandas as pd
import seaborn as sns
import torch

from memrnn_lib import TiedModel, TrainingConfig, load_corpus, train
from memrnn_lib.book.chapter import (
    checked,
    colours,
    conclusion,
    listed,
    markers,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.figures import (
    GREY,
    bptt,
    gru,
    lstm,
    name_points,
    plain_log_ticks,
    reading,
    squared_paper,
    tying,
    vrnn,
    words_of,
)
from memrnn_lib.book.findings import training_records
from memrnn_lib.training import training_step

p = checked(corpus=corpus, cell=cell, tokens=tokens, epochs=epochs, lr=lr, seed=seed)
use_book_style()

# %% [markdown]
# ## The task: guess the next word
#
# A {term}`language model` plays one game. It reads the start of a text, and gives every word of its
# vocabulary a probability of coming next. After "the old grey cat" it should favour "sleeps" over
# "although". Any text supplies both the questions and the answers, and to play well the model must
# remember what it has read.
#
# The text is first cut into {term}`tokens <token>`, each of which is one occurrence of a word or a
# mark. "The cat saw the dog" has five tokens, but only four different words. Two tokens are
# special: `<eos>`, for "end of sentence", closes each line, and `<unk>` replaces any word too rare
# to be in the vocabulary. We often say "word" for "token" where no confusion can arise.
#
# A body of text is a {term}`corpus`. Ours, unless you choose another, is the
# {term}`Penn Treebank <PTB>` (PTB), about a million tokens of financial news {cite:p}`marcus1993`.
# It comes in three {term}`splits <split>`. The model learns from the *training* text. We watch its
# progress on the *validation* text, from which it does not learn, and keep the *test* text for a
# final mark.
#
# ## Equation 8: reading with a memory
#
# A {term}`recurrent network` keeps one vector, its {term}`hidden state`, or state for short. The
# state starts as all zeros. At step $j$, a rule $F$ takes the vector $x_j$ of the word just read
# and the previous state $h_{j-1}$, and makes a new state:
#
# $$
# h_j = F(x_j, h_{j-1}). \tag{8}
# $$

# %% tags=["remove-input"]
show(
    reading(),
    "A recurrent network reads four words. The same rule makes every state.",
    "Four words in a row. Each becomes a vector, which feeds a state. Each state feeds the next "
    "state, and a guess at the next word.",
    source="",
)

# %% [markdown]
# No arrow goes from "old" to the last guess except by way of the states. **Whatever the network
# remembers must be in what it carries from step to step.**
#
# The rule $F$ is called the {term}`unit`; the parameter `cell` chooses it. The paper compares
# three.
#
# ## Three units
#
# ### The vanilla unit rewrites everything
#
# The simplest is the vanilla recurrent neural network, or {term}`VRNN` {cite:p}`elman1990`:
#
# $$
# h_j = \tanh(A x_j + B h_{j-1} + b).
# $$
#
# $A$ and $B$ are matrices, tables of numbers that turn one vector into another by weighted sums,
# and $b$ is a vector called the {term}`bias`. Their entries are the {term}`weights`, the numbers
# that training will adjust. (They are no relation to the weights of a mixture.) The function tanh
# squashes each number into the range from −1 to 1. It leaves small numbers almost alone, and
# flattens large ones.

# %% tags=["remove-input"]
show(
    vrnn(),
    "The VRNN. The old state has no way forward but through the weights and the tanh.",
    "The old state and the word enter a weighted sum, which passes through tanh to become the "
    "new state.",
    source="",
)

# %% [markdown]
# Try it with a state of one number, and $A = 1$, $B = 0.5$, $b = 0$. Feed it a 1 and then only
# zeros. The first state is tanh(1) = 0.76. The second is tanh(0 + 0.5 × 0.76) = 0.36, the third is
# 0.18, and the fourth 0.09. The trace of the first word halves at every step, and after ten more
# words it is under a thousandth. A larger $B$ would make it last longer, but $B$ is the same at
# every step. The unit has no switch with which to hold one word and let another go.
#
# ### The GRU chooses how much to replace
#
# A {term}`gate` is such a switch. It is a vector of numbers between 0 and 1, and it multiplies
# another vector, number by number: 0 blocks, 1 lets through, and 0.5 lets half through. The network
# works its gates out afresh at each step. Each is a weighted sum of the word and the old state,
# like the VRNN's, with weights of its own, squashed into the range from 0 to 1.
#
# The gated recurrent unit, or {term}`GRU` {cite:p}`cho2014`, makes a *proposal* $g$ much as the
# VRNN makes its state. Its *update gate* $z$ then blends the old state with the proposal. With
# $\odot$ for multiplying number by number,
#
# $$
# h_j = z \odot h_{j-1} + (1 - z) \odot g.
# $$

# %% tags=["remove-input"]
show(
    gru(),
    "The GRU. Along the top line, the old state can reach the new one untouched.",
    "The old state runs along the top to a blend. A reset gate scales the part of it that goes "
    "into the proposal, and an update gate sets the blend of old state and proposal.",
    source="",
)

# %% [markdown]
# Follow the top line. Suppose that the state is 0.76, the proposal is 0, and $z = 0.9$. The new
# state is 0.9 × 0.76 + 0.1 × 0 = 0.68, and after ten such steps 0.26 is still left. With $z = 1$
# the state would last for ever, and with $z = 0$ it would be replaced at once. The second gate, the
# *reset gate*, decides how much of the old state the proposal may consult.
#
# Here $z$ is the share to *keep*, as it is in PyTorch. Some authors give that letter to the share
# to *write*.
#
# ### The LSTM keeps a private notebook
#
# The long short-term memory, or {term}`LSTM` {cite:p}`hochreiter1997,gers2000`, carries a second
# vector, the {term}`cell state` $c$, and has three gates. The *forget gate* $f$ says how much of
# $c$ to keep. The *input gate* $i$ says how much of the proposal $g$ to write into it. The *output
# gate* $o$ says how much of it to show as the hidden state:
#
# $$
# \begin{aligned}
# c_j &= f \odot c_{j-1} + i \odot g, \cr
# h_j &= o \odot \tanh(c_j).
# \end{aligned}
# $$

# %% tags=["remove-input"]
show(
    lstm(),
    "The LSTM. The cell state runs along the top, and the hidden state is a gated view of it.",
    "The old cell state is multiplied by the forget gate, and the proposal times the input gate "
    "is added. The result is the new cell state. Its tanh times the output gate is the new "
    "hidden state.",
    source="",
)

# %% [markdown]
# Read the top line from the left: multiply to forget, then add to write. Say that $c = 2$,
# $f = 0.9$, $i = 0.5$ and $g = 0.4$. The new $c$ is 0.9 × 2 + 0.5 × 0.4 = 2, so the notebook is as
# full as before. If $o = 0.1$, the hidden state is only 0.1 × tanh(2) ≈ 0.1. An LSTM can thus hold
# something without showing it. This book measures $h$ unless it says otherwise.
#
# ## Tying puts the states among the words
#
# How does a state become a guess? Every word gets a score, called its {term}`logit`, and the
# {term}`softmax` of chapter 2 turns the scores into probabilities. Many models keep a second table
# of vectors just for scoring. A {term}`tied model` uses the word vectors themselves
# {cite:p}`press2017,inan2017`. If word $w$ has the vector $e_w$ and a bias $b_w$ of its own, its
# score is a dot product:
#
# $$
# \text{score}(w) = e_w \cdot h + b_w.
# $$

# %% tags=["remove-input"]
show(
    tying(),
    "Tying: one table of word vectors is used twice.",
    "A word is looked up in the table, the unit makes a state, and the state is scored against "
    "every row of the same table. The softmax turns the scores into probabilities.",
    source="",
)

# %% [markdown]
# For the table to serve twice, a state must have as many numbers as a word vector; that count is
# the model's {term}`width`. So we can draw the state among the words. Here is a model of width 2,
# with no biases.

# %%
toy = {
    "cat": (2, 1),
    "dog": (2, 0),
    "runs": (-1, 2),
    "sleeps": (-2, 1),
    "the": (0, -1.5),
}
state = np.array([-0.5, 1])

scores = np.array(list(toy.values())) @ state
probabilities = np.exp(scores) / np.exp(scores).sum()

# %% tags=["hide-input"]
axes = squared_paper([*toy.values(), state])
axes.annotate("", state, (0, 0), arrowprops={"arrowstyle": "->", "color": GREY, "shrinkB": 5})
show(
    name_points(axes, toy, {"state": state}),
    "A state favours the words that lie far out in its direction, which the arrow shows.",
    "Five words in the plane. The state lies to the upper left, towards the verbs runs and sleeps.",
    name="words-and-state",
)
steps = {"score": scores, "e to the score": np.exp(scores), "probability": probabilities}
tabulate(pd.DataFrame(steps, pd.Index(toy, name="word")), "From scores to a guess.", digits=2)

# %% [markdown]
# "Runs" scores (−1) × (−0.5) + 2 × 1 = 2.5, and $e^{2.5} = 12.18$. The third column adds up to
# 21.16, so "runs" has the probability 12.18 / 21.16 = 0.58.
#
# This is the paper's reason for treating states and words as points of one space. But note what the
# state is rewarded for. It should point towards the words that may come *next*. Nothing asks it to
# lie near the words that it has read.
#
# ## Marking the guesses: loss and perplexity
#
# When the true next token is revealed, we look up the probability that the model gave it, and
# charge minus its natural logarithm. A sure and right guess costs 0, and the less likely the truth
# was thought to be, the more it costs. The mean charge over a text is the {term}`loss`.
#
# Suppose that two tokens were given the probabilities 1/2 and 1/8. They cost 0.69 and 2.08, so the
# loss is 1.39. That number is hard to feel, so we undo the logarithm: $e^{1.39} \approx 4$. This is
# the {term}`perplexity`. The model did as well as if it had been choosing among 4 equally likely
# words each time. Lower is better: 1 is perfect, and a blind guess among 10,000 words has
# perplexity 10,000.
#
# ## Learning, and where it is cut short
#
# The weights start as random numbers, fixed by a {term}`seed` so that a run can be repeated. For
# each weight, we can work out how fast the loss would rise if that weight were nudged upwards. The
# list of all these slopes is the {term}`gradient`. An {term}`update` moves each weight against its
# slope, by the slope times a {term}`learning rate`. With a slope of 0.002 and a rate of 20, a
# weight of 0.30 becomes 0.30 − 20 × 0.002 = 0.26. Doing this again and again, on a little text at a
# time, is stochastic gradient descent, or {term}`SGD`.
#
# A bad guess may be the fault of something that the unit did many words ago. So the gradient is
# found by following the error backwards through the states, which is called *backpropagation
# through time*, or {term}`BPTT`. To follow it through a million tokens before each update would
# take far too long. We therefore cut the text into pieces and stop at the cuts
# {cite:p}`williams1990`. This is *truncated* BPTT, or TBPTT, and the number of tokens in a piece is
# the *BPTT length*.

# %% tags=["remove-input"]
show(
    bptt(),
    "Training with a BPTT length of 3. The state crosses the cut, and the error does not.",
    "Six states in two pieces of three. Solid arrows carry the state forwards through all six. "
    "Dashed arrows carry the error back from the sixth to the fourth, and stop at the cut.",
    source="",
)

# %% [markdown]
# The solid arrows run on through the cut, so the network may still *carry* something from the first
# piece into the second. The dashed arrows stop, so an error in the second piece cannot *teach* it
# what to store during the first. How long the pieces should be is the paper's practical question,
# and [chapter 12](12_bptt.ipynb) takes it up.
#
# Even within a piece, the error is multiplied by some factor at every step back. In our one-number
# VRNN that factor is at most 0.5, so little is left after a few steps. This is the
# {term}`vanishing gradient` {cite:p}`bengio1994`, and the top lines of the GRU and the LSTM give
# the error an easier road. Factors above 1 make the gradient explode instead, so we shorten any
# gradient that is too long, which is called {term}`clipping` {cite:p}`pascanu2013`.
#
# To save time, the training text is divided into 20 long {term}`streams <stream>` that are read
# side by side, each with its own state. One piece from each stream makes a {term}`batch`, and each
# batch gives one update. At a BPTT length of 35, a batch has 20 × 35 = 700 tokens. One pass through
# the whole training text is an {term}`epoch`.
#
# ## Truncated backpropagation in code
#
# All this fits in a few lines of PyTorch, whose arrays work much like NumPy's, but each also keeps
# a record of how it was computed. Calling `backward` on a loss follows that record back, and leaves
# each weight's slope in its `grad`.
#
# We take a small sample of the corpus, lay it out as 20 streams, and cut the streams into pieces of
# 35 tokens. The target of each token is the one after it. Our model is a new GRU.

# %%
sample = load_corpus(p.corpus).sample(p.tokens, max_vocabulary=2000)
whole_rows = len(sample.train) // 20 * 20
streams = torch.tensor(sample.train[:whole_rows]).view(20, -1).T  # one in each column
batches = list(zip(streams[:-1].split(35), streams[1:].split(35), strict=True))

torch.manual_seed(p.seed)
model = TiedModel(len(sample.vocabulary), "gru")
twin = copy.deepcopy(model)  # for the library to train, as a check
vectors = model.embedding.weight  # the table of word vectors


def loss(hidden: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    scores = hidden @ vectors.T + model.bias  # the tie: the same table again
    logs = scores.log_softmax(-1)  # the logarithm of every word's probability
    return -logs.gather(-1, targets[..., None]).mean()  # of the true next tokens only


# %% [markdown]
# Here is the training loop, for the first four batches.

# %%
state = None  # which means all zeros
for inputs, targets in batches[:4]:
    hidden, state = model.unit(vectors[inputs], state)  # equation 8, along one piece
    model.zero_grad()
    loss(hidden, targets).backward()  # follow the error backwards
    torch.nn.utils.clip_grad_norm_(model.parameters(), 0.25)  # shorten a long gradient
    with torch.no_grad():  # the update needs no record
        for weight in model.parameters():
            weight -= 20 * weight.grad
    state = state.detach()  # the cut: keep the numbers, and drop their record

# %% [markdown]
# The last line is all the truncation that there is. `detach` returns the same numbers with no
# record of where they came from, so the next `backward` has nowhere further to go. (An LSTM has two
# vectors to detach, $h$ and $c$.) Our library's step is
# [tuned for speed](../book/manual/performance.md), but it arrives at the same weights.

# %%
state = None
for batch in batches[:4]:
    _, state = training_step(twin, batch, state, lr=20, clip=0.25)

for ours, theirs in zip(model.parameters(), twin.parameters(), strict=True):
    assert torch.allclose(ours, theirs, atol=0.01)  # the same but for rounding

# %% [markdown]
# ### Watch the cut
#
# Let us act out the diagram with this model. It reads six tokens in two pieces of three, and only
# its last guess is marked. Between the pieces we do one of three things to the state: nothing,
# `detach` it, or reset it to zeros. At each token we note the lengths of two vectors: the state,
# and the gradient that reaches that token's word vector.

# %%
text, rows = streams[:7, :1], []
cuts = {"no cut": torch.clone, "detach": torch.detach, "reset": torch.zeros_like}
for cut, pass_on in cuts.items():
    words = vectors[text[:6]].detach().requires_grad_()  # ask for these vectors' slopes
    first, state = model.unit(words[:3])
    second, _ = model.unit(words[3:], pass_on(state))
    loss(second[-1], text[6]).backward()
    for j, h in enumerate([*first, *second]):
        rows.append((cut, j + 1, "length of the state", h.norm().item()))
        rows.append((cut, j + 1, "length of the gradient", words.grad[j].norm().item()))

flow = pd.DataFrame(rows, columns=["cut", "token", "quantity", "length"])
flow.head(4)

# %% [markdown]
# A table like this one is called *tidy*: each row is one observation, and each column one thing
# that we know about it. The plotting library seaborn needs only to be told which column goes where.
# The book's `show` adds the caption.

# %%
look = {"kind": "bar", "palette": "cividis", "sharey": False, "errorbar": None}
grid = sns.catplot(flow, x="token", y="length", hue="cut", col="quantity", **look)
grid.refline(x=2.5, color=GREY)  # the cut
show(
    grid,
    f"A cut at the dashed line, in a GRU after four updates from seed {p.seed}.",
    "Two bar charts. Detaching keeps every state, and removes the gradient of the "
    "first three tokens. Resetting removes it too, and changes the last three states.",
    name="state-and-gradient-at-the-cut",
    table=flow.assign(unit="gru", seed=p.seed),
)

# %% [markdown]
# In the first panel, the state crosses `detach` unharmed, and only the reset changes it. In the
# second, the gradient with `detach` matches the uncut one as far back as token 4, and is then
# exactly 0. The first three tokens helped to make the guess, and the update will not hear of it.

# %% tags=["remove-input"]
state_of, gradient_of = (
    rows.pivot_table("length", "token", "cut") for _, rows in flow.groupby("quantity", sort=False)
)
assert state_of["detach"].equals(state_of["no cut"])
assert not state_of["reset"].equals(state_of["no cut"])
assert np.allclose(gradient_of["detach"].loc[4:], gradient_of["no cut"].loc[4:])
assert (gradient_of["detach"].loc[:3] == 0).all() and (gradient_of["no cut"] > 0).all()

# %% [markdown]
# ## A short run, live
#
# The library's `train` makes a new model, and runs that loop over all the batches. After each epoch
# it finds the perplexity on the validation text, `valid_ppl`, and halves the learning rate, `lr`,
# if there was too little progress.

# %%
run = train(sample, TrainingConfig(p.cell, lr=p.lr, epochs=p.epochs, seed=p.seed))
history = run.history[["lr", "valid_ppl"]].reset_index()
history.round(2)

# %% [markdown]
# Are those good perplexities? We need something to beat. A model that reads nothing at all can
# still guess each word by how common it is.

# %%
counts = np.bincount(sample.train, minlength=len(sample.vocabulary)) + 1  # never 0
unigram = np.exp(-np.log(counts[sample.valid] / counts.sum()).mean())

# %% tags=["hide-input"]
colour = colours([p.cell])[p.cell]
axes = sns.lineplot(history, x="epoch", y="valid_ppl", marker="o", ms=7, color=colour, label=p.cell)
axes.axhline(unigram, color=GREY, linestyle="--", label="word counts alone")
axes.set(ylabel="validation perplexity", ylim=(0, None))
axes.locator_params(axis="x", integer=True)
show(
    axes,
    f"A live run on {len(sample.train):,} tokens with a vocabulary of {len(sample.vocabulary):,} "
    f"words, from seed {p.seed}.",
    "Validation perplexity against epoch, beside a level line for guessing from word counts.",
    name="live-run",
    table=history.assign(unigram_ppl=unigram, unit=p.cell, seed=p.seed),
)

# %% tags=["remove-input"]
say(valid_ppl=run.valid_ppl)
with conclusion():
    assert run.valid_ppl < unigram
    say(
        f"The run reaches a perplexity of {run.valid_ppl:,.0f}, where guessing by how common words",
        f"are gets {unigram:,.0f}. Even so short a run has learnt to use what it has just read.",
    )

# %% [markdown]
# Give it a beginning of your own, and see what it expects.

# %%
beginning = sample.encode(words_of("the company said it", sample))
hidden, _ = run.model(torch.tensor(beginning)[:, None])
best = run.model.logits(hidden[-1, 0]).softmax(0).topk(5)

print("after:", *(sample.vocabulary[token] for token in beginning))
for probability, token in zip(best.values.tolist(), best.indices, strict=True):
    print(f"{probability:4.0%} {sample.vocabulary[token]}")

# %% [markdown]
# ## The networks that this book measures
#
# Training on the whole corpus takes too long for a chapter, so the book comes with
# {term}`recorded runs <recorded run>`, made by the same code. As in the paper, they have a width of
# 50, a BPTT length of 35, and a learning rate that starts at 20. The paper leaves other things
# open, and [our choices](../book/method.md) are on one page.

# %% tags=["hide-input"]
records, source = training_records("main")
epochs_run = pd.concat(
    pd.DataFrame(record["history"]).assign(unit=unit, seed=record["config"]["seed"])
    for unit, record in records.items()
)
names = {"valid_ppl": "validation perplexity", "lr": "learning rate"}
curves = epochs_run.rename(columns=names).melt(
    ["unit", "seed", "epoch"], names.values(), "quantity"
)

lines = {"kind": "line", "dashes": False, "estimator": None, "markeredgewidth": 0}
units = {"hue": "unit", "style": "unit", "palette": colours(records), "markers": markers(records)}
grid = sns.relplot(
    curves, x="epoch", y="value", col="quantity", facet_kws={"sharey": False}, **lines, **units
)
left, right = grid.set(yscale="log", ylabel="").axes.flat
plain_log_ticks(left.yaxis, [150, 200, 300, 500])
plain_log_ticks(right.yaxis, [0.5, 1, 2, 5, 10, 20])
left.set(ylim=(0.9 * epochs_run.valid_ppl.min(), 600), xticks=range(0, curves.epoch.max() + 2, 5))
show(
    grid,
    "Training on all of Penn Treebank: one run of each unit, from seed "
    f"{listed(curves.seed.unique())}. The vertical axes are logarithmic, and the first stops short "
    "of the worst epochs.",
    "Validation perplexity by epoch for the three units, and their falling learning rates.",
    source,
    name="recorded-runs",
)

# %% tags=["hide-input"]
rows = {name: (len(r["history"]), r["valid_ppl"], r["test_ppl"]) for name, r in records.items()}
table = pd.DataFrame.from_dict(rows, "index", columns=["epochs", "validation", "test"])
tabulate(table.rename_axis("unit"), "Perplexity of the same runs at their best.", source, digits=1)
worst, size = epochs_run.valid_ppl[epochs_run.unit == "vrnn"].max(), records["vrnn"]["words"]
with conclusion():
    reached = table.validation
    assert reached["vrnn"] > 1.2 * max(reached["lstm"], reached["gru"]) and worst > size
    say(
        f"Of {size:,} words, the GRU is in effect choosing among {reached['gru']:.0f}, and the",
        f"LSTM among {reached['lstm']:.0f}. The VRNN is far behind, at {reached['vrnn']:.0f}. It",
        "starts worse than a blind guess, and recovers only as the rate comes down.",
    )

# %% [markdown]
# The paper gives all three units one rate, and so do we. [Chapter 11](11_units_compared.ipynb) asks
# what that costs the VRNN.
#
# Do not compare these perplexities with the live run's. That had at most 2,000 words to choose
# from, which is an easier game. And perplexity says how well a network guesses, and not how much it
# remembers. For that, the paper looks at the states.
#
# ## What to take away
#
# - A recurrent network reads one token at a time and carries its memory in a state, which the VRNN
#   rewrites at every step and the GRU and LSTM guard with gates.
# - A tied model scores the next word by the dot product of the state with that word's vector, so
#   states and words can be drawn in one space.
# - Training lowers the perplexity by following errors backwards, but never further than the BPTT
#   length. At each cut, `detach` passes the state's value on and stops its gradient.
#
# ## Exercises

# %% [markdown]
# ```{exercise} What tying saves
# :label: ex-tied-model-1
# How many weights has the live model, and how many would a separate table for scoring add?
# ```

# %% [markdown]
# ```{solution-start} ex-tied-model-1
# :class: dropdown
# ```

# %%
total = sum(weight.numel() for weight in run.model.parameters())
entries, width = run.model.embedding.weight.shape
print(f"{total:,} weights; untied, {entries:,} × {width} = {entries * width:,} more")

# %% [markdown]
# A second table needs one vector for each word, so it costs the size of the vocabulary times the
# width. The unit's own matrices are only width by width. With a large vocabulary, most of a small
# model's weights are therefore word vectors, and tying nearly halves their number.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A gentler rate
# :label: ex-tied-model-2
# Train a VRNN on the sample for two epochs at rate 20, and again at rate 2. Which does better?
# ```

# %% [markdown]
# ```{solution-start} ex-tied-model-2
# :class: dropdown
# ```

# %%
reached = {}
for rate in (20, 2):
    vanilla = train(sample, TrainingConfig("vrnn", lr=rate, epochs=2, seed=p.seed))
    reached[rate] = vanilla.valid_ppl
    print(f"rate {rate}: perplexity {vanilla.valid_ppl:,.0f}")
print("the better rate is", min(reached, key=reached.get))

# %% [markdown]
# A gradient describes the slope only where we stand, and a long step can overshoot. In a VRNN,
# large steps also push the inputs of tanh far from 0, where it is flat and passes little gradient.
# A rate that suits one unit need not suit another.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A gate's half-life
# :label: ex-tied-model-3
# A GRU's update gate stays at $z$, and its proposal at 0. After how many steps has its state
# halved, for $z$ = 0.5, 0.9 and 0.99?
# ```

# %% [markdown]
# ```{solution-start} ex-tied-model-3
# :class: dropdown
# ```

# %%
for z in (0.5, 0.9, 0.99):
    print(f"z = {z}: {np.log(0.5) / np.log(z):.1f} steps")

# %% [markdown]
# Each step multiplies the state by $z$, so after $k$ steps a share $z^k$ is left. That is a half
# when $k = \ln 0.5 / \ln z$. Near 1, a small change in the gate makes a great change in the memory.
# Since each number of the state has its own gate, one network can keep some things for a word and
# others for a paragraph.

# %% [markdown]
# ```{solution-end}
# ```
