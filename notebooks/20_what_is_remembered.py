# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights]
#     trains: true
# ---

# %% [markdown]
# # What is remembered?
#
# The {term}`price` of the far past is small, but it is a mean over all words, and a mean can hide
# the few that depend on it {cite:p}`fang2024`. Most words can be guessed from the ones just before.
# A name that returns after two sentences cannot, and nor can the bracket that closes a long list.
# So we ask of each prediction in turn: **what does it lose when the far past is taken away?**
#
# Read [chapter 19](19_worth_of_memory.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "gru"  # the unit that reads the passage: "vrnn", "lstm", "gru" or "module:Class"
# A passage of 3 to 60 words, in which <eos> ends a sentence.
sentence = (
    "the judge ordered the airline to pay its pilots after a long strike <eos> "
    "it was not clear how much that would cost or when it would be done a spokesman said <eos> "
    "but the airline said it will appeal and the pilots said they will ask the judge to act again"
)
epochs = 4  # most epochs of training on the program
seed = 0  # seeds the pasts, the program and the network that reads it
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import seaborn as sns
import torch

from memrnn_lib import TrainingConfig, context_price, load_corpus, train
from memrnn_lib.book.chapter import (
    RECORDED,
    bands,
    checked,
    colours,
    conclusion,
    network,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
    widgets,
)
from memrnn_lib.book.figures import words_of
from memrnn_lib.book.findings import VRNN_AT_5, far_prices
from memrnn_lib.measures import KINDS, hedge

use_book_style()
p = checked(
    corpus=corpus, cell=cell, sentence=sentence, epochs=epochs, seed=seed, model_seed=model_seed
)

# %% [markdown]
# ## One passage, word by word
#
# Say that a network gives a word the chance 4% when it has read the whole passage, and that the
# {term}`hedge`, which knows only the last $k$ words, gives it 1%. The chance has been halved twice,
# so the word has lost two {term}`bits`:
#
# $$
# \text{bits lost} = \log_2 \frac{\text{chance, knowing all}}{\text{chance, knowing } k}
# = \log_2 \frac{4\%}{1\%} = 2 .
# $$
#
# To get this for every word and every $k$, we cut a passage at each place in turn, and hedge over
# 32 pasts from elsewhere. The passage is our own, written in the manner of the news on which the
# network was trained. Put yours in place of `p.sentence`.

# %%
net = network(p.corpus, p.cell, p.model_seed)
model = net.run.model
ids = torch.tensor(net.corpus.encode(words_of(p.sentence, net.corpus)))
starts = np.random.default_rng(p.seed).integers(len(net.corpus.valid) - 20, size=32)
pasts = torch.tensor(net.corpus.valid[starts + np.arange(20)[:, None]])  # (word, past)


def from_cut(cut: int) -> np.ndarray:
    """The hedge's log chance of each word from the cut on."""
    read = torch.vstack([pasts, ids[cut:, None].expand(-1, 32)])
    return hedge(-model.token_losses(model(read)[0][19:-1], read[20:]).T.numpy())


whole = from_cut(0)
lost = np.zeros((len(ids), len(ids)))  # by k and by word
for cut in range(1, len(ids)):
    places = np.arange(cut, len(ids))
    lost[places - cut, places] = (whole[cut:] - from_cut(cut)) / np.log(2)

# %% tags=["remove-input"]
words = [net.corpus.vocabulary[token] for token in ids]
widgets.losses(words, lost[1:], net.unit)

# %% tags=["remove-input"]
most = pd.Series(lost[10:21].sum(axis=0) / 11, words).sort_values(ascending=False)
with conclusion(most.head(8).rename("bits lost").to_frame(), "The mean loss at k from 10 to 20."):
    assert set(most.index[:3]) == {"pilots", "judge", "appeal"} and most.iloc[2] > 1
    assert (lost[1] > 0.5).sum() > 2 * (lost[15] > 0.5).sum()
    say(
        "At $k = 1$ words light up all over the passage, for grammar needs the last few words.",
        "Move to the right, and most of them go out. The three that lose most at $k$ from 10 to",
        "20 are the second *pilots*, the second *judge*, and *appeal*. Two have been here before,",
        "and the third belongs to the same story. The network has carried something of the first",
        "sentence right through the second, which mentions none of those words.",
    )

