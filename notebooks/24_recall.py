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
# # Fetching a fact, tracking a state
#
# "Ann has a cat, Bo a dog, and Cy a fish. What does Bo have?" To answer, you must keep each fact
# apart from the others, and fetch the one that is asked for.
#
# "The light is off. Ann presses the switch, then Bo, then Cy. Is it on?" Now you need keep only one
# fact, but you must revise it at every step, and never slip.
#
# Both are memory, and a perplexity mixes them with everything else. So we test each by itself. **Is
# the unit that is best at one also best at the other?** Read [chapter 23](23_newer_units.ipynb)
# first, for the units.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cell = "gru"  # the unit to set against the matrix: "vrnn", "lstm", "gru" or "module:Class"
pairs = 4  # the facts in an episode
size = 7  # the matrix has this many rows and columns
steps = 400  # updates in each small training
seed = 0  # seeds the episodes and the small trainings

# %% tags=["setup"]
from collections import defaultdict

import numpy as np
import pandas as pd
import torch

from memrnn_lib import Recall, recall
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    conclusion,
    label,
    network,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.experiments import recorded_recall
from memrnn_lib.book.findings import at_lowest_loss
from memrnn_lib.training import pairs as key_value_pairs

use_book_style()
p = checked(corpus=corpus, cell=cell, pairs=pairs, size=size, steps=steps, seed=seed)

# %% [markdown]
# ## Fetching a fact
#
# The first puzzle is {term}`key-value recall`: a name is a *key*, and its animal is the *value*. It
# has nothing to do with the paper's {term}`recall` of an area.
#
# An *episode* lists some pairs, leaves a gap of blanks, and then asks for every key in another
# order. We follow {cite:t}`arora2023`. There are 32 keys and 32 values, and every episode pairs
# them anew, so the answers cannot be learnt in the weights. They must pass through the state.

# %%
tokens, answers = key_value_pairs(1, p.pairs, np.random.default_rng(p.seed), gap=2)
names = [*(f"k{n}" for n in range(32)), *(f"v{n}" for n in range(32)), "·"]
print("reads:  ", *(names[token] for token in tokens[0]))
print("answers:", *(f"v{answer}" for answer in answers[0, -p.pairs :]))

# %% [markdown]
# Two {term}`baselines <baseline>` matter. A network with no memory is right one time in 32, which
# is *chance*. One that keeps the episode's values, but not whose they are, can name one of them.
# That is *guessing*, and with four pairs it is right a little over one time in four. Only a score
# above guessing shows that keys have been tied to values.
#
# The delta unit is made for this. Its write multiplies every number of the key by every number of
# the value, and its read multiplies the question by the matrix. Filing and fetching are built in,
# and training has only to choose the keys.
#
# A GRU multiplies too, but only number by number: one {term}`gate` for each number of its state. To
# file a fact it must learn to open one group of gates for Ann and another for Bo, and to fetch one
# it must learn to undo that. Nothing forbids it. But a blend of all the values is much easier to
# learn, and already earns part of the reward. Let us train both briefly.

# %%
units = [p.cell, f"delta(size={p.size})"]
live = recall(units, p.pairs, seeds=1, steps=p.steps, seed=p.seed, progress=False)
print(live.tasks[["cell", "accuracy", "guessing"]].round(2).to_string(index=False))

# %% tags=["remove-input"]
say(f"That is one seed and {p.steps:,} updates.", accuracy=live.tasks.accuracy.iloc[-1])

# %% [markdown]
# ### Every unit, for longer
#
# The recorded runs make 2,000 updates, with three seeds. A unit *has learnt* a task if every seed
# answers at least 95% of new questions; we [fixed that](../book/analysis.md#the-new-experiments)
# beforehand.
#
# The fair match for a GRU of 50 numbers is a matrix of 7 × 7, which is 49. But the delta unit's
# state also holds the word before, in 50 numbers more, and that alone might be its advantage. So
# our control is a GRU that is handed it too.


