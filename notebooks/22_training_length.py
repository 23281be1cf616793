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
# # Memory and the training length
#
# The paper names two things that limit a network's memory. The {term}`internal factor` is its
# unit. The {term}`external factor` is the {term}`BPTT` length: the number of words through which
# training traces an error back. Its introduction says that a network cannot remember further than
# that length. It also holds that a measure of memory can tell you which length to choose.
#
# We test both claims. **Can a network remember further than it was trained to? And can one trained
# network tell you how to train the next?** Read chapters [12](12_bptt.ipynb),
# [19](19_worth_of_memory.ipynb) and [21](21_direct_measures.ipynb) first.

# %% tags=["parameters"]
tolerance = 0.05  # the rise in perplexity that counts as small
context_tolerance = 0.05  # the same, where a network's context is tried as advice on the length
gradient_tolerance = 0.1  # the share of the gradient that may lie beyond its reach
cell = "gru"  # the unit that is trained on this page
lr = 20  # its first learning rate
seed = 0  # seeds its weights

# %% tags=["setup"]
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns

from memrnn_lib import MemoryProfile, TrainingConfig, plateau, train
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    colours,
    conclusion,
    label,
    markers,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.experiments import (
    accuracy,
    at_equal_tokens,
    find_study,
    text_of_span,
    unrecorded,
)
from memrnn_lib.book.figures import plain_log_ticks
from memrnn_lib.book.findings import (
    EQUAL_TOKENS,
    GATED,
    LEARNT,
    PERPLEXITY,
    USUAL,
    beyond_bptt,
    cost,
    limited,
    measured,
    memory_by_bptt,
    perplexities,
    rows_of,
    span_accuracy,
    span_lengths,
)

use_book_style()
p = checked(
    tolerance=tolerance,
    context_tolerance=context_tolerance,
    gradient_tolerance=gradient_tolerance,
    cell=cell,
    lr=lr,
    seed=seed,
)

# %% [markdown]
# ## What BPTT cuts, and what it leaves
#
# Training reads a text in pieces. At BPTT 2, the words *the cat was so tired* come as *the cat*,
# then *was so*, and so on. Two things could cross the cut between pieces. The {term}`gradient`,
# which travels backwards and tells the weights how to change, does not. The {term}`hidden state`,
# which travels forwards, does.
#
# So when the network reads *so*, its state may still hold a trace of *cat*. Take a unit with one
# number for a state, which keeps 80% of it at each word:
#
# $$
# h_t = 0.8\,h_{t-1} + x_t.
# $$
#
# A word that puts in 1 leaves $0.8$ after one more word, $0.8^2 = 0.64$ after two, and still
# $0.8^5 = 0.33$ after five. Nothing in this arithmetic knows where the pieces end. Training cannot
# reach back to change *what was written* at *cat*. But it can change how a trace is *read* at *so*,
# and it can change the 0.8, since the same weights serve at every word.
#
# A short BPTT should therefore make a long memory harder to learn, without ruling one out. All this
# depends on **carrying the state across the cut**. That is the usual way to train a language model,
# and it is ours, but the paper does not say whether it does so. A network that began each piece
# from zeros would never see further than the piece in training.
#
# ## Memory beyond the cut
#
# Chapter 19 trained an LSTM that is built to see only its last K words. If BPTT were a ceiling on
# memory, an ordinary LSTM trained at BPTT K should predict no better than that one. Here are the
# two side by side. Every run has about 700 {term}`tokens per update`, so that a short length is
# not [also a small update](12_bptt.ipynb#the-size-of-an-update).

# %% tags=["hide-input"]
note_unrecorded("equal-tokens", "equal-tokens-seeds", "round-2-ngram")
sweeps = {"20 streams": perplexities(USUAL), "700 tokens": perplexities(EQUAL_TOKENS)}
blinkered = measured({words: limited(words) for words in (1, 2, 5)})
rows, changes = {}, {}
for words in (1, 2, 5):
    free = sweeps["700 tokens"]["lstm"][words].dropna()
    bound = rows_of(blinkered, words, PERPLEXITY).value
    if len(free) and len(bound):
        changes[words] = cost(free, bound)
        rows[words] = bound.mean(), free.mean(), changes[words].brief("+.1%")
