# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Findings
#
# *A replication of “Assessing the Memory Ability of Recurrent Neural Networks”*
# {cite:p}`zhang2020`. This page can be read by itself. Its numbers are computed from our recorded
# runs when the book is built, and each links to the chapter that has the evidence.

# %% tags=["parameters", "remove-cell"]
window = 15  # the window length W at which the indicators are quoted

# %% tags=["setup", "remove-cell"]
from itertools import pairwise

import pandas as pd
import seaborn as sns

from memrnn_lib import Recall, __version__, plateau
from memrnn_lib.book import chapter, experiments, figures
from memrnn_lib.book import findings as results
from memrnn_lib.book.chapter import RECORDED, checked, conclusion, say, show, tabulate
from memrnn_lib.book.findings import FULL, GATED, MATERIAL, PERPLEXITY, VRNN_AT_5, rows_of

chapter.use_book_style()
p = checked(window=window)
units, limited = results.measured(results.PAPERS_UNITS, p.window), results.known_memories(p.window)


def mean(unit: str, measure: str) -> float:
    return rows_of(units, unit, measure).value.mean()


def exceeds(unit: str, other: str, measure: str) -> bool:
    """Whether the whole interval of the difference lies above 0."""
    return results.compared(rows_of(units, unit, measure), rows_of(units, other, measure)).low > 0


# %% [markdown]
# ## Summary
#
# A recurrent network reads a text word by word, and carries along a vector called its *state*.
# Zhang, Li, Hua and Song score its memory by how far the region that its states fill overlaps the
# region that the text's words fill. They rank three designs by that score, and conclude that
# training on 15 words at a time is enough.
#
# We rebuilt their method. The advice holds, and the ranking comes back, though the order of the
# first two depends on how the score is computed. But the score is mostly not memory: states made by
# another text earn most of it, and so does a network that cannot remember. So we measured memory by
# what it does for prediction. It is worth a great deal, the last five words give most of that, and
# little comes from more than a sentence back. Of the three designs, the gated recurrent unit (GRU),
# which the paper ranks second, remembers most.
#
# ## Method
#
# **Networks.** A network's design is its {term}`unit`. The paper has three: the vanilla recurrent
# neural network ({term}`VRNN`), the long short-term memory ({term}`LSTM`) and the gated recurrent
# unit ({term}`GRU`). The last two are *gated*: they learn when to keep their state and when to
# overwrite it. As in the paper, each network has one layer of width 50, and learns to predict the
# next word of Penn Treebank, about a million words of news {cite:p}`marcus1993`. We judge it by its
# {term}`perplexity` on text that it was not trained on: the number of equally likely words among
# which it seems to be choosing. “Predicts 10% worse” means a perplexity 10% higher.
#
# **Training.** The text is cut into pieces, and backpropagation through time ({term}`BPTT`) traces
# each error back to the start of its piece. The *BPTT length* is 35 words unless we say otherwise.
# The {term}`learning rate`, which sets the size of training's steps, starts at the paper's 20.
#
# **The paper's score.** Words and states are vectors of one size, and the method {term}`t-SNE`
# draws both on one flat map. Take a *window* of $W$ consecutive words, and stretch one rubber band
# round them and another round their states. The paper derives six {term}`indicators <indicator>`
# from the two shapes. The main one is their overlap, from 0 to 1, which it calls the semantic
# coverage F-measure ({term}`SCFM`). We call it *the score*.
#
# **Evidence.** We train each setting several times, from different random {term}`seeds <seed>`.
# Brackets and bars are 95% {term}`intervals <interval>` over those seeds: Student's for a mean, and
# Welch's for a difference. [The rules](../book/analysis.md) for judging each experiment were fixed
# before its runs, with one later change that we report below.
#
# ## What the paper got right