# %% tags=["hide-input"]
def standings(runs: pd.DataFrame) -> pd.DataFrame:
    """`Recall.tasks`, with each mean as text. A tick marks what is learnt."""
    if runs.empty:
        return pd.DataFrame(columns=["cell", "pairs", "gap", "tested_at", "text"])
    found = Recall(runs).tasks
    ticks = found.learnt.map({True: "✓ ", False: ""})
    return found.assign(text=ticks + found.accuracy.map("{:.0%}".format))


note_unrecorded("round-2-recall")
runs = recorded_recall("round-2-recall")
MATRIX, RIVALS = "delta(size=7)", ["gru", "shiftgru"]
shown = runs[runs.cell.isin([*RIVALS, MATRIX, "delta(size=16)"])]
if len(shown):
    show(
        Recall(shown).figure(),
        "The share of new questions that each unit answers. A faint mark is one seed, and a line "
        "joins the means. Lines that fall on that of guessing hide one another.",
        "Accuracy against the number of pairs for four units, beside a dashed line for guessing.",
        RECORDED,
        name="recall-by-pairs-and-gap",
    )
every = standings(runs[runs.pairs == 4])
no_gap, gap = (every[every.gap == blanks].set_index("cell") for blanks in (0, 20))

# %% tags=["remove-input"]
with conclusion():
    matrix, rest = no_gap.loc[MATRIX], no_gap.drop([MATRIX, "delta(size=16)"])
    assert matrix.learnt and (rest.best < rest.guessing + 0.02).all()
    assert gap.best[MATRIX] < 0.05 and abs(gap.accuracy["gru"] - gap.guessing["gru"]) < 0.02
    say(
        f"**Only the matrix learns to fetch four facts.** It answers {matrix.accuracy:.0%} of the",
        f"questions. The GRU answers {rest.accuracy['gru']:.0%}, which is what guessing scores,",
        "and no other unit does better. But put 20 blanks before the questions, and the matrix",
        "falls to chance, while the GRU keeps its blend.",
    )

# %% [markdown]
# ### Cannot, or did not?
#
# A failure shows what one training did not teach. It need not show what a unit cannot do. The LSTM
# and the two GRUs may just be slow, so we gave them ten times as many updates.
#
# The matrix need not lose anything in a gap, for a blank that neither writes nor fades leaves it
# exactly as it was. But training has to *find* those gates, and may be caught in a circle: keeping
# the matrix earns little until facts are filed in it well, and filing earns little until it is
# kept. Easier episodes should break the circle. So we let each update draw its gap at random from 0
# to 20, and tested on the whole gap. We thought of this after seeing a seed fail, and
# [fixed its rule](../book/analysis.md#questions-that-the-runs-raised) before we ran it.

# %% tags=["hide-input"]
note_unrecorded("round-2-recall-longer", "recall-mixed-gaps")
longer = standings(recorded_recall("round-2-recall-longer"))
mixed = standings(recorded_recall("recall-mixed-gaps")).set_index("cell")
trainings = {
    "no gap": no_gap,
    "no gap, 20,000 updates": longer[longer.pairs == 4].set_index("cell"),
    "gap of 20": gap,
    "gap of 20, trained on mixed gaps": mixed,
}
table = pd.DataFrame({name: found.text for name, found in trainings.items()}, no_gap.index)
if len(table):
    table.loc["guessing"] = f"{no_gap.guessing.mean():.0%}"
    tabulate(
        table.rename({MATRIX: "delta, 7×7", "delta(size=16)": "delta, 16×16"}).rename_axis("unit"),
        "Right answers with four pairs: means of three seeds. A tick marks a task that is learnt, "
        "and a dash one that was not run. The n-gram LSTM sees only its last five tokens.",
        RECORDED,
        tones={"✓": "good"},
    )

# %% tags=["remove-input"]
with conclusion():
    assert mixed.loc[MATRIX].learnt and not mixed.loc[RIVALS].learnt.any()
    helped = trainings["no gap, 20,000 updates"].loc["shiftgru"]
    assert not longer.learnt.any() and helped.beats_baseline
    say(
        f"With mixed gaps the small matrix answers {mixed.accuracy[MATRIX]:.0%}, so **it can hold",
        "the facts: what failed was its training**. Ten times the updates did not teach the task",
        "to the LSTM or to either GRU. The GRU with the word before did climb above guessing,",
        f"to {helped.accuracy:.0%}, and might get further with still more.",
    )