if rows:
    columns = ["sees only K words", "trained at BPTT K", "difference"]
    tabulate(
        pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("K"),
        "The LSTM's perplexity on Penn Treebank: means of three seeds, and the 95% interval of "
        "their difference. With K = 1, the first column is a network with no memory.",
        RECORDED,
        digits=1,
    )

# %% tags=["remove-input"]
with conclusion():
    assert all(changes[words].high < 0 for words in (1, 2, 5))
    say(
        "**A network does remember further than its BPTT length.** Trained at BPTT 5, the LSTM has",
        f"a perplexity {-changes[5].mean:.1%} lower than one that sees only five words. At BPTT 1",
        "no gradient reaches even the word before, and yet the perplexity is",
        f"{-changes[1].mean:.0%} lower than with no memory. What is learnt within a piece goes on",
        "working beyond it.",
    )

# %% [markdown]
# We chose that comparison after seeing the runs. The test that we
# [fixed beforehand](../book/analysis.md) leaves each network its last K words, puts unrelated text
# before them, and asks whether its perplexity rises by over 1%. It shows *whether* older words have
# an effect. It overstates what they are worth, since a false past
# [misleads](19_worth_of_memory.ipynb).
#
# The same test at every number of words gives a network's {term}`context`. Above the dotted line,
# that is longer than the BPTT length.

# %% tags=["hide-input"]
note_unrecorded("equal-tokens-seeds", "direct-35")
used = memory_by_bptt(p.tolerance)
if len(used):
    axes = sns.lineplot(
        used,
        x="bptt",
        y="context",
        errorbar=("pi", 100),
        hue="unit",
        palette=colours(GATED),
        hue_order=GATED,
        style="unit",
        style_order=GATED,
        markers=markers(GATED),
        markeredgewidth=0,
    )
    axes.plot([1, 35], [1, 35], ":", color="grey", label="context = BPTT")
    axes.axhline(1, color="black", linewidth=1, label="no memory")
    axes.set(xscale="log", yscale="log", xlabel="BPTT length", ylabel="context, in words")
    plain_log_ticks(axes.xaxis, used.bptt.unique())
    plain_log_ticks(axes.yaxis, [1, 2, 5, 10, 20, 50])
    show(
        axes,
        f"Contexts at a tolerance of {100 * p.tolerance:g}%. A line is the mean of two seeds, and "
        "its band spans them. Only some lengths were tried (1 to 5, 7, 10, 15, 20, 25, 35, 50, 70 "
        "and 100), so 20 means more than 15 and at most 20.",
        "Words of context against BPTT length for the LSTM and the GRU, on logarithmic axes, "
        "beside the diagonal on which the two are equal.",
        RECORDED,
        name="context-by-bptt",
        table=used,
        height=3.4,
    )

# %% tags=["remove-input"]
with conclusion():
    short, context = beyond_bptt().query("bptt < 35"), used.groupby("bptt").context.mean()
    assert len(short) and (short.low > 0.01).all()
    assert context.is_monotonic_increasing and 2 < context[35] / context[1] < 10
    assert all(context[bptt] > bptt for bptt in (1, 2, 5)) and context[35] < 35
    say(
        f"By the test at 1%, all {len(short)} networks trained at BPTT 15 or less are affected by",
        "words beyond that length, so [the scorecard](13_scorecard.ipynb) rejects the claim. At",
        "the figure's tolerance, the short lengths still show it clearly. But the paper is right",
        "that a longer length gives a longer memory, though far from in proportion: 35 times the",
        f"length bought about {context[35] / context[1]:.0f} times the context.",
    )