# %% tags=["remove-input"]
columns = {
    "SCFM": "score",
    "SCFM, wrong text": "with the wrong text",
    PERPLEXITY: PERPLEXITY,
}
table = results.means_table(units, dict(zip(columns, (".2f", ".2f", ".0f"), strict=True)))
tabulate(
    table.rename(columns=columns),
    f"The paper's three units, scored at W = {p.window}. Lower perplexity is better. The seeds are "
    "those of the score; perplexity may have more. The wrong text is explained below.",
    RECORDED,
)
with conclusion():
    assert exceeds("lstm", "gru", "SCFM") and mean("lstm", "SCFM") > mean("gru", "SCFM") + 0.2
    assert exceeds("gru", "vrnn", "SCFM") and exceeds("gru", VRNN_AT_5, "SCFM")
    assert mean("vrnn", PERPLEXITY) > results.word_pairs() > mean(VRNN_AT_5, PERPLEXITY)
    assert exceeds(VRNN_AT_5, "lstm", PERPLEXITY)
    say(
        "**Its ranking comes back.** The LSTM scores highest, the GRU next and the VRNN last,",
        "though our LSTM leads by far more than the paper's “slightly”. At the paper's learning",
        "rate our VRNN trains badly, and predicts worse than a count of word pairs. At rate 5 it",
        "does much better, and is still last ([chapter 11](11_units_compared.ipynb)).",
    )

with conclusion():
    lstm, gru = (results.bptt_cost(unit, 15) for unit in GATED)
    runs = results.perplexities()["lstm"]
    fresh = results.cost(*(runs.loc[results.FIRST_FRESH_SEED :, bptt] for bptt in (15, 35)))
    paired = results.over_rises(runs[15] / runs[35] - 1)  # our first rule
    assert max(lstm.high, gru.high, paired.high) <= MATERIAL
    assert fresh.mean < MATERIAL < fresh.high and fresh.seeds == 8 and lstm.seeds == 16
    say(
        "**Its advice is sound.** At a BPTT length of 15 in place of 35, the LSTM predicts",
        f"{lstm.mean:.1%} worse and the GRU {gru.mean:.1%}, where we allowed {MATERIAL:.0%}. For",
        "the LSTM it is a close call. We changed our rule after eight seeds, and the eight that we",
        "trained next do not confirm the result by themselves. All sixteen together do, under",
        "either rule ([chapter 12](12_bptt.ipynb)).",
    )

with conclusion():
    excess = (results.summed_up(rows_of(units, unit, "SCFM over chance")) for unit in GATED)
    assert all(each.low > 0 for each in excess) and results.follows(limited, "SCFM") == "yes"
    leaning = (rows_of(units, unit, "word preference, shuffled words") for unit in GATED)
    assert all(results.summed_up(each).low > 0 for each in leaning)
    say(
        "**Its idea has something in it.** A gated unit's states do lie a little nearer to their",
        "own text than to another, and they do lean towards words that were read earlier",
        "([chapter 18](18_word_preference.ipynb)). Nor is the score blind to memory: an LSTM that",
        "is denied all memory scores lower than one that is not.",
    )

# %% [markdown]
# ## What it got wrong
#
# ### The score is mostly not memory
#
# A score means little until we know what it gives when nothing is remembered. The paper has no such
# control. The simplest is to compare each text with the states that *another* text produced.

# %% tags=["remove-input"]
shipped = experiments.recorded("main", study="indicators", table="chance")
shipped = shipped[shipped.indicator == "scfm"]
show(
    figures.against_chance(dict(iter(shipped.groupby("cell", sort=False))), ["scfm"]),
    "The score of one network of each unit. The dashed curves need no memory.",
    "The score against window length. Each unit's solid curve has a dashed one just below it.",
    RECORDED,
    name="score-and-wrong-text",
)
kept = results.kept_by_wrong_text("lstm", p.window)
say(source=RECORDED, kept=kept.mean)
with conclusion():
    short = results.kept_by_wrong_text("lstm", 5)
    bend = plateau(shipped[shipped.cell == "lstm"].set_index("window").value)
    assert kept.low > short.high and short.low > 0.5
    assert abs(plateau(results.cloud_curves().scfm) - bend) <= 3 and abs(bend - 15) <= 3
    assert exceeds("lstm", "gru", "SCFM, wrong text") and exceeds("gru", "vrnn", "SCFM, wrong text")
    say(
        f"**The wrong text keeps {kept.mean:.0%} of the LSTM's score** in a window of {p.window}",
        f"words, and {short.mean:.0%} in a window of 5. It also ranks the units in the same order.",
        "The paper reads the bend near 15 words as a memory that is full, but two clouds of random",
        "points bend there too ([chapter 14](14_chance.ipynb)).",
    )

