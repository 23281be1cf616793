"""The book's verdicts: every claim's checks over the seeds and the recipes (book/analysis.md)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ...geometry import INDICATORS
from ...intervals import Outcome
from ...limits import SEQUENCE_LENGTH
from ..experiments.results import recorded, until_results_change
from . import claims
from .checks import FIRST_FRESH_SEED, SECOND_ROUND, Rule, SeededCheck, counter_examples
from .claims import Evidence, Scored, at_face_value, complete
from .indicators import (
    CURVE_EXPERIMENTS,
    FIRST_CURVE_EXPERIMENTS,
    FULL_SIZE,
    full_size_recipes,
    small_recipes,
)
from .sweeps import USUAL, perplexities, sweep_at_rate_5, vrnn_at_rate_5
from .units import beyond_bptt

# What `tabulate` colours.
TONES: dict[str, str] = {
    **dict.fromkeys((claims.HOLDS, Outcome.PASSES), "good"),
    claims.PARTLY: "mixed",
    **dict.fromkeys((claims.FAILS, Outcome.FAILS), "bad"),
    **dict.fromkeys((claims.ON_THE_RECIPE, claims.TOO_FEW_SEEDS, claims.UNDETERMINED), "open"),
    **dict.fromkeys((Outcome.OPEN, "not told apart"), "open"),
}
SWEEP_ON = {"ptb": USUAL, "wikitext-2": "wikitext-2"}

BySeed = dict[int, dict[str, Evidence]]


def curve_evidence(table: pd.DataFrame, wrong_text: bool = False) -> Evidence:
    """From rows of ``cell, window, indicator, value, chance``, up to the paper's W = 35."""
    column = "chance" if wrong_text else "value"
    wide = table.pivot(index=["cell", "window"], columns="indicator", values=column)
    curves = {
        cell: wide.loc[cell].loc[:SEQUENCE_LENGTH, list(INDICATORS)] for cell in table.cell.unique()
    }
    offsets = table[(table.indicator == "ecio") & (table.window == claims.PAPER_WINDOW)].set_index(
        "cell"
    )
    ends = {} if wrong_text else offsets.reindex(columns=["low", "high"]).T.to_dict("list")
    return Evidence(curves, {}, (offsets[column] - offsets.chance).to_dict(), ends=ends)


def under(rules: Rule, found: Evidence) -> Evidence:
    return replace(found, least_range=claims.NEAR if Rule.FLAT_CURVE in rules else 0)


def _by_seed(table: pd.DataFrame, wrong_text: bool) -> dict[int, Evidence]:
    return {seed: curve_evidence(rows, wrong_text) for seed, rows in table.groupby("seed")}


@until_results_change
def _recorded(split: str, wrong_text: bool, every_seed: bool) -> BySeed:
    found: BySeed = defaultdict(lambda: defaultdict(lambda: Evidence({}, {})))
    found[0] |= dict.fromkeys(SWEEP_ON, Evidence({}, {}))
    for corpus, names in (CURVE_EXPERIMENTS if every_seed else FIRST_CURVE_EXPERIMENTS).items():
        table = recorded(*names, study="indicators", table="chance")
        for seed, curves in _by_seed(table, wrong_text).items():
            found[seed][corpus] = curves
    if not wrong_text:
        for corpus, sweep in SWEEP_ON.items():
            units = perplexities(sweep, split)
            for seed in {seed for runs in units.values() for seed in runs.index}:
                by_cell = {c: runs.loc[seed] for c, runs in units.items() if seed in runs.index}
                found[seed][corpus] = replace(found[seed][corpus], perplexities=by_cell)
        for seed, runs in beyond_bptt().groupby("seed"):
            by_cell = {str(c): rows.set_index("bptt").rise for c, rows in runs.groupby("cell")}
            ends = runs.set_index(["cell", "bptt"])[["low", "high"]].T.to_dict("list")
            before = found[seed]["ptb"]
            found[seed]["ptb"] = replace(before, rises=by_cell, ends={**before.ends, **ends})
    return {s: dict(found[s]) for s in sorted(found) if every_seed or s < FIRST_FRESH_SEED}