# %% [markdown]
# ## A text with one thing to remember
#
# On real text we never know what a network *ought* to remember. So let us write our own. Each
# episode begins with one of eight animals, the *cue*. Some colours follow at random, then the word
# *so*, then that animal's sound. The *distance* is the number of words from the cue to *so*,
# counting both.

# %%
distance = 5  # try another
text = text_of_span(distance, tokens=28_000)
print(*(text.vocabulary[word] for word in text.train[:40]))

# %% [markdown]
# To give the sound, a network must still hold the cue when it reads *so*. With no memory it can
# only guess, and is right one time in eight. Half of the episodes end in a full stop, so that the
# cuts between pieces fall at every place in an episode.
#
# How often does training see the cue and *so* in one piece, at a distance of 5? In a piece of 15
# words, *so* can stand at 15 places. At the first 4 the cue lies in the piece before, which leaves
# 11 of 15. In a piece of 5 words there is 1 place of 5. In a piece of 2 there is none: no gradient
# ever runs from the answer to the cue. Let us train briefly at 2 and at 15.

# %%
recipe = TrainingConfig(p.cell, lr=p.lr, seed=p.seed, epochs=10)
runs = {bptt: train(text, at_equal_tokens(recipe, bptt)) for bptt in (2, 15)}
right = {bptt: accuracy(run, text) for bptt, run in runs.items()}

# %% tags=["remove-input"]
say(
    f"This {label(p.cell)} gives the right sound in {right[2]:.0%} of new episodes after training",
    f"at BPTT 2, and in {right[15]:.0%} at BPTT 15.",
    right_at_bptt_2=right[2],
    right_at_bptt_15=right[15],
)

# %% [markdown]
# That is one seed and a few hundred updates. The recorded runs train to the end, with three units,
# three distances and four lengths. Left of a panel's dotted line, the gradient never reaches the
# cue. We say that a network has *learnt* its text if it gives at least 95% of the sounds.

# %% tags=["hide-input"]
note_unrecorded("spans")
has_cues = not unrecorded("spans")
if has_cues:
    cued = span_accuracy().rename(columns={"span": "distance"}).reset_index(drop=True)
    cued = cued[["unit", "distance", "bptt", "seed", "accuracy"]]
    grid = sns.relplot(
        cued,
        kind="line",
        x="bptt",
        y="accuracy",
        col="distance",
        errorbar=("pi", 100),
        hue="unit",
        palette=colours(cued.unit),
        style="unit",
        markers=markers(cued.unit),
        markeredgewidth=0,
        dashes=False,
    )
    for far, axes in grid.set(xscale="log", ylim=(0, 1.05)).axes_dict.items():
        axes.axvline(far, color="grey", linestyle=":", label="BPTT = distance")
        axes.axhline(1 / 8, color="black", linewidth=1, label="no memory")
        axes.yaxis.set_major_formatter("{x:.0%}")
        plain_log_ticks(axes.xaxis, cued.bptt.unique())
    show(
        grid.set_axis_labels("BPTT length", "right answers").set_titles("Distance {col_name}"),
        "The share of right sounds, with the paper's recipe. A line is the mean of three seeds, "
        "and its band spans them.",
        "Three panels, one for each distance, of the share of right answers against BPTT length.",
        RECORDED,
        name="accuracy-by-distance-and-bptt",
    )

# %% tags=["remove-input"]
if has_cues:
    with conclusion():
        cut_off, within = cued.query("bptt < distance"), cued.query("bptt >= distance")
        trace = cut_off.query("unit == 'gru' and distance == 10 and bptt == 1").accuracy
        assert cut_off.accuracy.max() < LEARNT and trace.min() > 0.2
        assert within.accuracy.min() < LEARNT <= within.accuracy.max()
        say(
            "Here the paper's view does better. **No network learnt its text unless the gradient",
            "could reach the cue**, and even then only",
            f"{(within.accuracy >= LEARNT).sum()} of {len(within)} did. Yet the cut is no wall.",
            f"At BPTT 1, the GRU gives {trace.mean():.0%} of the sounds at a distance of 10, where",
            "guessing gives 12.5%. It has learnt to read a trace that it was not taught to leave.",
        )

