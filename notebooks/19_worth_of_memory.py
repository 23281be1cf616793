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
# # What is memory worth?
#
# The paper asked how much a network remembers, and its hulls could not tell us. So let us ask what
# memory is *for*. A language model keeps the past in order to predict the future. Take the past
# away, and whatever the predictions lose is what the memory was worth. This chapter makes that into
# a measure, and answers the paper's question with it: **how much does a network remember, and from
# how far back?**
#
# Read [chapter 3](03_tied_model.ipynb) first, for the loss and perplexity.

# %% tags=["parameters"]
corpus = "ptb"  # the text of the live networks: "ptb", "wikitext-2", or a path
limit = 3  # how many words the limited network of the last exercise may see
tokens = 40000  # training tokens of the small networks
epochs = 2  # most epochs of their training
seed = 0  # seeds their weights, the cuts and the pasts
window = 15  # the window length W at which SCFM is read, from 1 to 35
tolerance = 0.05  # the rise in perplexity that counts as small

# %% tags=["setup"]
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import seaborn as sns
import torch

from memrnn_lib import MemoryProfile, TrainingConfig, context_price, load_corpus, train
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    colours,
    conclusion,
    label,
    markers,
    network,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.experiments import recorded
from memrnn_lib.book.figures import plain_log_ticks
from memrnn_lib.book.findings import (
    FIVE_WORDS,
    FULL,
    LIMITS,
    PERPLEXITY,
    VRNN_AT_5,
    Interval,
    ablation_costs,
    compared,
    enough_words,
    known_memories,
    means_table,
    price_tables,
    priced,
    prices,
    recorded_pretrained,
    rows_of,
    summed_up,
)
from memrnn_lib.measures import hedge

use_book_style()
p = checked(
    corpus=corpus,
    limit=limit,
    tokens=tokens,
    epochs=epochs,
    seed=seed,
    window=window,
    tolerance=tolerance,
)

# %% [markdown]
# ## A text that we can price by hand
#
# Toss a coin. For heads write *cat so meow*, and for tails *dog so woof*. Do it again and again,
# and let a perfect reader guess each next word. Here is the chance that it gives to the right one.
#
# | Just read | To guess | Seeing one word | Seeing all |
# |---|---|---|---|
# | *cat* or *dog* | *so* | 1 | 1 |
# | *so* | the sound | ½ | 1 |
# | the sound | the next animal | ½ | ½ |
#
# {term}`Perplexity <perplexity>` is one over the geometric mean of these chances. With one word it
# is $\sqrt[3]{1 \times 2 \times 2} = 1.587$, and with all of them $\sqrt[3]{2} = 1.260$. So having
# no memory makes the reader $1.587 / 1.260 - 1 = 26\%$ worse. We call that the {term}`price` of
# seeing only one word. The price of seeing two is 0, since nothing foretells a coin.
#
# In general, let $\ell$ be a word's {term}`loss` for a reader who has seen everything, and $\ell_k$
# its loss for one who knows only the last $k$ words. Then
#
# $$
# \begin{aligned}
# \text{price}(k) &= \exp(\text{mean of } \ell_k - \ell) - 1, \cr
# \text{bits} &= \sum_{k \ge 1} \frac{\text{mean of } \ell_k - \ell}{\ln 2}.
# \end{aligned}
# $$
#
# The second line sums the whole curve up. Cut the text somewhere, and hide all that came before.
# The reader does worse on the next word, a little worse on the one after, and so on until it has
# caught up. The {term}`bits` are all that it loses on the way, so they are what its memory would
# have carried over the cut. One bit is the worth of knowing one toss of a coin: it doubles the
# chance of the text that follows. Our reader needs the toss at one cut in three, so it carries ⅓ of
# a bit. For a perfect reader this is the text's *excess entropy* {cite:p}`crutchfield2001`, less
# what the present word gives.
#
# The {term}`span` says from how far back: it is the $k$ by which nine tenths of the bits have been
# lost. A reader with no memory has 0 bits, and by convention a span of 1.