with conclusion():
    one_word, full = (rows_of(limited, words, "SCFM").value.mean() for words in (1, FULL))
    systems = experiments.find_study("systems", "ptb", results.PAPERS_UNITS["lstm"])
    assert systems and full / 2 < one_word < full
    known = results.system_indicators(systems).scfm
    assert known.idxmax() == "copy" and known["copy"] > full
    say(
        f"**A trained network with no memory gets {one_word / full:.0%} of it.** That network is",
        "an LSTM which sees only the present word. A system that merely copies each word into its",
        f"state beats every trained one, with {known['copy']:.2f} at W = 15",
        "([chapter 15](15_known_systems.ipynb)).",
    )

with conclusion():
    other = results.at_window(results.full_size_recipes(), "scfm", p.window).loc["every token"]
    moved = results.at_window(results.placements(full_size=True), "scfm", p.window)
    before, after = moved.loc[experiments.AS_TRAINED], moved.loc[experiments.CENTRED]
    assert other["gru"] > other["lstm"] and after["vrnn"] > after["gru"]
    say(
        "**The score changes when the memory does not.** Show t-SNE each word as often as it",
        "occurs, and not once, and the LSTM's lead over the GRU is gone",
        "([chapter 16](16_sensitivity.ipynb)). And all the word vectors can be shifted together",
        "without changing any state or prediction. One such shift takes one VRNN's score from",
        f"{before['vrnn']:.2f} to {after['vrnn']:.2f}, above the GRU's",
        "([chapter 17](17_same_network.ipynb)).",
    )

# %% [markdown]
# ### The training length is no ceiling
#
# The paper says that a network cannot remember further back than its BPTT length. So we trained
# LSTMs that really cannot: for each prediction they start afresh, and read only the last $K$ words.
# If the paper were right, an ordinary LSTM trained at a BPTT length of $K$ would do no better.

# %% tags=["remove-input"]
price = results.prices(limited)
ways = {"sees only K words": price}
sweeps = {"BPTT K, equal updates": results.EQUAL_TOKENS, "BPTT K, smaller updates": results.USUAL}
for way, sweep in sweeps.items():
    lengths = results.perplexities(sweep)["lstm"].dropna(axis="columns", how="all")
    ways[way] = {k: results.bptt_cost("lstm", k, sweep) for k in lengths if k <= 20}
rises = pd.DataFrame(
    [(way, k, *rise.estimates, rise.seeds) for way in ways for k, rise in ways[way].items()],
    columns=["network", "words", "rise", "low", "high", "seeds"],
)
if len(rises):
    palette = chapter.colours(ways)
    axes = sns.lineplot(
        rises,
        x="words",
        y="rise",
        hue="network",
        style="network",
        palette=palette,
        markers=chapter.markers(ways),
        markeredgewidth=0,
    )
    axes.vlines(rises.words, rises.low, rises.high, color=rises.network.map(palette))
    axes.axhline(0, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="K, in words", ylabel="rise in perplexity")
    axes.yaxis.set_major_formatter("{x:.0%}")
    figures.plain_log_ticks(axes.xaxis, sorted(set(rises.words)))
    show(
        axes,
        "How much worse an LSTM predicts than the usual one, when its sight or its training is cut "
        "to K words. Each point has at least three seeds.",
        "Three falling curves. That of a short BPTT at equal updates lies lowest.",
        RECORDED,
        name="sight-and-training-length",
        table=rises,
        height=3.6,
    )