# %% [markdown]
# ### Do the measures find the distance?
#
# These networks let us mark the measures of chapter 21 on *trained* systems. One that has learnt
# its text needs exactly the distance: fewer words miss the cue, and more tell it nothing.


# %% tags=["hide-input"]
def between(lengths: pd.Series) -> str:
    low, high = lengths.min(), lengths.max()
    if not np.isfinite(high):
        return f"{low:g} or more" if np.isfinite(low) else "too long"
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


if has_cues:
    lengths = span_lengths(p.tolerance)
    learnt, failed = (lengths.xs(flag, level="learnt") for flag in (True, False))
    exact = learnt.eq(learnt.index.get_level_values("span"), axis=0).sum()
    ranges = learnt.groupby("span").agg(between).T.add_prefix("distance ")
    ranges["exact"] = [f"{count} of {len(learnt)}" for count in exact]
    ranges["distance 10, not learnt"] = failed.query("span == 10").apply(between)
    tabulate(
        ranges.rename_axis(index="measure", columns=None),
        "The lowest and highest length that each measure gives the networks of BPTT 15 that learnt "
        "their text, and how many it gets exactly. The last column is for those that failed. The "
        "read-out's length is to the earliest word that the state clearly holds. “Too long” is "
        "more than was tried. With no memory, the first four rows would be 1.",
        RECORDED,
    )

# %% tags=["remove-input"]
if has_cues:
    with conclusion():
        moved = (lengths["SCFM's plateau"] - lengths["plateau, wrong text"]).abs()
        assert exact.idxmax() == "context from nothing" and (moved <= 1).mean() > 2 / 3
        assert failed.query("span == 10")["context from nothing"].min() >= 9
        say(
            "The context from nothing comes closest, since it asks this very question: how many",
            "words must a fresh start be fed? The others ask what lingers, and nothing makes a",
            "network wipe an episode once it is over. The plateau of the paper's SCFM looks good",
            "at 5 and 10, but the wrong text's states give much the same. And the last column",
            "is a warning about every measure, ours included: networks that failed get much the",
            "same lengths. A measure shows that earlier words matter, and not what they are for.",
        )

# %% [markdown]
# ## Can one network choose the length?
#
# To find the shortest BPTT length that is enough, we must train at several. It would be cheaper to
# train once, measure that network, and read the length off. Three rules suggest themselves.
#
# - The paper's: take the {term}`plateau` of its indicators.
# - Take the network's context, since that is the text that it uses.
# - Take the {term}`gradient's reach`, since the gradient is what a short length cuts off
#   {cite:p}`aicher2019`.
#
# We can mark all three, because on Penn Treebank we did train at several lengths, both with 20
# streams and with 700 tokens in each update. For this rough test, call a length *enough* if it
# comes within a {term}`tolerance` of its sweep's best.

# %% tags=["hide-input"]
note_unrecorded("main", "figure-5")
limits = {"context_tolerance": p.context_tolerance, "gradient_tolerance": p.gradient_tolerance}
rows = {}
for unit in GATED:
    direct, hulls = (find_study(s, "ptb", TrainingConfig(unit)) for s in ("direct", "indicators"))
    if direct and hulls:
        profile = replace(MemoryProfile.from_tables(direct.tables), **limits).summary()
        scfm = hulls["chance"].query("indicator == 'scfm'").set_index("window").value
        rules = plateau(scfm), profile.context, profile.gradient_reach
        for updates, sweep in sweeps.items():
            means = sweep[unit].reindex(range(3)).mean().dropna()
            enough = means.index[means <= (1 + p.tolerance) * means.min()].min()
            rows[unit, updates] = unit, updates, enough, *rules