# %% [markdown]
# ## Tracking a state
#
# The light switch is the task of {term}`parity`. The network reads bits, where 1 is a press, and
# must say after each whether it has seen an odd number of ones.
#
# | reads | 1 | 0 | 1 | 1 | 0 |
# |---|---|---|---|---|---|
# | answers | 1 | 1 | 0 | 1 | 1 |
#
# One number is enough for this. Let the state be $+1$ for off and $-1$ for on. A 0 multiplies it by
# 1, and a 1 multiplies it by $-1$. From $+1$, our five bits give $-1, -1, +1, -1, -1$.
#
# What matters is that a press must do opposite things to the two states. The paper's three units
# can arrange that, since what they write depends on the old state. Now take the minGRU's step,
# $h \to (1 - z)\,h + z\,c$, where the token alone sets the gate $z$ and the candidate $c$. Its
# multiplier $1 - z$ lies between 0 and 1, so a run of ones pulls the state towards $c$, and can
# never make it swing. Our delta unit's gates, too, can only shrink what is there. The LRU *can*
# multiply by $-1$, but must then do so at every token, 0 or 1. {cite:t}`grazzi2025` prove that no
# linear unit whose multipliers are all positive can track parity at every length.
#
# Here is that argument as an experiment. We train on 10 bits, and also test on 50, which tells a
# network that has found the rule from one that has only fitted short episodes. A task is a plain
# function, so you can put your own in its place.


# %%
def light_switch(count: int, length: int, random: np.random.Generator) -> tuple:
    presses = random.integers(2, size=(count, length))
    return presses, presses.cumsum(axis=1) % 2  # the tokens, and the answer after each


units = [p.cell, "mingru"]
small = {"seeds": 1, "steps": 150, "width": 12, "lr": 0.05, "progress": False}
live = recall(units, task=light_switch, length=10, test_length=50, seed=p.seed, **small)
scores = live.tasks[["cell", "tested_at", "accuracy", "baseline"]]
print(scores.round(2).to_string(index=False))

# %% tags=["remove-input"]
with conclusion():
    long = live.tasks.query("tested_at == 50").set_index("cell").accuracy
    assert long[p.cell] > 0.9 and long["mingru"] < 0.65
    say(
        f"The {label(p.cell)} finds the rule, and keeps it up over five times the length. The",
        "minGRU stays near the baseline, the score of giving each token its commonest answer",
        "with no memory at all. So a unit that never learnt to fetch can track a state.",
    )

# %% [markdown]
# ### Six units, two more tasks
#
# The recorded runs train all six units on parity, and on a third task, *copying*: read ten
# symbols of eight kinds, wait through some blanks, and repeat them in order. Copying needs no key
# and no revision, only room and patience. Each network is trained at length 20, which is the number
# of bits or the wait, and is also tested at 100. It has 2,000 updates at each of three rates, and
# we take the rate that ends with the lowest training loss. These
# [rules](../book/analysis.md#two-kinds-of-memory), too, were fixed beforehand, though after a trial
# of parity.

# %% tags=["hide-input"]
note_unrecorded("parity", "copying")
PAPERS, LINEAR = ["vrnn", "lstm", "gru"], ["mingru", "lru", "delta"]
searched = {task: recorded_recall(task) for task in ("parity", "copying")}
results = {
    (task, length): rows.set_index("cell")
    for task, runs in searched.items()
    for length, rows in standings(at_lowest_loss(runs)).groupby("tested_at")
}
if results:
    table = pd.DataFrame({f"{task}, {n}": rows.text for (task, n), rows in results.items()})
    table = table.reindex([*PAPERS, *LINEAR])
    table.loc["no memory"] = [f"{rows.baseline.mean():.0%}" for rows in results.values()]
    tabulate(
        table.rename_axis("unit"),
        "Right answers at the trained length, 20, and at 100: means of three seeds at each unit's "
        "best rate. A tick marks at least 95% with every seed. The delta unit's matrix is 16 × 16.",
        RECORDED,
        tones={"✓": "good"},
    )
    rates = pd.concat(searched, names=["name"]).reset_index("name").fillna({"accuracy": 0})
    rates = rates.assign(unit=rates.cell.map(label), rate=rates.lr.map("rate {:g}".format))
    by_seed = rates.groupby(["name", "unit", "rate"], sort=False).accuracy
    tabulate(
        by_seed.agg(lambda seeds: ", ".join(map("{:.0%}".format, seeds)))
        .unstack(sort=False)
        .rename_axis(index=["task", "unit"], columns=None),
        "Each seed's right answers at length 20. A run that diverged counts as 0.",
        RECORDED,
        folded="Every rate and seed",
    )

