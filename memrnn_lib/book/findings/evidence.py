"""Gathers the recorded results into the evidence on which the claims are checked."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from ...geometry import INDICATORS
from ...limits import SEQUENCE_LENGTH
from ..experiments.results import recorded
from .caching import until_results_change
from .claims import BEND, NEAR, SWEEP, Evidence
from .indicators import CURVE_EXPERIMENTS, FIRST_CURVE_EXPERIMENTS
from .reach import beyond_bptt
from .recipes import full_size_recipes, small_recipes
from .rounds import FIRST_FRESH_SEED, SECOND_ROUND, Rule
from .sweeps import USUAL, perplexities
from .vrnn import sweep_at_rate_5, vrnn_at_rate_5

SWEEP_ON = {"ptb": USUAL, "wikitext-2": "wikitext-2"}

BySeed = dict[int, dict[str, Evidence]]


def curve_evidence(table: pd.DataFrame, wrong_text: bool = False) -> Evidence:
    """From rows of ``cell, window, indicator, value, chance``, up to the paper's W = 35."""
    column = "chance" if wrong_text else "value"
    wide = table.pivot(index=["cell", "window"], columns="indicator", values=column)
    curves = {
        cell: wide.loc[cell].loc[:SEQUENCE_LENGTH, list(INDICATORS)] for cell in table.cell.unique()
    }
    offsets = table[(table.indicator == "ecio") & (table.window == BEND)].set_index("cell")
    ends = {} if wrong_text else offsets.reindex(columns=["low", "high"]).T.to_dict("list")
    return Evidence(curves, {}, (offsets[column] - offsets.chance).to_dict(), ends=ends)


def under(rules: Rule, found: Evidence) -> Evidence:
    return replace(found, least_range=NEAR if Rule.FLAT_CURVE in rules else 0)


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
        sweep = runs.set_index("bptt").perplexity.reindex(SWEEP)
        found[seed] = replace(found.get(seed, Evidence({}, {})), perplexities={"vrnn": sweep})
    return {seed: {"ptb": under(SECOND_ROUND, each)} for seed, each in found.items()}


def evidence_by_recipe(wrong_text: bool, rules: Rule) -> dict[str, dict[str, Evidence]]:
    """The curves of seed 0 on Penn Treebank, under each recipe."""
    tables = (full_size_recipes() | small_recipes()).items()
    return {
        name: {"ptb": under(rules, curve_evidence(table, wrong_text))} for name, table in tables
    }