columns = ["unit", "updates", "enough", "plateau", "context", "gradient's reach"]
marks = pd.DataFrame(rows.values(), columns=columns).set_index(["unit", "updates"]).astype(float)
if rows:
    tabulate(
        marks,
        f"The shortest BPTT length that is enough, at {100 * p.tolerance:g}% and by the mean of "
        "three seeds, beside what each rule reads from one network trained at BPTT 35.",
        RECORDED,
        digits=0,
    )

# %% tags=["remove-input"]
with conclusion():
    usual, equal = (marks.enough["lstm", updates] for updates in sweeps)
    assert usual >= 2 * equal and marks.drop(columns="enough").ge(marks.enough, axis=0).all().all()
    assert marks.idxmax(axis="columns").eq("gradient's reach").all()
    say(
        f"The same LSTM needs a length of {usual:.0f} with 20 streams, and of {equal:.0f} with 700",
        "tokens in each update. A rule gives both the same answer, and it must, since it looks at",
        "one trained network and cannot know how you will train the next. So **no measure of one",
        "network finds the shortest length that is enough**. Here all three err on the safe side,",
        "the gradient's reach most of all.",
    )

# %% [markdown]
# `memrnn advise` therefore reports the context and the reach as facts about a model, and recommends
# no length. For that there is the {term}`sweep`, which trains every length on your own text, with
# several seeds and the same number of tokens in each update:
#
# ```sh
# memrnn sweep --corpus novel.txt --cell lstm,gru --bptt 5,15,35 --seeds 3 --out sweep
# ```
#
# It accepts a length only if the whole {term}`interval` of its cost lies within your tolerance.
# [The manual](../book/manual/sweep.md) has its options.
#
# ## What to take away
#
# - BPTT stops the gradient and not the state. If the state is carried across the cuts, a network
#   remembers further than its BPTT length, and predicts better for it.
# - The length still matters. A longer one gives a longer memory, and an exact link between two
#   words was learnt only when the gradient could pass from one to the other.
# - No measure of one network tells you how short a length will do. Train at several, and compare.
#
# These are small networks under one recipe, with two or three seeds. One that did not learn here
# might learn at another rate, or with more text.
#
# ## Exercises

# %% [markdown]
# ```{exercise} How often is the cue in reach?
# :label: ex-training-length-1
# At a distance of 10, what share of the answers can send a gradient to their cue at BPTT 10, 15 and
# 35? What BPTT makes it 90%?
# ```

# %% [markdown]
# ```{solution-start} ex-training-length-1
# :class: dropdown
# ```

# %%
print({bptt: round((bptt - 9) / bptt, 2) for bptt in (10, 15, 35, 90)})

# %% [markdown]
# The cue lies 9 words before *so*, so the first 9 places of a piece are too early. The share is
# $1 - 9/K$ for pieces of $K$ words, and it reaches 90% at $K = 90$. A BPTT equal to the distance
# teaches the link in only one episode of ten. For the same reason, a BPTT equal to the gradient's
# reach still cuts off some of the gradient within that reach.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A memory that perplexity hardly sees
# :label: ex-training-length-2
# A network that forgets the cue loses $\ln 8$ on each answer, and an episode is on average 1.5
# words longer than its distance. By how much does its perplexity rise at distances of 5, 10 and 50?
# Would a sweep with a tolerance of 5% notice?
# ```

# %% [markdown]
# ```{solution-start} ex-training-length-2
# :class: dropdown
# ```

# %%
print({far: f"{np.expm1(np.log(8) / (far + 1.5)):.0%}" for far in (5, 10, 50)})

# %% [markdown]
# Perplexity averages over all the words, and few of them need the cue. At a distance of 50 the rise
# is under 5%, so a sweep would call a length enough at which the cue is never learnt. If a rare,
# long link is what you care about, score those predictions by themselves, as
# [chapter 20](20_what_is_remembered.ipynb) does.

# %% [markdown]
# ```{solution-end}
# ```
