# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The scorecard
#
# Which of the paper's claims hold in our reproduction? It is tempting to look at two figures and
# say "much the same". But the eye forgives what it expects, and a second training run might have
# drawn another figure. So we turn each claim into numeric checks, repeat them for every training
# {term}`seed`, and let the code give the {term}`verdict`.
#
# Sometimes the honest verdict is that we cannot tell, and the scorecard is built to say so. Read
# chapters [11](11_units_compared.ipynb) and [12](12_bptt.ipynb) first, or go straight to
# [the verdicts](#the-verdicts).

# %% tags=["parameters"]
claim = 4  # the claim to work through, from 1 to 19
split = "valid"  # the perplexities behind claims 15 and 16: "valid" or "test"

# %% tags=["setup"]
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import ge, gt, le, lt, or_

import pandas as pd

from memrnn_lib import over_seeds
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    conclusion,
    label,
    listed,
    note_unrecorded,
    say,
    show,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.figures import seed_intervals
from memrnn_lib.book.findings import (
    AGREEMENT,
    CLAIMS,
    FAILS,
    FIRST_ROUND,
    GATED,
    HALF,
    HOLDS,
    MATERIAL,
    NEAR,
    NOT_RUN,
    ON_THE_RECIPE,
    ONE_PERCENT,
    PARTLY,
    SAME_TREND,
    SETTLED,
    SHORT_BPTT,
    SLIGHT,
    TONES,
    TOO_FEW_SEEDS,
    UNDETERMINED,
    Finding,
    Rule,
    curves,
    evidence_by_seed,
    judge,
    scorecard,
    verdict_table,
)
from memrnn_lib.geometry import INDICATORS

use_book_style()
p = checked(claim=claim, split=split)
column, SOURCE = f"{p.split}_ppl", "computed in this build from recorded runs"

# %% [markdown]
# ## From words to numbers
#
# The paper makes its claims in words such as "well" and "slightly". We give each word one
# threshold, taken from its plain sense on a scale from 0 to 1, and use it everywhere. A *check* is
# one quantity set against one threshold. That the LSTM preserves the meaning "well" becomes "its
# SCRR at $W = 15$ is at least 0.5". Another reader could fairly choose other thresholds, so
# [every measured value](#every-check) is shown beside ours.

# %% tags=["hide-input"]
readings = {
    "high, well, large, far": f"in the upper half of the scale: at least {HALF}",
    "low": f"under {HALF}",
    "near, almost, similar": f"within {NEAR}",
    "slightly ahead": f"ahead by at most {SLIGHT}",
    "barely rises after 15": f"at most {SETTLED:.0%} of the curve's range comes after W = 15; a "
    f"range under {NEAR} counts as {NEAR}",
    "keeps growing, does not converge": "the opposite of the line above",
    "stable after 15": f"at most {SETTLED:.0%} of the range comes after, upwards or downwards",
    "quickly, then slowly": f"the slope after W = 15 is under {HALF} of the slope before",
    "follows": f"a correlation over W of at least {SAME_TREND}",
    "good perplexity": f"at most {MATERIAL:.0%} above that at BPTT 35",
    "fluctuates": f"both rises and falls by over {MATERIAL:.0%} between neighbouring lengths",
    "remembers no further than K words": "other text before the last K words raises perplexity by "
    f"at most {ONE_PERCENT:.0%}",
}
tabulate(
    pd.DataFrame(readings.items(), columns=["The wording", "Our reading"]),
    "The thresholds. Claims that rank units use each indicator's best value, as the paper's "
    "Figure 4 does.",
    "fixed in the library",
    folded="How we read each of the paper's words",
)

# %% [markdown]
# ## From seeds to a check
#
# Take the check "at least 0.5", and three imaginary units with three seeds each. The first scores
# 0.70, 0.72 and 0.74. Its 95% {term}`interval` is $0.72 \pm 4.30 \times 0.02 / \sqrt{3}$, or 0.67
# to 0.77. All of that lies above 0.5, and the check **passes**.
#
# The second scores 0.30, 0.32 and 0.34. Its interval, 0.27 to 0.37, lies wholly below, and the
# check **fails**. The third scores 0.51, 0.53 and 0.55. Every seed clears the line, but the
# interval runs from 0.48 to 0.58, so the true mean could be on either side. That check is **open**.
#
# In code, we ask the question of both ends of the interval. One seed has no interval, so we can
# only take its value on trust.