# %% tags=["remove-input"]
if results:
    with conclusion():
        short, long = results["parity", 20], results["parity", 100]
        assert short.learnt[PAPERS].all() and long.learnt[PAPERS].all()
        assert not short.learnt[LINEAR].any() and long.accuracy[LINEAR].max() < 0.6
        say(
            "**Parity has other winners than recall had.** The paper's three units all learn",
            "it, even the VRNN, and keep it up over 100 bits. None of the three linear units does.",
            f"The delta unit, which alone learnt to fetch, answers {long.accuracy['delta']:.0%}",
            "at that length, where a coin would get half.",
        )
    with conclusion():
        short, long = results["copying", 20], results["copying", 100]
        assert list(short.index[short.learnt]) == ["lru"] and long.accuracy["lru"] < 0.2
        assert short.is_improving["gru"] and long.accuracy.idxmax() == "gru"
        assert not short.beats_baseline["lstm"]
        say(
            "**Copying has a third winner.** Only the LRU learns it, as suits arrows whose turning",
            "tells how long ago a symbol came. But it has learnt that one wait: after a longer one",
            f"it answers {long.accuracy['lru']:.0%}, no better than with no memory. The GRU gets",
            f"{short.accuracy['gru']:.0%} and is still improving, and keeps the most through the",
            f"longer wait, {long.accuracy['gru']:.0%}. The LSTM did not get started in 2,000",
            "updates, which is not to say that it cannot.",
        )

# %% [markdown]
# ## How much fetching does news ask for?
#
# If a matrix can do what a GRU finds so hard, why did it not predict Penn Treebank better? Perhaps
# news seldom asks for it. We can find out by handing a trained network a perfect filing system. Its
# key is the present word, and under it stands every word that has followed that one within some
# distance. After "Federal Reserve … Federal", it offers "Reserve".

# %%
net = network(p.corpus, p.cell)
text = net.corpus.valid[:20_000].tolist()


def looked_up(distance: int) -> np.ndarray:
    """At each place, the share of the words on file that are right; NaN if none."""
    places, shares = defaultdict(list), np.full(len(text) - 1, np.nan)
    for now, word in enumerate(text[:-1]):
        places[word] = [then for then in places[word] if now - then <= distance]
        if filed := [text[then + 1] for then in places[word]]:
            shares[now] = filed.count(text[now + 1]) / len(filed)
        places[word].append(now)
    return shares


# %% [markdown]
# Wherever the look-up has something to offer, we move a share of the network's probability on to
# it. We choose that share on the first half of the text, and measure on the second.

# %%
model, ids = net.run.model, torch.tensor(text)[:, None]
with torch.no_grad():
    losses = model.token_losses(model(ids[:-1])[0], ids[1:]).numpy().ravel()


def with_look_up(distance: int) -> dict[str, float]:
    offers, half = looked_up(distance), len(losses) // 2
    trust = np.linspace(0, 0.5, 26)[:, None] * ~np.isnan(offers)  # the shares to try
    mixture = -np.log((1 - trust) * np.exp(-losses) + trust * np.nan_to_num(offers))
    best = mixture[:, :half].mean(axis=1).argmin()
    saved = 1 - np.exp(np.mean(mixture[best, half:] - losses[half:]))
    return {"has the word": np.mean(offers > 0), "perplexity saved": saved}


gains = pd.DataFrame({words: with_look_up(words) for words in (35, 100, 1000)}).T
print(gains.rename_axis(columns="distance").to_string(float_format="{:.1%}".format))

