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
# # Measure any model
#
# Nearly every network so far was built to the paper's plan, with its output
# {term}`tied <tied model>` to its word vectors. Yours probably is not. It may have several layers,
# or no recurrence at all. **How much does a model that we did not design remember, and from how far
# back?**
#
# The hull indicators cannot say, since they need states that lie among the words. The
# {term}`price` of [chapter 19](19_worth_of_memory.ipynb) and the measures of
# [chapter 21](21_direct_measures.ipynb) need far less. We shall try them on a model simple enough
# to solve by hand, then on a two-layer LSTM, and last on a pretrained transformer.

# %% tags=["parameters"]
corpus = "ptb"  # the LSTM's text: "ptb", "wikitext-2", or the path of your own
tokens = 120000  # training tokens in the sample
vocabulary = 500  # its commonest words; the rest become <unk>
epochs = 2  # passes over the sample
context_tolerance = 0.05  # the rise in perplexity that counts as none
seed = 0  # seeds the LSTM's weights and all sampling

# %% tags=["setup"]
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from memrnn_lib import (
    Capacity,
    MemoryProfile,
    MemrnnError,
    context_price,
    load_corpus,
    measure,
    wrap,
)
from memrnn_lib.book.chapter import checked, conclusion, say, show, tabulate, use_book_style
from memrnn_lib.book.figures import gain_curves, price_by_kind, price_curves
from memrnn_lib.book.findings import recorded_pretrained
from memrnn_lib.measures import by_layer

use_book_style()
p = checked(
    corpus=corpus,
    tokens=tokens,
    vocabulary=vocabulary,
    epochs=epochs,
    context_tolerance=context_tolerance,
    seed=seed,
)

# %% [markdown]
# ## What a measure needs from a model
#
# | Question | Measure | It needs |
# |---|---|---|
# | What is its memory *worth*? | the price | the scores of the next token |
# | How far back is it *affected*? | the {term}`context` | the same |
# | How far back can it *learn*? | the {term}`gradient's reach` | those, and the input vectors |
# | What does it *hold*? | the {term}`read-out` | the input vectors, and a layer's outputs |
#
# None of these mentions gates, tying or even a state. So the library asks for one function, from
# token ids to scores, and listens to the model's parts as that function runs. `wrap` makes the
# connection, and `measure` takes the measurements, which together make a {term}`memory profile`.
#
# ## An echo that we can solve by hand
#
# Take a language of four tokens. Each token repeats the one three places before it with probability
# 0.7, and is each of the other three with probability 0.1. The best model of this language is an
# echo: it keeps each token for two further steps, then bets 0.7 on it. A score of $\ln 7$ for that
# token and 0 for the rest does this, because $7 / (7 + 1 + 1 + 1) = 0.7$.

# %%
random = np.random.default_rng(p.seed)


def echoing(distance: int) -> np.ndarray:
    """Each token is the one `distance` before it, plus a step that is mostly 0."""
    steps = random.choice(4, 30_000, p=[0.7, 0.1, 0.1, 0.1])
    return steps.reshape(-1, distance).cumsum(axis=0).ravel() % 4


class Delay(nn.Module):
    def forward(self, x: Tensor) -> Tensor:  # (batch, time, width), two steps late
        return functional.pad(x, (0, 0, 2, 0))[:, :-2]


echo = nn.Sequential(nn.Embedding.from_pretrained(np.log(7) * torch.eye(4)), Delay())
echoes = echoing(3)
print(echoes[:18])

# %% [markdown]
# A bet that wins costs a {term}`loss` of $-\ln 0.7 = 0.357$, and one that loses $-\ln 0.1 = 2.303$.
# In the intact text the echo wins seven times in ten, so its mean loss is
# $0.7 \times 0.357 + 0.3 \times 2.303 = 0.940$. Its {term}`perplexity` is $e^{0.940} = 2.56$.
#
# Now leave it only the last token, or the last two. They say nothing of the token that counts, so
# the best hedge gives each answer 1/4, and has a perplexity of 4. The price of one token, and of
# two, is thus $4 / 2.56 - 1 = 56\%$. With three it has all that it needs, and the price is 0.
#
# The bits are the extra loss, summed over all those lengths and divided by $\ln 2$:
#
# $$
# \frac{2 \times (\ln 4 - 0.940)}{\ln 2} = 1.29 .
# $$
#
# They are all spent by a length of 2, which is therefore the {term}`span`. The library knows
# nothing of echoes, and never looks inside this one. Does it agree?

# %%
found = context_price(wrap(echo), echoes, horizon=6, seed=p.seed)
print(found)
print("price by tokens known:", found.curve.price.round(2).abs().to_dict())
assert abs(found.summary().bits - 1.29) < 0.2 and found.summary().span == 2

# %% [markdown]
# It does, to within the luck of its sample of cuts.
#
# ## A two-layer LSTM of our own
#
# Here is a model written with no thought of this book. It has two {term}`layers <layer>`, states
# wider than its word vectors, and an output layer of its own. As is torch's habit, it takes time as
# its first axis. We train it briefly, with a plain loop.