# %%
tosses = np.random.default_rng(0).choice(["cat so meow", "dog so woof"], 3000)


def counted_loss(story: list[str], k: int) -> float:
    """The loss of a reader who sees k words, and learns by counting."""
    seen = [tuple(story[t - k : t + 1]) for t in range(k, len(story))]
    with_next, without = Counter(seen), Counter(each[:-1] for each in seen)
    return -np.mean([np.log(with_next[each] / without[each[:-1]]) for each in seen])


story = " ".join(tosses).split()
extra = np.array([counted_loss(story, k) - counted_loss(story, 6) for k in (1, 2, 3)])
print(f"price {np.expm1(extra).round(2)}, bits {extra.sum() / np.log(2):.2f}")

# %% [markdown]
# ## The slow way: train without it
#
# For real text we have no perfect reader, but we can train one network for each $k$. That is the
# LSTM of [chapter 15](15_known_systems.ipynb#a-trained-network-with-no-memory), which starts afresh
# for every prediction and reads only the last few words. We trained it on Penn Treebank with six
# limits, by the paper's recipe, and set each beside the full LSTM.

# %% tags=["remove-input"]
note_unrecorded("round-2-ngram")
known = known_memories(p.window)
retrained = prices(known)
means = known.groupby(["measure", "unit"], sort=False).value.mean()
with conclusion(means_table(known, {PERPLEXITY: ".1f"}), "Perplexity by the words seen."):
    none, two, five, ten = (retrained[k] for k in (1, 2, 5, 10))
    assert none.mean > 2 * two.mean > 2 * five.mean and five.low > p.tolerance > ten.mean
    assert enough_words(retrained, p.tolerance) is None
    say(
        f"**Without its memory, the LSTM predicts {none.mean:.0%} worse:** its perplexity is",
        f"{means[PERPLEXITY, 1]:.0f} in place of {means[PERPLEXITY, FULL]:.0f}. One more word",
        f"brings the price down to {two.mean:.0%}, and five words to {five.mean:.0%}. Ten cost",
        f"about {ten.mean:.0%}, though our seeds are too few to be sure that any of the limits",
        f"stays within {100 * p.tolerance:g}%.",
    )
with conclusion(means_table(known, {"SCFM": ".2f"}), "SCFM by the words seen."):
    assert abs(means["SCFM", FULL] - means["SCFM", 5]) < 0.05 and retrained[5].low > 0
    say(
        "So there is real memory beyond five words, which the paper's score hardly sees. At",
        f"W = {p.window} the five-word network's SCFM is {means['SCFM', 5]:.2f}, and the full",
        f"LSTM's {means['SCFM', FULL]:.2f}.",
    )
if 1 in retrained:
    say(source=RECORDED, no_memory_price=retrained[1].mean)

# %% [markdown]
# This is the soundest way to price context, and it has been used on far larger models
# {cite:p}`oconnor2021`. But it takes a training for each $k$, and it prices a recipe, not the
# network in your hands. We want the same answer from one network that is already trained.
#
# ## The hedge
#
# The obvious short cut is to keep the last $k$ words and *replace* the earlier ones with other
# text. Try that on the coin's reader, and say that it is 99% sure of the sound. Half of the time we
# put the wrong animal before *so*, and it gives the right sound a chance of 1%. The geometric mean
# of 0.99 and 0.01 is about 1/10. So its perplexity rises by $\sqrt[3]{10} - 1 = 115\%$, for a
# memory that is worth 26%.
#
# We have not made the reader forget. We have lied to it, and it has bet on the lie. A reader who
# really saw one word would know that it did not know, and would hedge its bet.
#
# So let us do the hedging for it. Read *so* twice, once after each possible past, and average the
# two predictions. The chance of *meow* is (0.99 + 0.01) / 2 = ½, just what the one-word reader
# gave.
#
# As the text goes on, it tells us which past was the likelier. Suppose that our animal speaks
# twice, *so meow so meow*. We give each past a weight, in proportion to the chance that it gave to
# all the words since the cut.
#
# | Past | First *meow* | Weight after it | Second *meow* |
# |---|---|---|---|
# | *cat* | 0.99 | 0.99 | 0.99 |
# | *dog* | 0.01 | 0.01 | 0.01 |
# | The hedge | ½ | | 0.99² + 0.01² = 0.98 |
#
# This weighted average is the {term}`hedge`. With $m$ for a past, and $x_1, x_2, \dots$ for the
# words to be predicted after the cut, it is
#
# $$
# q(x_k) = \frac{\sum_m p(x_1, \dots, x_k \mid m)}{\sum_m p(x_1, \dots, x_{k-1} \mid m)} ,
# $$
#
# and $\ell_k = -\ln q(x_k)$. It is a real predictor, made of the network itself, and it knows
# nothing of the true past.