# %%
def outcome(values: Sequence[float], relation: str, threshold: float) -> str:
    is_true = {"<": lt, "≤": le, ">": gt, "≥": ge}[relation]
    interval = over_seeds(values)
    ends = [interval.low, interval.high] if len(values) > 1 else values
    answers = [is_true(end, threshold) for end in ends]
    return "passes" if all(answers) else "open" if any(answers) else "fails"


for scores in ([0.70, 0.72, 0.74], [0.30, 0.32, 0.34], [0.51, 0.53, 0.55]):
    print(scores, outcome(scores, "≥", 0.5))

# %% [markdown]
# Now try it on the real networks. Put in any unit, indicator, window and threshold, and you have
# tested a claim of your own.

# %%
networks = curves("ptb").set_index(["cell", "window"]).sort_index()
scores = networks.loc[[("lstm", 15)], "scrr"].tolist()  # one for each seed
print(f"{over_seeds(scores):.3f}:", outcome(scores, "≥", 0.5))

# %% [markdown]
# ## From checks to a verdict
#
# Most claims say several things at once, and so have several checks. A claim **holds** if every
# check passes, and **does not hold** if every check fails. It holds **partly** if one check passes
# and another fails. In any other case the open checks could tip it, and it has **too few seeds**.
#
# Two things overrule the count. The paper leaves choices open, such as which points go into t-SNE,
# and we call one way of making them a {term}`recipe`. If a claim holds under one recipe and not
# under another, both at full size (on the whole validation text), it **depends on the recipe**: the
# verdict would be about our choice, and not about the paper. And a claim about *all* networks
# falls to one clear counter-example. The whole rule fits in a few lines.


# %%
def verdict(outcomes: set[str], by_recipe: set[bool], counter_examples: int) -> str:
    if not outcomes:
        return "not run"
    if counter_examples:
        return "does not hold"
    if by_recipe == {True, False}:  # it holds under one, and not under another
        return "depends on the recipe"
    if {"passes", "fails"} <= outcomes:
        return "partly"
    if "open" in outcomes:
        return "too few seeds"
    return "holds" if "passes" in outcomes else "does not hold"


card = scorecard(column)
on_ptb = {number: each["ptb"] for number, each in card.items()}
for finding in on_ptb.values():
    outcomes = {check.outcome for check in finding.checks}
    by_recipe = set(finding.full_size_recipes)
    assert verdict(outcomes, by_recipe, finding.counter_examples) == finding.verdict

# %% [markdown]
# Here is one real claim, worked through. Set the parameter `claim` to follow another. A check that
# compares two units or two lengths takes Welch's interval, as in [chapter 12](12_bptt.ipynb). The
# *fresh* seeds are those that we trained after fixing these rules. If they alone fall clearly on
# the other side of the line, the check is open.


# %% tags=["hide-input"]
def checks_table(finding: Finding) -> pd.DataFrame:
    rows = []
    for check in finding.checks:
        style, plain = ("+.1%", ".0%") if check.is_rise else ("z.3f", "g")
        rows.append(
            {
                "Quantity": check.quantity,
                "Mean (95% interval)": check.interval.brief(style),
                "Seeds": check.interval.seeds,
                "Fresh seeds alone": check.fresh.brief(style) if check.fresh.seeds else None,
                "Needs": f"{check.relation} {check.threshold:{plain}}",
                "Outcome": str(check.outcome),
            }
        )
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


chosen = on_ptb[p.claim]
if chosen.checks:
    tabulate(checks_table(chosen), f"Claim {p.claim}: {CLAIMS[p.claim][0]}", SOURCE, tones=TONES)
tried = chosen.full_size_recipes
say(
    f"With seed 0, the claim holds under {sum(tried)} of the {len(tried)} full-size recipes."
    if tried
    else "",
    f"The verdict on claim {p.claim}: **{chosen.verdict}**.",
    source=RECORDED,
    claim=p.claim,
    verdict=chosen.verdict,
    bptt_cost=next((check.interval.mean for check in on_ptb[SHORT_BPTT].checks), None),
)