def evidence_by_seed(
    split: str = "valid_ppl", wrong_text: bool = False, rules: Rule = SECOND_ROUND
) -> BySeed:
    """For each seed with a recorded run, its evidence on each corpus that has one.

    The wrong text gives curves only: it has no perplexity.
    """
    seeds = _recorded(split, wrong_text, Rule.EVERY_SEED in rules).items()
    return {s: {corpus: under(rules, e) for corpus, e in each.items()} for s, each in seeds}


def evidence_at_rate_5() -> BySeed:
    """The evidence on Penn Treebank, with the VRNN at its best rate in place of the paper's."""
    usual = recorded(*CURVE_EXPERIMENTS["ptb"], study="indicators", table="chance")
    table = pd.concat([usual.query("cell != 'vrnn'"), vrnn_at_rate_5("chance").assign(cell="vrnn")])
    found = _by_seed(table, False)
    for seed, runs in sweep_at_rate_5().groupby("seed"):
        sweep = runs.set_index("bptt").perplexity.reindex(claims.SWEEP)
        found[seed] = replace(found.get(seed, Evidence({}, {})), perplexities={"vrnn": sweep})
    return {seed: {"ptb": under(SECOND_ROUND, each)} for seed, each in found.items()}


def evidence_by_recipe(wrong_text: bool, rules: Rule) -> dict[str, dict[str, Evidence]]:
    """The curves of seed 0 on Penn Treebank, under each recipe."""
    tables = (full_size_recipes() | small_recipes()).items()
    return {
        name: {"ptb": under(rules, curve_evidence(table, wrong_text))} for name, table in tables
    }


@dataclass(frozen=True)
class Finding:
    """What we can say of one claim on one corpus.

    Attributes
    ----------
    checks
        Empty where a run that the claim needs is missing.
    recipes
        Whether the claim holds, at face value on seed 0, under each recipe that can test it.
    counter_examples
        Of a claim about all networks: how many clearly refute it.
    """

    claim: int
    checks: Sequence[SeededCheck]
    recipes: Mapping[str, bool] = field(default_factory=dict)
    rules: Rule = SECOND_ROUND
    counter_examples: int = 0

    @property
    def seeds(self) -> int:
        """Of the check that has the fewest."""
        return min((check.interval.seeds for check in self.checks), default=0)

    @property
    def networks(self) -> int:
        return sum(check.interval.seeds for check in self.checks)

    @property
    def full_size_recipes(self) -> list[bool]:
        return [holds for name, holds in self.recipes.items() if name in FULL_SIZE]

    @property
    def verdict(self) -> str:
        outcomes = {check.outcome for check in self.checks}
        names_the_cause = Rule.TWO_VERDICTS in self.rules
        if not outcomes:
            return claims.NOT_RUN
        if self.counter_examples:
            return claims.FAILS
        if len(set(self.full_size_recipes)) > 1:
            return claims.ON_THE_RECIPE if names_the_cause else claims.UNDETERMINED
        if outcomes >= {Outcome.PASSES, Outcome.FAILS}:
            return claims.PARTLY
        if Outcome.OPEN in outcomes:
            return claims.TOO_FEW_SEEDS if names_the_cause else claims.UNDETERMINED
        return claims.HOLDS if Outcome.PASSES in outcomes else claims.FAILS


Scorecard = dict[int, dict[str, Finding]]