# %%
def hedged(chances: np.ndarray) -> np.ndarray:  # from (..., past, word) to (..., word)
    so_far = chances.cumprod(axis=-1).mean(axis=-2)
    return so_far / np.insert(so_far[..., :-1], 0, 1, axis=-1)


print(hedged(np.array([[0.99, 0.99], [0.01, 0.01]])).round(2))

# %% [markdown]
# ### On a trained network
#
# A real text has too many possible pasts to try them all, so we draw a few from elsewhere in it. We
# favour those after which the first word that we do know is likely. The library's `context_price`
# does this at thousands of cuts. Here it makes 200, and we repeat its work at the same places.

# %%
net = network(p.corpus, "lstm")
model, text = net.run.model, torch.tensor(net.corpus.valid)
found = context_price(model, text, horizon=10, positions=200, pasts=8, seed=p.seed)
cuts = torch.tensor(found.predictions.query("context == 1").position.to_numpy()) - 1

# %%
torch.manual_seed(p.seed)
pasts, passages = text.unfold(0, 10, 1), text.unfold(0, 11, 1)[cuts]


def chances_after(past: torch.Tensor) -> np.ndarray:
    """The chance given to each word of each passage, but the first."""
    ids = torch.hstack([past, passages]).T
    return (-model.token_losses(model(ids)[0][10:-1], ids[11:])).exp().T.numpy()


pool = pasts[torch.randint(len(pasts), (500,))]
fits = model.logits(model(pool.T)[0][-1]).softmax(-1)[:, passages[:, 0]]
drawn = pool[torch.multinomial(fits.T, 8, replacement=True)]  # 8 pasts for each cut
chances = np.stack([chances_after(drawn[:, m]) for m in range(8)], axis=1)
bits = np.log2(chances_after(pasts[cuts - 10]) / hedged(chances)).mean(axis=0).sum()

assert np.allclose(np.log(hedged(chances)), hedge(np.log(chances)))
print(f"Bits within ten words: by hand {bits:.1f}, library {found.summary().bits:.1f}")

# %% tags=["remove-input"]
with conclusion():
    assert abs(bits - found.summary().bits) < 0.4
    say("The two agree. They draw different pasts, so they need not match to the last digit.")

# %% [markdown]
# The library adds two things. It mixes in the prediction from no past at all, which helps a model
# that carries more than a few pasts can cover. And unless it is told the longest $k$, the
# {term}`horizon`, it finds one: it looks further back for as long as that clearly helps.
#
# ## Does it find the truth?
#
# We tried the hedge on the networks that come with this book, and then fixed
# [two tests](../book/analysis.md#the-price-of-context). Only after that did we train three new
# networks of each unit, and price them with 32 pasts. The first test is that the hedge should come
# near the price by retraining. Summed over the six limits, the two extra losses must be within a
# factor of 1.5.

# %% tags=["hide-input"]
curves = price_tables("price")
note_unrecorded("price-units")
ways = {"by retraining": retrained}
if "lstm" in set(curves.unit):
    by_k = curves[curves.unit == "lstm"].groupby("context")
    ways["by the hedge"] = {k: summed_up(by_k.get_group(k), "price") for k in LIMITS}