# %% [markdown]
# ## The verdicts

# %% tags=["hide-input"]
table = verdict_table(column)
shown = {
    "The paper says": table.says,
    "Verdict": table.verdict,
    "Checks passed": table.passed.astype(str) + " of " + table.checks.astype(str),
    "Seeds": table.seeds,
}
tabulate(
    pd.DataFrame(shown).rename_axis("Claim"),
    f"The paper's {len(table)} claims in our words, judged on Penn Treebank. Claims 1 to 11 and 18 "
    "are from its section 5.1, claim 19 from section 1, and the others from 5.2. The seeds are "
    "those of the check that has fewest.",
    SOURCE,
    tones=TONES,
)
note_unrecorded(
    *("recipes", "eight-seeds", "figure-5", "wikitext-2-sweep", "equal-tokens-seeds"),
    *("round-2-bptt-15", "round-2-seeds", "round-2-vrnn-rate-5"),
)

# %% tags=["remove-input"]
with conclusion():
    given = {name: list(rows.index) for name, rows in table.groupby("verdict")}
    assert {3, 12, 15} <= set(given[HOLDS]) and given[FAILS] == [19]
    say(
        f"**Of the {len(table)} claims, {len(given[HOLDS])} hold.** Among them are the paper's two",
        "main results: by its indicators the gated units beat the VRNN (claim 12), and a BPTT",
        "length of 15 is enough (claim 15). One claim is refuted: networks that carry their state",
        "from piece to piece, as ours do, use words from further back than their BPTT length",
        "(claim 19, and [chapter 22](22_training_length.ipynb)).",
    )
    assert given[ON_THE_RECIPE] == [1, 4, 18] and given[TOO_FEW_SEEDS] == [11, 16]
    assert (table.passed == table.checks)[[1, 18]].all() and table.failed[4]
    say(
        "**Another 5 are undecided.** Claims 11 and 16 need more seeds.",
        "Claims 1, 4 and 18 turn on something that the paper does not specify, and no number of",
        "seeds would mend that. Under our own recipe, 1 and 18 pass every check, and 4 fails.",
    )
    assert table.verdict[[8, 17]].eq(PARTLY).all() and table.passed[17] < table.failed[17] / 3
    assert [check.outcome for check in on_ptb[8].checks] == ["passes", "passes", "fails"]
    assert networks.cihr["vrnn"].max() < 0.005
    say(
        f"**The other {len(given[PARTLY])} hold in part, which can mean much or little.** Claim 8",
        "misses only because the VRNN's CIHR stays at 0, as the paper itself reports. But claim",
        f"17, that the indicators are stable after 15 words, fails {table.failed[17]} of its",
        f"{table.checks[17]} checks, and it is the paper's reason for advising 15.",
    )

# %% tags=["hide-input"]
names = pd.MultiIndex.from_product([GATED, INDICATORS], names=["unit", "indicator"])
stable = dict(zip(names, on_ptb[17].checks, strict=False))
if stable:
    shares = {name: pd.Series(check.interval.values) for name, check in stable.items()}
    shares = pd.concat(shares, names=[*names.names, "network"]).reset_index(name="share_of_range")
    title = "share of the curve's range that comes after W = 15"
    show(
        seed_intervals(shares, "share_of_range", title, ["unit", "indicator"], threshold=SETTLED),
        "The checks of claim 17, with a mark for each seed. A stable curve lies left of the line.",
        "Twelve rows of marks, one for each gated unit and indicator, beside a line at one tenth.",
        SOURCE,
        name="change-after-15",
    )

# %% tags=["remove-input"]
with conclusion():
    passing = [name for name, check in stable.items() if check.outcome == "passes"]
    assert passing == [("lstm", "scrr"), ("gru", "scrr")] and table.verdict[15] == HOLDS
    assert all(stable["lstm", name].interval.high < 0.2 for name in ("scpr", "scfm"))
    means = networks.loc[list(GATED), list(INDICATORS)].groupby(["cell", "window"]).mean()
    late = (means.xs(35, level="window") - means.xs(15, level="window")).abs().stack()
    assert (late <= SLIGHT).mean() > 0.5
    say(
        "Only SCRR has settled by 15. In fairness, the LSTM's SCPR and SCFM miss narrowly, and the",
        "paper itself says elsewhere that CIHR does not converge (claim 8). Our reading is also",
        "hard on a curve with a small range. On the scale from 0 to 1,",
        f"{(late <= SLIGHT).sum()} of the {len(late)} mean curves move by at most {SLIGHT} from",
        "W = 15 to 35, and an eye might well call them level.",
    )