def _findings(seeds: Mapping[int, Scored], recipes: Mapping[str, Scored], rules: Rule) -> Scorecard:
    def finding(claim: int, corpus: str) -> Finding:
        by_seed = {seed: scored[claim].get(corpus, []) for seed, scored in seeds.items()}
        if Rule.EVERY_SEED not in rules:
            by_seed = {seed: complete(checks) for seed, checks in by_seed.items()}
        by_seed = {seed: checks for seed, checks in by_seed.items() if checks}
        tried = {name: complete(each[claim].get(corpus, [])) for name, each in recipes.items()}
        tried = {name: checks for name, checks in tried.items() if checks}
        checks = [
            SeededCheck.of(dict(zip(by_seed, each, strict=True)), rules)
            for each in zip(*by_seed.values(), strict=True)
        ]
        if not checks or not all(check.interval.seeds for check in checks):
            return Finding(claim, [], rules=rules)
        holds = {name: at_face_value(checks) == claims.HOLDS for name, checks in tried.items()}
        refuting = 0
        if claim == claims.BPTT_BOUND and Rule.COUNTER_EXAMPLE in rules:
            networks = [c for each in by_seed.values() for c in each if complete([c])]
            refuting = counter_examples(networks)
        return Finding(claim, checks, holds, rules, refuting)

    first = next(iter(seeds.values()))
    return {claim: {c: finding(claim, c) for c in corpora} for claim, corpora in first.items()}


def _measured(evidence: Mapping[Any, Mapping[str, Evidence]]) -> dict[Any, Scored]:
    return {key: claims.all_checks(each) for key, each in evidence.items()}


def judge(
    seeds: Mapping[int, Mapping[str, Evidence]],
    recipes: Mapping[str, Mapping[str, Evidence]],
    rules: Rule = SECOND_ROUND,
) -> Scorecard:
    """A finding for each claim and corpus, from the evidence of each seed and of each recipe."""
    return _findings(_measured(seeds), _measured(recipes), rules)


@until_results_change
def _measured_seeds(split: str, wrong_text: bool, rules: Rule) -> dict[int, Scored]:
    return _measured(evidence_by_seed(split, wrong_text, rules))


@until_results_change
def _measured_recipes(wrong_text: bool, rules: Rule) -> dict[str, Scored]:
    return _measured(evidence_by_recipe(wrong_text, rules))


@until_results_change
def _scorecard(split: str, wrong_text: bool, rules: Rule) -> Scorecard:
    # Few rules change what is measured, so scorecards under the others share that work.
    seeds = _measured_seeds(split, wrong_text, rules & (Rule.FLAT_CURVE | Rule.EVERY_SEED))
    return _findings(seeds, _measured_recipes(wrong_text, rules & Rule.FLAT_CURVE), rules)


def scorecard(
    split: str = "valid_ppl", wrong_text: bool = False, rules: Rule = SECOND_ROUND
) -> Scorecard:
    """The findings on the recorded runs, by claim and corpus.

    With `wrong_text`, those of the curves that pair each text with the states of another.
    """
    return _scorecard(split, wrong_text, rules)  # one entry in the cache, however it is called


@until_results_change
def findings_at_rate_5() -> dict[int, Finding]:
    """The claims about the VRNN, had it been trained at rate 5. No recipe was tried."""
    card = judge(evidence_at_rate_5(), {})
    findings = {claim: card[claim]["ptb"] for claim in claims.ABOUT_THE_VRNN}
    return {claim: finding for claim, finding in findings.items() if finding.checks}


def verdict_table(split: str = "valid_ppl") -> pd.DataFrame:
    """A row for each claim: its verdict on Penn Treebank, and what helps to weigh that.

    ``wrong_text``, ``at_rate_5`` and ``wikitext_2`` are its verdicts there, where it has one.
    """
    wrong, slower, rows = scorecard(wrong_text=True), findings_at_rate_5(), {}
    for claim, each in scorecard(split).items():
        found = each["ptb"]
        outcomes = [check.outcome for check in found.checks]
        others = {
            "wrong_text": None if claim == claims.AGREEMENT else wrong[claim]["ptb"],
            "at_rate_5": slower.get(claim),
            "wikitext_2": each.get("wikitext-2"),
        }
        rows[claim] = {
            "says": claims.CLAIMS[claim][0],
            "verdict": found.verdict,
            "seeds": found.seeds,
            "checks": len(outcomes),
            "passed": outcomes.count(Outcome.PASSES),
            "failed": outcomes.count(Outcome.FAILS),
            "recipes": len(found.recipes),
            "recipes_holding": sum(found.recipes.values()),
        } | {name: f.verdict if f and f.checks else None for name, f in others.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("claim")