ways["by replacing"] = ablation_costs("replaced")
cells = {way: {k: each.brief("z.1%") for k, each in by_k.items()} for way, by_k in ways.items()}
tabulate(
    pd.DataFrame(cells).rename_axis("k"),
    "The LSTM's rise in perplexity when it knows only k words, with 95% intervals. "
    "With no memory, every entry would be 0.",
    RECORDED,
)

# %% tags=["remove-input"]
lost = {way: sum(np.log1p(k.values).mean() for k in by_k.values()) for way, by_k in ways.items()}
with conclusion():
    times = lost["by replacing"] / lost["by retraining"]
    assert times > 1.5
    say(
        f"Replacing fails the test: it finds {times:.1f} times the loss that retraining does. It",
        "misleads a real network just as it misled the coin's reader.",
    )
with conclusion():
    times = lost["by the hedge"] / lost["by retraining"]
    assert 1 / 1.5 < times < 1.5
    say(f"**The hedge passes: it finds {times:.2f} times the loss, with no new training.**")
with conclusion():
    gaps = {k: ways["by the hedge"][k].mean - retrained[k].mean for k in LIMITS}
    assert gaps[1] > 0 > max(gaps[5], gaps[10], gaps[20])
    say(
        "The sums agree better than the rows do. The hedge is dearer at one word, and cheaper from",
        "five on. Neither is the truth: each is one way to predict from $k$ words, and the",
        "cheaper one shows that the other could be bettered.",
    )

# %% [markdown]
# The second test is to find a memory that we know. The LSTM that sees five words must have a price
# at $k = 1$, and from $k = 5$ on it must have none, to within 0.1%.

# %% tags=["remove-input"]
with conclusion():
    limited = curves[curves.unit == FIVE_WORDS].set_index("context")
    at_one = limited.loc[[1]]
    assert len(at_one) == 3 and (at_one.price_low > 0).all()
    assert limited.price[limited.index >= 5].abs().max() < 0.001
    say(
        "**It passes that too, with every seed.** The figure below shows the curve, which starts",
        f"at {at_one.price.mean():.0%} and meets zero at five words. This is the easier test: once",
        "the limit is reached, every past gives the same prediction.",
    )

# %% [markdown]
# ## How much, and from how far back
#
# Here are the paper's three units. The vanilla RNN, or VRNN, is trained at the [learning rate that
# suits it](11_units_compared.ipynb#one-learning-rate-for-three-units). For scale the table adds
# DistilGPT2, which reads the same text with over a hundred times as many weights. It is a
# {term}`transformer`: it carries no state, but looks back over the text itself.

# %% tags=["hide-input"]
units = [unit for unit in ("gru", "lstm", VRNN_AT_5, FIVE_WORDS) if unit in set(curves.unit)]
shown = curves[curves.unit.isin(units)]
if len(shown):
    shown = shown[shown.context <= 50][["unit", "seed", "context", "price"]]
    palette = colours(units) | {FIVE_WORDS: "grey"}
    axes = sns.lineplot(
        shown,
        x="context",
        y="price",
        hue="unit",
        style="unit",
        palette=palette,
        markers=markers(units),
        markevery=[0, 1, 2, 4, 9],
        markeredgewidth=0,
        markersize=6,
        dashes=False,
        errorbar=("pi", 100),
    )
    axes.axhline(0, color="black", linewidth=1, label="no memory")
    axes.set(xscale="log", xlabel="k, the words that are known", ylabel="price")
    axes.yaxis.set_major_formatter("{x:.0%}")
    plain_log_ticks(axes.xaxis, [1, 2, 3, 5, 10, 20, 50])
    show(
        axes,
        "The price of knowing only the last k words of Penn Treebank. A line is the mean of three "
        "seeds, and its band runs from the lowest to the highest.",
        "For each unit, a curve falls towards zero as k grows.",
        RECORDED,
        name="price-by-context",
        table=shown,
        height=3.6,
    )

