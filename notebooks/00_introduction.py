# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The Memory of Recurrent Networks
#
# A {term}`recurrent network` reads a text one word at a time, and carries along a small summary of
# what it has read, its {term}`hidden state`. How much does that summary remember? Here is one way
# to look.

# %% tags=["parameters", "remove-cell"]
window = 15  # the window length at which the findings are quoted

# %% tags=["remove-input"]
from memrnn_lib.book.chapter import RECORDED, checked, conclusion, say, widgets
from memrnn_lib.book.experiments import recorded

p = checked(window=window)
scenes = recorded("main", study="scenes", table="scenes")
widgets.opening(scenes[scenes.cell == "lstm"].iloc[0].to_dict())

# %% [markdown]
# The idea comes from *Assessing the Memory Ability of Recurrent Neural Networks*
# {cite:p}`zhang2020`. Its authors turn this picture into {term}`scores <indicator>`, and use them
# to rank three designs of network, or {term}`units <unit>`: the {term}`LSTM`, the {term}`GRU` and
# the simpler {term}`VRNN`. They also give practical advice: it is enough to train on
# {term}`15 words at a time <BPTT>`.
#
# This book teaches their method from the beginning, repeats their experiments, and tests what the
# scores measure. Then it asks their question again in another way. It is an independent work, and
# every chapter is a notebook that you can run with other settings, networks and texts.

# %% [markdown] tags=["answer"]
# ## What we found
#
# Our networks learn to guess the next word of a news story. “Predicts 10% worse” means that a
# network's {term}`perplexity`, the usual measure of how unsure its guesses are, is 10% higher.

# %% tags=["remove-input", "answer"]
from itertools import pairwise

from memrnn_lib import Recall
from memrnn_lib.book.experiments import recorded_recall
from memrnn_lib.book.findings import (
    EQUAL_TOKENS,
    FULL,
    GATED,
    MATERIAL,
    PAPERS_UNITS,
    PERPLEXITY,
    VRNN_AT_5,
    at_lowest_loss,
    bptt_cost,
    compared,
    cost,
    kept_by_wrong_text,
    known_memories,
    measured,
    perplexities,
    priced,
    prices,
    rows_of,
)

findings = []  # scripts/update_readme.py copies these into the README
limited, units = known_memories(p.window), measured(PAPERS_UNITS, p.window)

with conclusion():
    lstm, gru = (bptt_cost(unit, 15) for unit in GATED)
    assert lstm.low > 0 and gru.low > 0 and gru.high < lstm.high <= MATERIAL
    findings.append(
        "**The paper's advice is good: training on 15 words at a time is enough.** Against 35 "
        f"words, the GRU predicts only {gru.mean:.1%} worse and the LSTM {lstm.mean:.1%}. We "
        f"allowed {MATERIAL:.0%}, so for the LSTM it is a close call "
        "([chapter 12](12_bptt.ipynb))."
    )

with conclusion():
    one_word, full = (rows_of(limited, words, "SCFM").value.mean() for words in (1, FULL))
    kept = kept_by_wrong_text("lstm", p.window)
    assert full / 2 < one_word < full and kept.low > 0.5
    findings.append(
        "**Most of the paper's memory score needs no memory.** An LSTM that sees only the present "
        f"word gets {one_word / full:.0%} of an ordinary LSTM's score. And over {p.window} words, "
        f"the ordinary one keeps {kept.mean:.0%} of its score when compared with a text that it "
        "was not reading (chapters [14](14_chance.ipynb) and [15](15_known_systems.ipynb))."
    )