# %% [markdown]
# A few words *gain*, because the true past happened to point the wrong way. And one passage
# proves nothing. We wrote three that repeat their words, and in the other two the repeated words
# hardly lit up.
#
# ## Repeated words in news
#
# For a test, take the networks of chapter 19 and the whole validation text. `context_price` sorts
# every prediction into one of four kinds, by the word that was to be predicted. The *common* words
# are the few, such as *the* and *of*, that make up half of the text. Any other word has been *seen
# since the cut*, or *seen only before the cut*, or else it is *new*. "Before" reaches as far as the
# network's {term}`horizon`, so it is not quite the same stretch for every network.
#
# We compare the kinds at $k$ from 9 to 16, where the last phrase is known and the sentence before
# it is not. By [our rule](../book/analysis.md#the-price-of-context), a kind needs the far past more
# than the common words if the whole interval of the difference in their prices lies above 0.

# %% tags=["hide-input"]
note_unrecorded("price-units")
far = far_prices()
units = [unit for unit in ("gru", "lstm", VRNN_AT_5) if unit in far.index]
needy = [key for key, gap in far.over_common.items() if key[1] in KINDS and gap.low > 0]
if units:
    marks = ["✓ " * (key in needy) for key in far.index]
    cells = (marks + far.price.map(lambda price: price.brief("z.1%"))).unstack("unit")
    shares = far.share[units[0]].map("{:.0%}".format)
    tabulate(
        cells.loc[[*KINDS, "all"], units].assign(share=shares).rename_axis("kind of word"),
        "The price of each kind of word at k from 9 to 16, and its share of the GRU's "
        "predictions. Means of three seeds, with 95% intervals. A tick marks a kind that needs the "
        "far past more than the common words do. With no memory, every price would be 0.",
        RECORDED,
    )

# %% tags=["remove-input"]
BEFORE = "seen only before the cut"
with conclusion():
    gru, lstm = far.price["gru", BEFORE], far.price["lstm", BEFORE]
    assert sorted(key for key in needy if key[0] in units) == [("gru", "new"), ("gru", BEFORE)]
    for unit in ("gru", "lstm"):
        assert far.price[unit].map(lambda price: price.mean).idxmax() == BEFORE
    assert far.price["gru", "common"].mean < 0.01 and far.price[VRNN_AT_5, "all"].high < 0.01
    say(
        "**The GRU needs its far past most for a word that is coming back.** Those seen only",
        f"before the cut are {far.share['gru', BEFORE]:.0%} of the predictions, and their price is",
        f"{gru.mean:.0%}, where that of the common words is under 1%. They come first for the LSTM",
        f"too, at {lstm.mean:.0%}. We had expected that to pass the test, and it does not: its",
        "three seeds differ too much. The VRNN has next to nothing left to lose at this distance.",
    )
    say(
        "The GRU's new words lose a little as well, as *appeal* did in our passage, and they are",
        "many. So it seems to keep the subject of the story, and a leaning towards the words that",
        "it has used. That is far from recalling them: the far past makes a returning word only",
        f"{1 + gru.mean:.1f} times as likely.",
    )

# %% [markdown]
# ## Brackets in program code
#
# In news, memory makes a word somewhat likelier. In a program it can settle the matter: a list that
# opened with `[` must close with `]`. A network needs longer to learn that from real code than this
# page can wait, so we generate a program in which every line has a bracket. It also gives us a
# known answer. There are three kinds of bracket, so a reader who cannot see the opening one has a
# third of the chance of one who can. Its price for that closing bracket is 200%.

# %%
draw, names = random.Random(p.seed), ["i", "n", "x", "row", "sum", "rate", "size"]


def line() -> str:
    opening, closing = draw.choice(["()", "[]", "{}"])
    items = draw.choices(names, k=draw.choice([1, 1, 2, 3, 4, 6]))
    return f"{draw.choice(names)} = {opening}{', '.join(items)}{closing}\n"


program = [line() for _ in range(6000)]
print(*program[:4], sep="", end="")

# %% [markdown]
# A small LSTM learns to read it, one character at a time. To try real code, give `load_corpus` a
# folder of your own, and train for a minute or more.

# %%
with TemporaryDirectory() as folder:
    file = Path(folder, "program.py")
    file.write_text("".join(program), encoding="utf-8")
    code = load_corpus(file, tokens="characters")
adam = {"optimizer": "adam", "lr": 0.02, "min_lr": 0.001, "min_improvement": 0.0001}
config = TrainingConfig("lstm", 32, 16, width=32, epochs=p.epochs, seed=p.seed, **adam)
run = train(code, config)
found = context_price(run.model, code.valid, horizon=32, positions=600, seed=p.seed)
print(found)

# %% [markdown]
# `found.predictions` has a row for every prediction that was tried, and `found.by` prices any
# groups of them that we care to name. We set the closing brackets apart, and ask of each whether
# its opening bracket is among the last $k$ characters.