with conclusion():
    at_5 = results.perplexities(results.EQUAL_TOKENS)["lstm"][5].dropna()
    change = results.cost(at_5, rows_of(limited, 5, PERPLEXITY).value)
    equal, smaller = (ways[way][5] for way in sweeps)
    assert change.high < 0 and equal.high < smaller.low / 2
    assert ways["BPTT K, equal updates"][15].low < 0 < ways["BPTT K, equal updates"][15].high
    assert results.scorecard()[19]["ptb"].verdict == results.FAILS
    say(
        "One thing must be held equal first. Shorter pieces leave fewer words in each *update*, or",
        "step of training, and that does most of their harm. A length of 5 costs the LSTM",
        f"{smaller.mean:.0%}, but only {equal.mean:.0%} if more pieces are read side by side to",
        "keep the updates equal. Our costs for a length of 15 include that harm. At equal",
        "updates, that length costs the LSTM nothing that we can detect",
        "([chapter 12](12_bptt.ipynb#the-size-of-an-update)).",
    )
    say(
        f"**At equal updates, the LSTM trained on five words predicts {-change.mean:.1%} better",
        "than the one that sees five.** Training stops at the start of a piece, but the state",
        "flows on. Carrying it from piece to piece is usual, but it is our choice, since the paper",
        "does not say. We picked this comparison after the runs, and the test that we had fixed",
        "beforehand agrees ([chapter 22](22_training_length.ipynb)).",
    )

# %% [markdown]
# ## What a network does remember
#
# ### How much, and from how far back

# %% tags=["remove-input"]
with conclusion():
    assert price[1].low > 0.25 and price[5].high < price[1].low / 4
    assert price[10].mean < MATERIAL < price[10].high
    say(
        f"**Without its memory, the LSTM predicts {price[1].mean:.0%} worse.** We call that the",
        "*price* of seeing one word. The figure above shows how fast it falls: to",
        f"{price[2].mean:.0%} with two words, {price[5].mean:.0%} with five, and",
        f"{price[10].mean:.0%} with ten ([chapter 19](19_worth_of_memory.ipynb)).",
    )

# %% [markdown]
# That took a new network for every $K$. To price a network that is already trained, we give it its
# last $K$ words after each of 32 unrelated pasts, and average its predictions, trusting most the
# pasts that fit those words. What it then loses, summed over $K$, is the {term}`bits` that it
# carries: each bit doubles the chance that it gives to the text that follows. Its {term}`span` is
# the $K$ by which nine tenths of them are accounted for.

# %% tags=["remove-input"]
chapter.note_unrecorded("price-units")
networks, order = results.priced(), ("gru", "lstm", VRNN_AT_5)
table = results.means_table(networks[networks.unit.isin(order)], {"bits": ".2f", "span": ".0f"})
table = table.reindex(order).dropna()
table.loc["no memory"] = ["0", "1", None]
tabulate(table, "What each unit remembers of Penn Treebank. The span is in words.", RECORDED)
with conclusion():
    bits, span = ({u: rows_of(networks, u, m) for u in order} for m in ("bits", "span"))
    for more, less in pairwise(order):
        assert results.compared(bits[more], bits[less]).low > 0
        assert results.compared(span[more], span[less]).low > 0
    settling = results.price_tables("price_settling").groupby(["pasts", "unit"]).bits.mean()
    assert (settling[32] < 0.95 * settling[16])[list(order)].all()  # as the limits say
    bits, span = ({u: rows.value.mean() for u, rows in each.items()} for each in (bits, span))
    assert exceeds("lstm", "gru", PERPLEXITY) and span["gru"] <= 30
    more_than = results.ranking(networks, "bits").exceeds
    assert "lstm" in more_than["mingru"] and "mingru" not in more_than["gru"]
    assert {"lru", "delta"} <= set(more_than["gru"])
    say(
        f"**The GRU remembers most, and from furthest back:** {bits['gru']:.1f} bits over",
        f"{span['gru']:.0f} words, against the LSTM's {bits['lstm']:.1f} over {span['lstm']:.0f}.",
        "It also predicts best, although on our map it scores far below the LSTM. Of three newer",
        "designs, only a pared-down GRU comes close, and it too is ahead of the LSTM",
        "([chapter 23](23_newer_units.ipynb)).",
    )