# %% [markdown]
# ## How much does a verdict weigh?
#
# The next table judges the claims again, with one thing changed in each column. *Wrong text* hands
# each text the states of another, so that no memory of it can be left. *VRNN at rate 5* swaps in
# the [well-trained VRNN](11_units_compared.ipynb#one-learning-rate-for-three-units). *Recipes*
# counts the recipes under which seed 0 passes every check. It includes those that
# [chapter 16](16_sensitivity.ipynb) tries on a small sample, which decide no verdict.

# %% tags=["hide-input"]
recipes = table.recipes_holding.astype(str) + " of " + table.recipes.astype(str)
shown = {
    "Verdict": table.verdict,
    "Wrong text": table.wrong_text,
    "VRNN at rate 5": table.at_rate_5,
    "WikiText-2, one seed": table.wikitext_2,
    "Recipes": recipes.where(table.recipes > 0),
}
tabulate(
    pd.DataFrame(shown).rename_axis("Claim"),
    "The verdicts under other conditions. A dash marks a claim that the change does not touch, or "
    "that was not tried there.",
    SOURCE,
    tones=TONES,
)

# %% tags=["remove-input"]
with conclusion():
    held = table[table.verdict == HOLDS].dropna(subset="wrong_text")
    anyway = held.index[held.wrong_text == HOLDS]
    assert len(anyway) > len(held) / 2 and 12 in anyway
    say(
        f"**“Holds” does not mean “because of memory”.** Of the {len(held)} claims about the",
        f"indicators that hold, {len(anyway)} also hold with the wrong text: {listed(anyway)}. The",
        "gated units beat the VRNN even when scored on text that they were not reading.",
        "[Chapter 14](14_chance.ipynb) starts from here.",
    )
    assert table.at_rate_5[[4, 11, 16]].eq(FAILS).all() and table.at_rate_5[12] == TOO_FEW_SEEDS
    say(
        "**The verdicts on the VRNN depend on how it is trained.** At rate 5, three undecided",
        "claims about its weakness (4, 11 and 16) do not hold, and claim 12 is no longer sure.",
    )

# %% [markdown]
# Two claims need a note. Claim 14 compares the verdicts that seed 0 alone would give, since that is
# the only seed that both corpora have. So its disagreements are not those between two columns of
# this table. And one check of claim 18 is to beat the wrong text, so it cannot hold in that column.
#
# Last, a failed check does not mean that the authors were mistaken about what they saw. We had
# their text, but neither their code nor their figures, and their recipe may differ from ours.
#
# ## We changed the rules once
#
# Our first rules left more than half of the claims {term}`undetermined`. Some of that was the
# rules' fault: a claim about all networks survived even when all sixteen that we tried went against
# it. So we wrote new ones, and fixed them before a second round of runs. Changing the rules after
# seeing results calls for suspicion, so [both sets](../book/analysis.md) stay on record. Here is
# every verdict that moved, with what moved it.

# %% tags=["hide-input"]
RULES = {
    Rule.INDEPENDENT: "seeds do not pair (rule 1)",
    Rule.EVERY_SEED: "more seeds (rule 2)",
    Rule.COUNTER_EXAMPLE: "one counter-example is enough (rule 3)",
    Rule.RESOLUTION: "the measure's resolution (rule 4)",
    Rule.TWO_VERDICTS: "the cause is named (rule 5)",
    Rule.FLAT_CURVE: "a flat curve has no range (rule 6)",
    Rule.TUKEY: "the length, not the seed (rule 7)",
}
cards = [scorecard(column, rules=rules) for rules in accumulate(Rule, or_, initial=FIRST_ROUND)]
moved = []
for number, each in card.items():
    for text in each:
        steps = [step[number][text].verdict for step in cards]
        why = [RULES[rule] for rule, (a, b) in zip(Rule, pairwise(steps), strict=True) if a != b]
        if steps[0] != steps[-1]:
            moved.append((number, label(text), steps[0], steps[-1], listed(why)))