# %% tags=["hide-input"]
table = priced()
formats = {"bits": ".2f", "span": ".0f", PERPLEXITY: ".0f"}
result = {(u, m): summed_up(rows_of(table, u, m)) for u in units for m in formats}
entries = {label(u): [result[u, m].brief(spec) for m, spec in formats.items()] for u in units}
summary = pd.DataFrame.from_dict(entries, "index", columns=list(formats)).rename_axis("model")
large = MemoryProfile.from_tables(recorded_pretrained().tables)
if large.price:
    row = large.price.summary()
    ends = [large.interval(name).brief(".0f") for name in ("bits", "span")]
    summary.loc["DistilGPT2"] = [*ends, None]
if len(summary):
    summary.loc["no memory"] = ["0", "1", None]
    tabulate(
        summary,
        "Means of three seeds, with 95% intervals. The span is in words. DistilGPT2 is one model, "
        "priced with 16 pasts; it reads pieces of words, and its span counts those.",
        RECORDED,
    )

# %% tags=["remove-input"]
with conclusion():
    gru, lstm, vrnn = (result[unit, "bits"] for unit in ("gru", "lstm", VRNN_AT_5))
    back = {unit: result[unit, "span"].mean for unit in ("gru", "lstm", VRNN_AT_5)}
    for more, less in pairwise(("gru", "lstm", VRNN_AT_5)):
        assert compared(rows_of(table, more, "bits"), rows_of(table, less, "bits")).low > 0
        assert compared(rows_of(table, less, PERPLEXITY), rows_of(table, more, PERPLEXITY)).low > 0
    assert back["gru"] > back["lstm"] > 2 * back[VRNN_AT_5] and vrnn.low > 0 and 2 < gru.mean < 3
    say(
        f"**The GRU carries {gru.mean:.1f} bits, nine tenths of them from its last",
        f"{back['gru']:.0f} words. The LSTM carries {lstm.mean:.1f} bits over a span of",
        f"{back['lstm']:.0f} words, and the VRNN {vrnn.mean:.1f} over {back[VRNN_AT_5]:.0f}.**",
        "The paper is right that gates help a unit to remember. But it puts the LSTM first, and",
        "here the GRU both remembers more and predicts better, beyond the luck of the seeds.",
    )
    say(
        "So the best of them brings from the past what two or three tosses of a coin would tell.",
        "That may sound little, but each word spends a part of it, and each word adds to it.",
    )
if large.price:
    with conclusion():
        assert (
            row.bits_low > 5 * result["gru", "bits"].mean
            and row.span > 2 * result["gru", "span"].mean
        )
        say(
            f"DistilGPT2's bound is on another scale, at about {row.bits:.0f} bits. The model is",
            f"slow, so it got only {large.price.about.cuts[0]} cuts, and {row.pasts:.0f} pasts are",
            "a poor hedge for so rich a memory. The true figure may be far lower.",
        )

# %% [markdown]
# ## How far to trust it
#
# We were hard on the paper's score, and must be as hard on ours.
#
# **The price is an upper bound.** The hedge is one predictor that knows $k$ words, and a better one
# would lose less. With a single past it is hardly a hedge, and each further past improves it. So
# the bits depend on how many pasts we can afford. Our rule calls them *settled* if going from 16
# pasts to 32 lowers them by under 5%.

# %% tags=["hide-input"]
settling = price_tables("price_settling")
if len(settling):
    settling = settling[settling.unit.isin(units)]
    by_pasts = settling.pivot_table("bits", "unit", "pasts").reindex(units).dropna()
    tabulate(
        by_pasts.rename(label).rename_axis(columns=None),
        "The mean bits of the same networks, with 1 to 32 pasts.",
        RECORDED,
        digits=2,
    )