# %%
text = load_corpus(p.corpus).sample(p.tokens, p.vocabulary)


class TwoLayers(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 16)
        self.lstm = nn.LSTM(16, 32, num_layers=2)
        self.output = nn.Linear(32, words)

    def forward(self, ids: Tensor) -> Tensor:  # (time, batch)
        return self.output(self.lstm(self.embedding(ids))[0])


torch.manual_seed(p.seed)
model = TwoLayers(len(text.vocabulary))
shares = np.bincount(text.train, minlength=len(text.vocabulary)) / len(text.train)
model.output.bias.data = torch.tensor(shares + 1e-6).log().float()  # a head start
optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
stretches = torch.tensor(text.train).unfold(0, 36, 35).T
for _ in range(p.epochs):
    for batch in stretches[:, torch.randperm(stretches.shape[1])].split(16, dim=1):
        optimiser.zero_grad()
        scores = model(batch[:-1]).flatten(0, 1)
        functional.cross_entropy(scores, batch[1:].flatten()).backward()
        optimiser.step()

# %% [markdown]
# The library hands a model its tokens with the {term}`batch` first. This model would take each row
# for a moment in time, and raise no error. Every prediction would then depend on the wrong tokens,
# and we should conclude that it has no memory. So `wrap` tries a model before it trusts it: it
# changes one sequence of a batch, and checks that the others' scores stay as they were.

# %%
try:
    wrap(model)
except MemrnnError as refusal:
    print(refusal)

# %% [markdown]
# We do as the message says. `wrap` finds the word vectors and the LSTM by itself. To keep this page
# quick, we ask for only three measures, at few places and over a short past.

# %%
wrapped = wrap(model, logits=lambda ids: model(ids.T).transpose(0, 1))
report = measure(
    wrapped,
    text.valid[:6_000],
    measures=["price", "context", "capacity"],
    max_context=12,
    positions=800,
    seed=p.seed,
    context_tolerance=p.context_tolerance,
)
print(report.conclusion, *report.cautions, sep="\n\n")

# %% [markdown]
# The report answers with the price, and keeps the other measures as evidence.
# `report.write("report")` saves it all as a page. The read-out, for one, can look at each layer by
# itself: it gives the share of a word that the layer holds so many steps later.

# %% tags=["hide-input"]
layers = by_layer(report.tables["read_out_shuffled"])
layers = {"lower layer": layers["lstm.0"], "upper layer": layers["lstm.1"]}
show(
    gain_curves({"": layers}),
    "What each of the LSTM's layers holds of shuffled words, which cannot give each other away. "
    f"Bands are 95% intervals, cut off at the axis, for the one network of seed {p.seed}.",
    "The share held against lag, with a falling curve for each of the two layers.",
    name="lstm-held-by-layer",
)
lower, upper = map(Capacity.of, layers.values())
say(lower=float(lower), upper=float(upper), bits=report.profile.summary().bits)

# %% tags=["remove-input"]
with conclusion():
    assert min(lower.low, upper.low) > 0 and max(lower, upper) < 1
    say(
        "Both layers hold something of the past, but less than one word's worth: summed over the",
        f"lags, they hold {lower:.2f} and {upper:.2f}. Those are their capacities. This is one",
        "small network, trained for seconds, but the recipe is the same for one trained for weeks.",
    )

# %% [markdown]
# ## A pretrained transformer
#
# A {term}`transformer` carries no state from step to step. At each token it looks back over the
# earlier ones, through {term}`attention`, as far as a fixed limit. DistilGPT2 is a small one, made
# from GPT-2 {cite:p}`radford2019` by distillation {cite:p}`sanh2019`. It has six layers, called
# blocks, and a limit of 1,024 tokens. Its tokens are pieces of words, so its lengths and its
# perplexity are not in quite the same units as ours. One command measures it:
#
# ```sh
# memrnn assess hf:distilbert/distilgpt2 --corpus ptb
# ```
#
# That takes [the `hf` extra](../book/manual/install.md#extras), a download and some minutes, so we
# show its recorded profile.

# %% tags=["hide-input"]
recorded = recorded_pretrained()
gpt = replace(MemoryProfile.from_tables(recorded.tables), context_tolerance=p.context_tolerance)
if gpt.price:
    curves = price_by_kind(gpt.price.kinds.query("kind in ['all', 'seen only before the cut']"))
    show(
        price_curves({"": curves}, noun="tokens"),
        "DistilGPT2's price of context on Penn Treebank, for all tokens and for the rarer ones "
        "that had occurred only before the cut. Lengths are pooled between powers of two. "
        "Bands are 95% intervals, and some run off the figure.",
        "The price against the number of tokens known, for all tokens and for repeated ones.",
        recorded.source,
        name="distilgpt2-price-by-kind",
    )
else:
    say("> **Not recorded:** DistilGPT2's price of context. The command above measures it.")