with conclusion():
    far, again = results.far_prices(), "seen only before the cut"
    assert far.over_common["gru", again].low > 0 > far.over_common["lstm", again].low
    assert far.price["gru", "common"].mean < 0.01
    for unit in GATED:
        assert far.price[unit].map(lambda price: price.mean).idxmax() == again
    say(
        "**The GRU's far past matters most for words that come back.** Knowing only 9 to 16 words,",
        "it is under 1% worse on common words, such as “the”. But it is",
        f"{far.price['gru', again].mean:.0%} worse on a rarer word that last occurred before",
        "those. The LSTM leans the same way, though three seeds are too few to be sure",
        "([chapter 20](20_what_is_remembered.ipynb)).",
    )

# %% [markdown]
# ### More than one kind of memory

# %% tags=["remove-input"]
with conclusion():
    runs = experiments.recorded_recall("round-2-recall").query("pairs == 4 and gap == 0")
    assert len(runs)
    fetching = Recall(runs).tasks.set_index("cell")
    matrix, papers = fetching.loc["delta(size=7)"], fetching.loc[[*GATED, "vrnn"]]
    assert matrix.learnt and (papers.best < papers.guessing + 0.02).all()
    say(
        "To *fetch a fact*, a network reads four pairs of a key and a value, and is then asked for",
        "each key's value. None of the paper's units learnt that: the GRU answers",
        f"{papers.accuracy['gru']:.0%}, as would a guess among the four values, which can repeat.",
        f"The newer *delta unit*, which files values in a matrix, answers {matrix.accuracy:.0%}",
        "([chapter 24](24_recall.ipynb)).",
    )

with conclusion():
    runs = experiments.recorded_recall("parity")
    assert len(runs)
    tracking = Recall(results.at_lowest_loss(runs)).tasks.query("is_trained_length")
    tracking = tracking.set_index("cell")
    delta = tracking.loc["delta"]
    assert tracking.learnt[[*GATED, "vrnn"]].all() and delta.best < delta.baseline + 0.1
    say(
        "To *track a state*, it reads 20 zeros and ones, and says after each if it has seen an odd",
        "number of ones. Here the order is reversed. The paper's three units all learn it,",
        f"and a delta unit gets {delta.accuracy:.0%}, where guessing gets {delta.baseline:.0%}.",
        "**So which unit remembers best depends on what must be remembered.** Each task had three",
        "seeds and 2,000 updates, and a unit that did not learn might with more.",
    )

# %% [markdown]
# ## The paper's claims, counted
#
# We turned the paper's statements into 19 claims, each with a few numeric *checks*. A claim holds
# if every check passes with its whole interval, and holds partly if some pass and some fail. These
# matter most, and [chapter 13](13_scorecard.ipynb) has them all.