# %% tags=["remove-input"]
with conclusion():
    three = ["gru", "lstm", VRNN_AT_5]
    assert len(settling)
    fall = 1 - by_pasts.loc[three, 32] / by_pasts.loc[three, 16]
    spans = settling.groupby(["unit", "pasts"]).span.mean()
    assert fall.min() > 0.05 and (by_pasts.loc[three].diff().iloc[1:] < 0).all(axis=None)
    assert spans["lstm", 1] > 1.3 * spans["lstm", 32]
    say(
        f"**They have not settled.** The last doubling still takes off {fall.min():.0%} to",
        f"{fall.max():.0%}, so the true figures are lower than ours, and we cannot say by how",
        f"much. The span moves too: the LSTM's falls from {spans['lstm', 1]:.0f} words with one",
        f"past to {spans['lstm', 32]:.0f} with 32. What stays put is the order of the three units.",
    )

# %% [markdown]
# **It prices use, not storage.** A network may hold a word perfectly, and the price will not see it
# unless it helps to predict. For the same reason, the bits belong to a network *and a text*: on
# random words nothing is worth remembering. Here are the networks that come with this book, each
# on the text that it was trained on.

# %% tags=["hide-input"]
shipped = "price-shipped", "price-shipped-rate-5", "price-wikitext-2"
note_unrecorded(*shipped)
networks = recorded(*shipped, study="price", table="price_about")
networks = networks.assign(unit=networks.cell.mask(networks.lr == 5, VRNN_AT_5))
if len(networks):
    cells = {}
    for each in networks.itertuples():
        own = Interval(each.bits, each.bits_low, each.bits_high)
        cells.setdefault(each.corpus, {})[each.unit] = f"{own.brief('z.2f')}, span {each.span}"
    tabulate(
        pd.DataFrame(cells).rename_axis("unit"),
        "Bits and span, with 32 pasts. Each is one network, so its interval allows for the luck of "
        "the text and not for that of training.",
        RECORDED,
    )

# %% tags=["remove-input"]
with conclusion():
    carried = networks.set_index(["corpus", "unit"]).sort_index()
    news, wiki = carried.loc["ptb"], carried.loc["wikitext-2"]
    for unit in ("gru", "lstm"):
        assert wiki.bits_low[unit] > news.bits_high[unit] and wiki.span[unit] > news.span[unit]
    assert wiki.bits_low["gru"] > wiki.bits_high["lstm"]
    assert wiki.span_low["lstm"] <= wiki.span["gru"] <= wiki.span_high["lstm"]
    assert max(news.bits_high["vrnn"], wiki.bits_high["vrnn"]) < 0.2
    say(
        "On Wikipedia's articles both gated units carry more than on news, and from further back.",
        "The GRU still carries more, but the two spans are now alike. At the paper's learning",
        "rate, the VRNN carries next to nothing on either text.",
    )

# %% [markdown]
# **It is a mean.** A memory that matters greatly to one word in a hundred adds little to it.
# [The next chapter](20_what_is_remembered.ipynb) looks at the words one by one.
#
# ## A network of your own
#
# Any model that predicts tokens can be priced. Here is a GRU with two layers, trained for a few
# seconds on a small sample. Change the unit, the layers or the text, and run it again.

# %%
sample = net.corpus.sample(p.tokens, max_vocabulary=500)
brief = {"bptt": 10, "lr": 5, "epochs": p.epochs, "seed": p.seed}
run = train(sample, TrainingConfig("gru", layers=2, **brief))
quick = {"horizon": 8, "positions": 1000, "pasts": 4, "seed": p.seed}
mine = context_price(run.model, sample.valid, **quick)
print(mine)
print(mine.curve.head(4).round(3))

# %% tags=["remove-input"]
say(valid_ppl=run.valid_ppl, bits=mine.summary().bits)
with conclusion():
    assert mine.summary().bits_low > 0 and mine.summary().bits < 0.6
    say(
        "So brief a training leaves only a small part of a bit, but the measure can tell it from",
        "none. If the result says “at least”, memory goes on past the horizon that we chose, so "
        "the sum stops short. Each of its terms is still an upper bound.",
    )