# %% tags=["remove-input"]
change = -gains["perplexity saved"]
say(source=RECORDED, look_up=change[35])
with conclusion():
    assert -0.03 < change[35] < 0 and change[1000] < 3 * change[35]
    say(
        "Within 35 words, which is as far as training's gradient reaches, the look-up saves",
        f"{net.about} only {-change[35]:.1%} of its perplexity. Over 1,000 words it saves",
        f"{-change[1000]:.0%}, and a cleverer one might save more. So **news does reward fetching,",
        "but mostly from further back than these networks were trained to look**.",
    )

# %% [markdown]
# At a far larger scale, the easy words are soon mastered and the hard ones remain.
# {cite:t}`arora2023` trained 17 language models, and found that recall explained 82% of the gap in
# perplexity between those with {term}`attention` and those built from gates and convolutions.
# Attention keeps every key and value in a list, which grows with the text. A simplified, linear
# form of it is the same thing as adding up chapter 23's squares in one matrix
# {cite:p}`schlag2021`. That is why recent recurrent models such as Gated DeltaNet
# {cite:p}`yang2025` and RWKV-7 {cite:p}`peng2025` keep a matrix for a state. Our unit is one small
# layer of that kind, and says nothing of how those models rank.
#
# ## What to take away
#
# - No unit is best at every kind of memory. Only the matrix learnt to fetch four facts, only the
#   paper's units learnt to track a state, and only the LRU learnt to copy, after one fixed wait.
# - The *arrangement* of a state matters, and not only its size.
# - Score a task against the best guess, and not only against chance. Before you say that a unit
#   cannot do it, try easier episodes and more updates.
# - A low perplexity shows neither skill. If you need one, test for it:
#   [`memrnn recall`](../book/manual/compare.md#fetching-a-fact-on-demand) runs these tasks on your
#   own unit.
#
# ## Exercises

# %% [markdown]
# ```{exercise} A gate that may go negative
# :label: ex-recall-1
# A linear unit of one number does $h \to a\,h + b$ at each token. Feed it a run of ones, from
# $h = 1$ and with $b = 0$, for $a = 0.9$, $0.1$ and $-1$. Which of them tracks the light? Could
# another $b$ rescue the others?
# ```

# %% [markdown]
# ```{solution-start} ex-recall-1
# :class: dropdown
# ```

# %%
for a in (0.9, 0.1, -1):
    print(f"a = {a:>3}:", [round(a**presses, 2) for presses in range(1, 7)])

# %% [markdown]
# Only $a = -1$ swings to and fro. With $a$ between 0 and 1, each step moves the state part of the
# way towards $b / (1 - a)$, always from the same side. A read-out that compares it with a threshold
# can then change its answer once at most, whatever $b$ is. The repair is to let the token choose a
# multiplier between $-1$ and 1, which is what {cite:t}`grazzi2025` propose.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} How many facts fit?
# :label: ex-recall-2
# Do without training. Give 32 keys and 32 values random arrows of length 1, and write some pairs by
# the {term}`delta rule`. Answer each key with the value that lies nearest to what it reads. How
# does the share of right answers depend on the number of pairs?
# ```

# %% [markdown]
# ```{solution-start} ex-recall-2
# :class: dropdown
# ```

# %%
random = np.random.default_rng(p.seed)
arrows = random.normal(size=(2, 32, p.size))
keys, values = arrows / np.linalg.norm(arrows, axis=2, keepdims=True)
for count in (1, 2, 4, 8, 16):
    right = []
    for _ in range(200):
        asked = keys[random.permutation(32)[:count]]
        truth = random.integers(32, size=count)
        matrix = np.zeros((p.size, p.size))
        for key, value in zip(asked, values[truth], strict=True):
            matrix += np.outer(key, value - key @ matrix)
        right.append((asked @ matrix @ values.T).argmax(axis=1) == truth)
    print(f"{count:>2} stored: {np.mean(right):.0%} right")

# %% [markdown]
# One pair is always right, and the share falls as the keys crowd each other. Random arrows are only
# roughly at right angles, so mistakes begin before the matrix is full. Training can do better, by
# spreading the arrows evenly. But notice that nothing here was trained: the skill is in the rule.

# %% [markdown]
# ```{solution-end}
# ```