formats = {"bits": ".3g", "span": ".0f", "context": ".0f", "capacity_shuffled": ".2f"}
columns = {
    name: [profile.interval(each).brief(spec).replace("nan", "–") for each, spec in formats.items()]
    for name, profile in {"two-layer LSTM": report.profile, "DistilGPT2": gpt}.items()
}
columns["no memory"] = ["0", "1", "1", "0"]
tabulate(
    pd.DataFrame(columns, ["bits", "span", "context", "capacity, shuffled words"]),
    f"Each column is one trained model, with 95% intervals over the text. Lengths are in each "
    f"model's own tokens, and the context is at a tolerance of {100 * p.context_tolerance:g}%. The "
    "capacity is that of the layer that holds most; DistilGPT2's counts only the leading "
    "directions of its wide inputs.",
    f"the LSTM computed in this build; DistilGPT2 {recorded.source}",
)

# %% tags=["remove-input"]
if gpt.price:
    with conclusion():
        bits, span = gpt.interval("bits"), gpt.interval("span")
        assert bits.low > 20 and span.mean > 50 and gpt.price.about.cuts[0] < 100
        assert curves["seen only before the cut"].price_low[128] > curves["all"].price_high[128]
        say(
            f"**DistilGPT2's memory is worth up to about {bits.mean:.0f} bits, over a span of some",
            f"{span.mean:.0f} tokens.** Both are rough. So large a model is slow to price, and",
            f"we cut the text at only {gpt.price.about.cuts[0]:.0f} places, which is why the",
            "intervals are so wide. The price is also an upper bound, and a few other pasts may be",
            "a poor hedge for so rich a memory. As in [chapter 20](20_what_is_remembered.ipynb),",
            "the far past matters most to a rare word that comes back.",
        )
with conclusion():
    held = gpt.interval("capacity_shuffled").mean
    assert gpt.interval("context").low > 50 and held < 2
    say(
        "The table's *context* agrees that it draws on text from far back. Yet by the read-out,",
        f"its fullest block holds only {held:.1f} earlier tokens' worth.",
    )

# %% [markdown]
# Holding and using are different things. A recurrent network can use only what its state holds. A
# transformer need hold nothing, for it can look the past up again, as a reader with an open book
# need not learn it by heart. Its real memory is all the earlier positions together, and the
# read-out sees just the latest. The price sees whatever reaches the prediction, by any road.
#
# Two prices compare only if the models read the same tokens of the same text, with the same number
# of pasts. These two did not, so the table is no ranking.
#
# DistilGPT2 does tie its output layer to its word vectors, but we still draw no hulls. Tying fixes
# which *directions* of the state favour which words. It does not keep the state near them, as
# [chapter 17](17_same_network.ipynb) shows.
#
# ## What to take away
#
# - The price needs only a model's scores, so it applies to anything that predicts the next token
#   from earlier ones. Unlike the read-out, it also sees what a transformer looks up. But for a
#   large model, a few pasts may give only a loose upper bound.
# - A model that looks ahead or mixes its batch would give tidy, false answers. `wrap` tries it
#   first, and refuses.
# - To measure your own, follow [the manual](../book/manual/your-own.md#a-model-that-you-trained).
#
# ## Exercises

# %% [markdown]
# ```{exercise} A longer echo
# :label: ex-any-model-1
# Let each token repeat the one *six* places before it, again with probability 0.7, and delay the
# echo to match. Predict its perplexity, its bits and its span.
# ```

# %% [markdown]
# ```{solution-start} ex-any-model-1
# :class: dropdown
# ```

# %%
late = wrap(echo, logits=lambda ids: functional.pad(echo[0](ids), (0, 0, 5, 0))[:, :-5])
found = context_price(late, echoing(6), horizon=8, positions=1_000, seed=p.seed)
print(f"{found}; perplexity {found.about.perplexity[0]:.1f}")

# %% [markdown]
# Each bet is as good as before, so the perplexity is still 2.56. But now five lengths are too
# short, and each costs 0.643 bits, which makes 3.2 bits and a span of 5. The echo must carry five
# tokens at once where it carried two. Perplexity cannot see that difference, and the price can.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A model that cheats
# :label: ex-any-model-2
# Make the echo run early instead of late, so that it sees the next token. How much context would it
# seem to need? What does `wrap` say?
# ```

# %% [markdown]
# ```{solution-start} ex-any-model-2
# :class: dropdown
# ```

# %%
try:
    wrap(echo, logits=lambda ids: echo[0](ids.roll(-1, dims=1)))
except MemrnnError as refusal:
    print(refusal)

# %% [markdown]
# It reads each answer from the token to come, so spoiling the past would not trouble it, and it
# would seem to predict well with no context at all. `wrap` changes a late token, sees an earlier
# score move, and refuses. A bidirectional LSTM, or an encoder such as BERT, fails the same trial.

# %% [markdown]
# ```{solution-end}
# ```