# %% [markdown]
# ## What to take away
#
# - The price of $k$ words is how much worse a network predicts when it knows no more than those.
#   Summed over $k$ it gives the bits that the network carries, and the span says from how far back.
# - To take a memory away fairly, let the network hedge over many pasts. One false past measures how
#   badly it can be misled, which is several times more.
# - The bits are an upper bound. Say how many pasts you used, and give the same number to networks
#   that you compare.

# %% tags=["remove-input"]
with conclusion():
    gru, lstm, vrnn = (result[unit, "bits"].mean for unit in ("gru", "lstm", VRNN_AT_5))
    ptb = load_corpus("ptb")
    sentence = len(ptb.valid) / (ptb.valid == ptb.ids["<eos>"]).sum()
    assert 3 > gru > lstm > 1 > vrnn and result["gru", "span"].mean < 1.2 * sentence
    say(
        "And the answer: on news, these small networks carry no more than a few bits. Most come",
        f"from within the length of one sentence, which is about {sentence:.0f} words. The GRU",
        "carries most, then the LSTM, and the VRNN under one bit.",
    )

# %% [markdown]
# ## Exercises
#
# ```{exercise} The surer, the worse
# :label: ex-worth-1
# Let the coin's reader be 90%, 99% or 99.9% sure of the sound. What is the price of one word by
# replacing, and what is it by the hedge?
# ```

# %% [markdown]
# ```{solution-start} ex-worth-1
# :class: dropdown
# ```

# %%
for sure in (0.9, 0.99, 0.999):
    misled = np.sqrt(sure * (1 - sure))  # the geometric mean of right and wrong
    (hedging,) = hedged(np.array([[sure], [1 - sure]]))
    by_replacing, by_hedge = (sure / np.array([misled, hedging])) ** (1 / 3) - 1
    print(f"{sure:.1%} sure: replacing {by_replacing:.0%}, hedge {by_hedge:.0%}")

# %% [markdown]
# All three readers hold the same one fact. The cost of replacing grows without limit as the reader
# gets surer, so it mixes what a network knows with how boldly it bets. The hedge gives the sound ½
# every time, and its price never passes the true 26%.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Keep it for longer
# :label: ex-worth-2
# Put three different words between the animal and its sound: *cat said so softly meow*. Work out
# the bits and the span, and then check by counting.
# ```

# %% [markdown]
# ```{solution-start} ex-worth-2
# :class: dropdown
# ```

# %%
longer = " ".join(tosses).replace("so", "said so softly").split()
losses = np.array([counted_loss(longer, k) for k in range(1, 7)])
print(((losses[:-1] - losses[-1]) / np.log(2)).round(2) + 0)

# %% [markdown]
# One word in five is a sound, and it loses a bit whenever the animal is out of sight, at $k$ = 1, 2
# and 3. That makes ⅗ of a bit and a span of 3. The fact is still one toss of a coin, but it is now
# being carried at three cuts in five. So the bits are what a memory holds at an average moment.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Find the limit
# :label: ex-worth-3
# The unit `"ngram"` with `cell_args={"words": p.limit}` sees only so many words. Train one on the
# sample. From which $k$ must its price be exactly 0?
# ```

# %% [markdown]
# ```{solution-start} ex-worth-3
# :class: dropdown
# ```

# %%
short = train(sample, TrainingConfig("ngram", cell_args={"words": p.limit}, **brief))
found = context_price(short.model, sample.valid, p.limit + 2, positions=300, pasts=4)
print(found.curve.price.map("{:z.2%}".format).to_dict())
assert found.curve.price.loc[p.limit :].abs().max() < 1e-4

# %% [markdown]
# From the limit on, every past leads to the same prediction, so their average is the intact one.
# Just below the limit the price may be near 0 too: a network that *may* see a word need not have
# learnt to use it.

# %% [markdown]
# ```{solution-end}
# ```