# %%
characters = pd.Series(np.array(code.vocabulary)[code.valid])
opens = characters.isin([*"([{"])
opened_at = characters.index.to_series().where(opens).ffill().to_numpy()

tried = found.predictions
closes = characters.isin([*")]}"]).to_numpy()[tried.position]
in_view = tried.position - opened_at[tried.position] <= tried.context
bracket = np.where(in_view, "bracket, opening seen", "bracket, opening unseen")
group = np.where(closes, bracket, "any other")
by_group = found.by(pd.Series(group, name="character"))
by_group.round(2)

# %% tags=["hide-input"]
kind = pd.Series(np.where(closes, "closing brackets", "all others"), name="characters")
up_to = ((tried.context + 3) // 4 * 4).rename("k")
by_k = found.by([kind, up_to]).rename(columns={"price_low": "low", "price_high": "high"})
by_k = by_k.reset_index()
palette = colours(by_k.characters)
axes = sns.lineplot(
    by_k, x="k", y="price", hue="characters", style="characters", palette=palette, estimator=None
)
bands(axes, by_k, "k", "characters", palette)
axes.axhline(0, color="black", linewidth=1, label="no memory")
axes.set(xlabel="k, the characters that are known", ylabel="price", xticks=range(4, 33, 4))
axes.yaxis.set_major_formatter("{x:.0%}")
show(
    axes,
    "The price of each kind of character, for one small LSTM on the generated program. A point "
    "pools the four values of k up to its own, and the bands are 95% intervals.",
    "The price of the closing brackets starts high and falls slowly. That of all other characters "
    "is near zero from the second point on.",
    name="price-of-brackets",
    table=by_k,
    height=3.2,
)

# %% tags=["remove-input"]
say(bits=found.summary().bits, valid_ppl=run.valid_ppl)
with conclusion():
    unseen, seen = by_group.price[["bracket, opening unseen", "bracket, opening seen"]]
    later = tried.context.between(9, 16)
    overall, pooled = found.by(later).price[True], found.by([later, kind]).price[True]
    assert unseen > 0.5 and abs(seen) < 0.1 and abs(pooled["all others"]) < 0.02
    assert pooled["closing brackets"] > 8 * overall > 0
    say(
        "**The network has learnt its brackets, and they are all that it needs the far past for.**",
        f"A closing bracket costs {unseen:.0%} when its opening is out of view, against the 200%",
        "of a perfect reader, and next to nothing once it is in view. At $k$ from 9 to 16 the",
        f"closing brackets cost {pooled['closing brackets']:.0%}, while the mean over all",
        f"characters is only {overall:.1%}. By that mean you might judge nine characters to be",
        "nearly enough, and get a reader that cannot close a long list.",
    )

# %% [markdown]
# ## What to take away
#
# - A low mean price does not show that the far past is idle. A few predictions may lose a great
#   deal, while the rest lose little or nothing.
# - For a GRU on news, the rarer words that come back lose most. In a program, the closing brackets
#   do.
# - Before you shorten a model's context, price the tokens that you care about, with `by`.

# %% [markdown]
# ## Exercises
#
# ```{exercise} How a mean hides
# :label: ex-remembered-1
# One word in fifty has a price of 200%, and the others have none. What is the price of the whole
# text? It is not 4%.
# ```

# %% [markdown]
# ```{solution-start} ex-remembered-1
# :class: dropdown
# ```

# %%
print(f"{3 ** (1 / 50) - 1:.1%}")

# %% [markdown]
# Perplexity is a geometric mean, so we average losses and not prices. A price of 200% is a factor
# of 3, and spread over fifty words it is the fiftieth root of 3. The whole text costs about 2%,
# which passes for small, though one word in fifty has gone from certain to a guess among three.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Without being told
# :label: ex-remembered-2
# We knew that we should look at brackets. Suppose that we had not. Group the predictions at $k$
# over 8 by their character, and list those that lose most.
# ```

# %% [markdown]
# ```{solution-start} ex-remembered-2
# :class: dropdown
# ```

# %%
character = pd.Series(np.array(code.vocabulary)[tried.token]).where(tried.context > 8)
found.by(character).nlargest(5, "price").round(2)

# %% [markdown]
# A network that has learnt its brackets puts the three closing ones first, ahead of all the rest.
# Take care with such a list on a large vocabulary: among thousands of tokens, some will come high
# by luck. `found.needy` allows for that, and lists only the tokens that clearly need the past.

# %% [markdown]
# ```{solution-end}
# ```