# %% tags=["remove-input"]
verdicts = results.verdict_table()
count = verdicts.verdict.value_counts()
chosen = {
    12: "The gated units beat the VRNN on all six indicators.",
    15: "A BPTT length of 15 is enough.",
    6: "The LSTM scores slightly above the GRU, and the VRNN last.",
    14: "The results are the same on a second text, WikiText-2.",
    17: "The gated units' indicators are stable after 15 words.",
    19: "A network cannot remember beyond its BPTT length.",
}
rows = verdicts.loc[list(chosen)]
passed = rows.passed.astype(str) + " of " + rows.checks.astype(str)
tabulate(
    pd.DataFrame({"in our words": chosen, "verdict": rows.verdict, "checks passed": passed})
    .loc[list(chosen)]
    .rename_axis("claim"),
    "Six of the 19 claims. Claim 14 has one seed.",
    RECORDED,
    tones=results.TONES,
)
say(source=RECORDED, holds=count.get(results.HOLDS, 0))
with conclusion():
    holding, stable = verdicts[verdicts.verdict == results.HOLDS], verdicts.loc[17]
    by_chance = (holding.wrong_text == results.HOLDS).sum()
    undecided = count[results.ON_THE_RECIPE], count[results.TOO_FEW_SEEDS]
    assert count[results.FAILS] == 1 and len(count) == 5 and by_chance > len(holding) / 2
    means = results.mean_curves(results.curves("ptb"))
    late = pd.concat((means[unit].loc[35] - means[unit].loc[15]).abs() for unit in GATED)
    assert (late <= results.SLIGHT).mean() > 0.5
    assert stable.verdict == results.PARTLY and stable.failed > 0.75 * stable.checks
    say(
        f"In all, {len(holding)} hold, {count[results.PARTLY]} hold partly and one does not.",
        f"Another {undecided[0]} turn on choices that the paper leaves open, and {undecided[1]}",
        "need more seeds. That count is kinder than the evidence. Of those that hold,",
        f"{by_chance} also hold with the wrong text. And claim 17, the paper's reason for advising",
        f"15 words, fails {stable.failed} of its {stable.checks} checks, though most of those",
        "curves move little after 15.",
    )

# %% [markdown]
# ## Limits
#
# - **We had the paper's text, but neither its figures nor any code.** A disagreement may come from
#   [a choice that it leaves open](../book/method.md).
# - **The thresholds and rules are ours.** We changed the rules once, knowing that this would decide
#   claims 15 and 19. Of those two, only claim 15 has fresh seeds to check it.
# - **Seeds are few.** Our intervals assume a bell curve, and are not widened for the number of
#   comparisons. The other ways to draw the map, the shifted words and WikiText-2
#   {cite:p}`merity2016` have one seed.
# - **The bits are an upper bound, and had not settled at 32 pasts.** More pasts lower them, and can
#   shorten the span. They count only memory that helps to predict this text.
# - **The networks are tiny, and the text is English news.** Larger models, and other texts, can get
#   more from distant words. Chapter 19 has an example of each.
# - **Runs come from several processors,** whose rounding can act like another seed. Judge a repeat
#   by our intervals, and not digit by digit.
# - **This work is independent of the paper's authors, and has not been peer reviewed.**
#
# ## How to check and cite

# %% tags=["remove-input"]
with conclusion():
    at_5 = results.perplexities(results.EQUAL_TOKENS)["lstm"][5].dropna()
    changes = {
        "LSTM at BPTT 15, against 35": results.bptt_cost("lstm", 15),
        "GRU at BPTT 15, against 35": results.bptt_cost("gru", 15),
        "LSTM that sees one word, against all": price[1],
        "LSTM that sees five words, against all": price[5],
        "LSTM that sees ten words, against all": price[10],
        "LSTM at BPTT 5 and equal updates, against seeing five": results.cost(
            at_5, rows_of(limited, 5, PERPLEXITY).value
        ),
    }
    quoted = {name: (each.brief("+.1%"), each.seeds_in_words) for name, each in changes.items()}
    tabulate(
        pd.DataFrame.from_dict(quoted, "index", columns=["perplexity", "rests on"]),
        "The main changes in perplexity, with their intervals.",
        RECORDED,
    )
say(
    "[`memrnn reproduce`](../book/manual/reproduce.md) repeats any run and compares it with our",
    "record. For the method, cite the paper. For these results, give the version, since",
    "new runs can settle an open check:\n\n> The memrnn contributors. *The Memory of Recurrent",
    f"Networks: an executable edition*, version {__version__}. “Findings”.",
)