with conclusion():
    price, order = prices(limited), ("gru", "lstm", VRNN_AT_5)
    assert price[1].low > 0.25 and price[5].high < price[1].low / 4
    assert compared(*(rows_of(units, unit, PERPLEXITY) for unit in GATED)).low > 0
    networks = priced()
    bits = {unit: rows_of(networks, unit, "bits") for unit in order}
    span = {unit: rows_of(networks, unit, "span").value.mean() for unit in order}
    for more, less in pairwise(order):
        assert compared(bits[more], bits[less]).low > 0 and span[more] > span[less]
    assert 15 <= span["gru"] <= 30  # a sentence of Penn Treebank has about 22 tokens
    findings.append(
        "**Memory is worth a lot, comes mostly from the last sentence, and the GRU has most.** "
        f"Without memory an LSTM predicts {price[1].mean:.0%} worse, and with only five words "
        f"{price[5].mean:.0%}. Of the paper's three units, the GRU draws mostly on its last "
        f"{span['gru']:.0f} words, the LSTM on {span['lstm']:.0f} and a well-trained VRNN on "
        f"{span[VRNN_AT_5]:.0f}. The GRU also predicts best, though the paper ranks its memory "
        "second ([chapter 19](19_worth_of_memory.ipynb))."
    )

with conclusion():
    at_5 = perplexities(EQUAL_TOKENS)["lstm"][5].dropna()
    change = cost(at_5, rows_of(limited, 5, PERPLEXITY).value)
    assert change.high < 0
    findings.append(
        "**A network can remember further back than it was trained to.** The paper says that it "
        "cannot. But an LSTM trained on pieces of five words predicts "
        f"{-change.mean:.1%} better than one that can see only five, provided that its state is "
        "carried from piece to piece, and that each step of training reads as much text as usual "
        "([chapter 22](22_training_length.ipynb))."
    )

with conclusion():
    runs = recorded_recall("round-2-recall").query("pairs == 4 and gap == 0")
    assert len(runs)
    fetching = Recall(runs).tasks.set_index("cell")
    matrix, gru = fetching.loc["delta(size=7)"], fetching.loc["gru"]
    assert matrix.learnt and gru.best < gru.guessing + 0.02
    runs = recorded_recall("parity")
    assert len(runs) and fetching.learnt["delta(size=16)"]
    tracking = Recall(at_lowest_loss(runs)).tasks.query("is_trained_length").set_index("cell")
    assert tracking.learnt["gru"] and tracking.best["delta"] < tracking.baseline["delta"] + 0.1
    findings.append(
        "**There is more than one kind of memory.** A newer unit, with a matrix for a state, "
        f"learns to recall one of four facts on demand ({matrix.accuracy:.0%} right), where the "
        "GRU only guesses. But the GRU learns to track whether a switch is on or off, and there "
        "the matrix does little better than a guess ([chapter 24](24_recall.ipynb))."
    )

listing = "".join(f"{number}. {finding}\n" for number, finding in enumerate(findings, 1))
shipped = recorded("main", study="indicators", table="chance")
lstm = shipped.query("cell == 'lstm' and indicator == 'scfm' and window == @p.window").iloc[0]
say(listing, source=RECORDED, scfm=lstm.value, chance=lstm.chance)

# %% [markdown] tags=["answer"]
# [The findings page](findings.ipynb) gives all of this as a short article, with the methods, the
# margins of error, and what else the paper got right.

# %% [markdown]
# ## Limits
#
# We had the paper's text, but neither its figures nor any of its code, and it leaves [several
# choices](../book/method.md) open. Where we disagree with it, one of those choices may be the
# cause. The networks are the paper's, which are tiny by today's standards, and the texts are
# English news and Wikipedia. The findings are about those.
#
# ## Where to begin
#
# :::{container} doors
# - **I want to learn** Start at [chapter 1](01_semantic_space.ipynb). You need vectors, averages
#   and a little Python, and nothing about neural networks. Or play first, in
#   [the explorer](27_explorer.ipynb).
# - **I want to check, or to measure** Read [the scorecard](13_scorecard.ipynb) and
#   [re-run a chapter](../book/manual/chapters.md). Then [measure your own
#   model](26_any_model.ipynb), or [find its training length](22_training_length.ipynb).
# - **I want to teach** [The teacher's page](../book/teaching.md) has a lesson of 90 minutes with
#   slides and worksheets, a course of three, and the whole book for print.
# :::