moved = pd.DataFrame(moved, columns=["Claim", "Corpus", "First round", "Now", "Changed by"])
tabulate(
    moved.set_index("Claim"),
    "The new rules are added one at a time, and each is named if the verdict moves with it.",
    SOURCE,
    tones=TONES,
    folded="The verdicts that moved",
)

# %% tags=["remove-input"]
with conclusion():
    assert set(moved.query("Corpus == 'Penn Treebank'")["First round"]) == {UNDETERMINED}
    say("On Penn Treebank, no verdict that the first round had decided was overturned.")

# %% [markdown]
# ## Every check
#
# A check that fails by a hair and one that fails by a mile get the same word, and only the numbers
# tell them apart.

# %% tags=["hide-input"]
tables = {}
for number, each in card.items():
    rows = checks_table(each["ptb"])
    if len(rows) and number == AGREEMENT:
        tables[number] = rows[rows.Outcome != "passes"]
    elif len(rows):
        there = each["wikitext-2"].checks if "wikitext-2" in each else []
        values = {c.quantity: c.interval.brief("+.1%" if c.is_rise else "z.3f") for c in there}
        tables[number] = rows.assign(**{"WikiText-2": rows.Quantity.map(values)})
if tables:
    tabulate(
        pd.concat(tables, names=["Claim"]).droplevel(1).drop(columns="Seeds"),
        "The checks on Penn Treebank. The last column is the same quantity on WikiText-2, with one "
        "seed. Of claim 14, only the disagreements are listed.",
        SOURCE,
        tones=TONES,
        folded="The checks, claim by claim",
    )

# %% [markdown]
# ## What to take away
#
# - The paper's two main results come back: its indicators put the gated units above its VRNN, and
#   BPTT 15 is enough. Its reason for that 15, that the curves are stable by then, mostly fails as
#   we read it.
# - Most of the claims about the indicators that hold also hold with the wrong text. They describe
#   the curves correctly, and are no evidence of memory.
# - A claim in words can be tested once each word has a threshold. Let the whole interval decide,
#   and when it cannot, say whether more runs would help.

# %% [markdown]
# ## Exercises
#
# ```{exercise} One seed, one story
# :label: ex-scorecard-1
# Suppose that we had trained each unit once. For which claims would the verdict on Penn Treebank
# have depended on whether we drew seed 0, 1 or 2?
# ```

# %% [markdown]
# ```{solution-start} ex-scorecard-1
# :class: dropdown
# ```

# %%
evidence = evidence_by_seed(column)
verdicts = {}
for seed in sorted(evidence)[:3]:
    judged = judge({seed: evidence[seed]}, {})  # one seed, and no other recipes
    verdicts[f"seed {seed}"] = {n: each["ptb"].verdict for n, each in judged.items()}
alone = pd.DataFrame(verdicts).rename_axis(columns="claim")
print(alone[alone.where(alone != NOT_RUN).nunique(axis=1) > 1])

# %% [markdown]
# Each column is a study that someone could have published in good faith. Within one run, nothing
# warns you that the next would disagree.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Rescue a claim
# :label: ex-scorecard-2
# We read "stable" as "at most 10% of the range is still to come". How lenient would that reading
# have to be for half of claim 17's checks to pass? And for all of them?
# ```

# %% [markdown]
# ```{solution-start} ex-scorecard-2
# :class: dropdown
# ```

# %%
for line in (0.1, 0.2, 0.3, 0.4, 0.6, 0.9):
    outcomes = [outcome(c.interval.values, "≤", line) for c in on_ptb[17].checks]
    print(f"at most {line:.0%}: {outcomes.count('passes')} of {len(outcomes)} pass")

# %% [markdown]
# Half need a line between 30% and 40%, and all of them one that lets most of the range come after
# 15. Even a straight line from 1 to 35 has only 20/34, or 59%, still to come at that point. So the
# verdict does not hang on our 10%, as long as each curve is judged against its own range.

# %% [markdown]
# ```{solution-end}
# ```
