"""The paper's claims as numeric checks on one set of results, taken at face value.

Each threshold stands for a word of the paper and is used wherever that word is. The book's
verdicts come from `verdicts`, which repeats these checks for every seed and every recipe.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import product

import pandas as pd

from ...geometry import INDICATORS, LOWER_IS_BETTER
from ...intervals import RELATIONS
from ...limits import PAPER_WINDOW, SEQUENCE_LENGTH

HOLDS, PARTLY, FAILS = "holds", "partly", "does not hold"
ON_THE_RECIPE, TOO_FEW_SEEDS = "depends on the recipe", "too few seeds"
UNDETERMINED = "undetermined"  # the first round's word for both
NOT_RUN = "not run"

SWEEP = (5, 10, 15, 20, 25, 30, 35)
SHORT_BPTTS = (1, 2, 5, 15)
HALF = 0.5  # parts "high" from "low"
NEAR = 0.05
SLIGHT = 0.1
SETTLED = 0.1  # the share of its range that a level curve may still move
SAME_TREND = 0.95  # a correlation
MATERIAL = 0.05  # a rise in perplexity
ONE_PERCENT = 0.01

GATED = ("lstm", "gru")
UNITS = (*GATED, "vrnn")

_NO_CURVES = pd.DataFrame(math.nan, range(1, SEQUENCE_LENGTH + 1), list(INDICATORS))
_NO_ENDS = (math.nan, math.nan)


class Kind(Enum):
    """What a check's number is made of, which decides how its seeds become an interval."""

    OWN = auto()  # one network
    LEAD = auto()  # one unit's value, less another's
    GAP = auto()  # the size of such a lead, whichever is ahead
    COST = auto()  # one setting's perplexity, over another's
    SWING = auto()  # the perplexities at every length


@dataclass(frozen=True)
class Check:
    """One number against its threshold. It is NaN if a run that it needs is missing.

    Attributes
    ----------
    is_rise
        Marks a relative change in perplexity.
    parts
        Where several networks go into the number, the value of each.
    ends
        Where one does, its own 95% interval over the places in the text, if that is recorded.
    """

    quantity: str
    measured: float
    relation: str
    threshold: float
    is_rise: bool = False
    kind: Kind = Kind.OWN
    parts: tuple[float, ...] = ()
    ends: tuple[float, float] = _NO_ENDS

    @property
    def passed(self) -> bool:
        return bool(RELATIONS[self.relation](self.measured, self.threshold))


@dataclass(frozen=True)
class Evidence:
    """One set of results on one corpus. Each mapping has an entry for each unit that was run.

    Attributes
    ----------
    curves
        The six indicators by window.
    perplexities
        Perplexity by BPTT length; NaN where a planned run is missing.
    excess_offsets
        ECIO at W = 15, minus that of the wrong text.
    rises
        By BPTT length K: the rise in perplexity when other text precedes the last K words.
    ends
        Each network's own interval: by unit for its offset, and by unit and K for its rise.
    least_range
        A curve's range counts as at least this.
    """

    curves: Mapping[str, pd.DataFrame]
    perplexities: Mapping[str, pd.Series]
    excess_offsets: Mapping[str, float] = field(default_factory=dict)
    rises: Mapping[str, pd.Series] = field(default_factory=dict)
    ends: Mapping[object, tuple[float, float]] = field(default_factory=dict)
    least_range: float = 0.0

    def curve(self, cell: str, indicator: str) -> pd.Series:
        return self.curves.get(cell, _NO_CURVES)[indicator]

    def best(self, cell: str, indicator: str) -> float:
        """As in Figure 4: higher is better for all six."""
        curve = self.curve(cell, indicator).to_numpy()
        return float(1 - curve.min() if indicator in LOWER_IS_BETTER else curve.max())

    def perplexity(self, cell: str, bptt: int) -> float:
        return float(self.perplexities.get(cell, {}).get(bptt, math.nan))


Checks = Iterator[Check]


def _of(cell: str, what: str) -> str:
    return f"the {cell.upper()}'s {what}"


def _late_share(found: Evidence, cell: str, indicator: str) -> float:
    curve = found.curve(cell, indicator)
    extent = max(curve.max() - curve.min(), found.least_range)
    return float((curve.iloc[-1] - curve[PAPER_WINDOW]) / (extent or 1))


def _late_gain(found: Evidence, cell: str, indicator: str, relation: str) -> Check:
    name = _of(cell, f"gain in {indicator.upper()} after W = {PAPER_WINDOW}, over its range")
    return Check(name, _late_share(found, cell, indicator), relation, SETTLED)


def _extreme(
    found: Evidence, cell: str, indicator: str, which: str, relation: str, threshold: float
) -> Check:
    curve = found.curve(cell, indicator)
    value = curve.max() if which == "highest" else curve.min()
    return Check(_of(cell, f"{which} {indicator.upper()}"), value, relation, threshold)


def _minus(name: str, first: float, second: float, relation: str, threshold: float) -> Check:
    return Check(name, first - second, relation, threshold, kind=Kind.LEAD, parts=(first, second))


def _lead(found: Evidence, ahead: str, behind: str, indicator: str) -> Check:
    name = _of(ahead, f"lead over the {behind.upper()} in {indicator.upper()}")
    return _minus(name, found.best(ahead, indicator), found.best(behind, indicator), ">", 0)


def _gap(found: Evidence, indicator: str, limit: float) -> Check:
    lstm, gru = (found.best(cell, indicator) for cell in GATED)
    name = f"the gap between the LSTM and the GRU in {indicator.upper()}"
    return Check(name, abs(lstm - gru), "≤", limit, kind=Kind.GAP, parts=(lstm, gru))


def _gated_recall(found: Evidence) -> Checks:
    for cell in GATED:
        recall = found.curve(cell, "scrr")[PAPER_WINDOW]
        yield Check(_of(cell, f"SCRR at W = {PAPER_WINDOW}"), recall, "≥", HALF)
        yield _late_gain(found, cell, "scrr", "≤")


def _vrnn_recall(found: Evidence) -> Checks:
    yield _late_gain(found, "vrnn", "scrr", ">")


def _gated_precision(found: Evidence) -> Checks:
    for cell in GATED:
        curve = found.curve(cell, "scpr")
        before = (curve[PAPER_WINDOW] - curve[1]) / (PAPER_WINDOW - 1)
        after = (curve.iloc[-1] - curve[PAPER_WINDOW]) / (curve.index[-1] - PAPER_WINDOW)
        name = _of(cell, f"slope of SCPR after W = {PAPER_WINDOW}, over that before")
        yield Check(name, math.inf if before <= 0 else after / before, "<", HALF)


def _vrnn_precision(found: Evidence) -> Checks:
    yield _extreme(found, "vrnn", "scpr", "highest", "<", ONE_PERCENT)


def _f_measure(found: Evidence) -> Checks:
    for cell in UNITS:
        scfm, scpr = found.curve(cell, "scfm"), found.curve(cell, "scpr")
        is_constant = scfm.nunique() == 1 or scpr.nunique() == 1
        correlation = float(scfm.equals(scpr)) if is_constant else scfm.corr(scpr)
        name = f"the correlation of {_of(cell, 'SCFM')} with its SCPR"
        yield Check(name, correlation, "≥", SAME_TREND)


def _coverage_order(found: Evidence) -> Checks:
    yield _lead(found, "lstm", "gru", "scfm")
    yield _gap(found, "scfm", SLIGHT)
    yield from (_lead(found, cell, "vrnn", "scfm") for cell in GATED)


def _hits(found: Evidence) -> Checks:
    yield from (_extreme(found, cell, "cihr", "highest", "<", HALF) for cell in GATED)
    yield _extreme(found, "vrnn", "cihr", "highest", "≤", NEAR)


def _hits_keep_growing(found: Evidence) -> Checks:
    yield from (_late_gain(found, cell, "cihr", ">") for cell in UNITS)


def _implicit_offset(found: Evidence) -> Checks:
    distance = abs(found.curve("lstm", "icior").min() - 0.1)
    yield Check("the distance of the LSTM's lowest ICIOR from 0.1", distance, "≤", NEAR)
    yield _extreme(found, "gru", "icior", "lowest", "<", HALF)
    yield _extreme(found, "vrnn", "icior", "lowest", "≥", HALF)


def _explicit_offset(found: Evidence) -> Checks:
    for first, last, relation, threshold in ((1, 5, ">", 0), (13, 17, "≤", NEAR)):
        lstm, gru = (found.curve(cell, "ecior").loc[first:last].mean() for cell in GATED)
        name = f"the GRU's ECIOR minus the LSTM's at W = {first} to {last}"
        yield _minus(name, gru, lstm, relation, threshold)


def _vrnn_offset(found: Evidence) -> Checks:
    yield _extreme(found, "vrnn", "ecior", "lowest", "≥", HALF)


def _gated_beat_vrnn(found: Evidence) -> Checks:
    yield from (_lead(found, cell, "vrnn", name) for cell, name in product(GATED, INDICATORS))


def _single_and_multiple(found: Evidence) -> Checks:
    for other, indicator in product(("gru", "vrnn"), ("ecior", "cihr")):
        yield _lead(found, "lstm", other, indicator)
    yield from (_gap(found, name, NEAR) for name in ("scrr", "scpr", "scfm", "icior"))


def _short_bptt(found: Evidence) -> Checks:
    for cell in GATED:
        short, full = found.perplexity(cell, PAPER_WINDOW), found.perplexity(cell, SWEEP[-1])
        name = _of(cell, f"rise in perplexity from BPTT {SWEEP[-1]} to {PAPER_WINDOW}")
        yield Check(name, short / full - 1, "≤", MATERIAL, True, Kind.COST, (short, full))


def _vrnn_fluctuates(found: Evidence) -> Checks:
    curve = found.perplexities.get("vrnn", pd.Series(math.nan, SWEEP))
    steps = (curve / curve.shift() - 1).iloc[1:]
    swing = math.nan if curve.isna().any() else min(steps.max(), -steps.min())
    name = "the lesser of the VRNN's largest rise and largest fall in perplexity"
    yield Check(name, swing, ">", MATERIAL, kind=Kind.SWING, parts=tuple(curve))


def _gated_stable(found: Evidence) -> Checks:
    for cell, indicator in product(GATED, INDICATORS):
        name = _of(cell, f"change in {indicator.upper()} after W = {PAPER_WINDOW}, over its range")
        yield Check(name, abs(_late_share(found, cell, indicator)), "≤", SETTLED)


def _restores_the_idea(found: Evidence) -> Checks:
    yield _extreme(found, "lstm", "ecior", "lowest", "<", HALF)
    name = f"the LSTM's ECIO at W = {PAPER_WINDOW} minus that of the wrong text"
    excess = found.excess_offsets.get("lstm", math.nan)
    yield Check(name, excess, "<", 0, ends=found.ends.get("lstm", _NO_ENDS))


def _bptt_bounds_memory(found: Evidence) -> Checks:
    for cell, bptt in product(GATED, SHORT_BPTTS):
        rise = found.rises.get(cell, {}).get(bptt, math.nan)
        words = "one word" if bptt == 1 else f"{bptt} words"
        name = f"the rise in perplexity when the {cell.upper()} of BPTT {bptt} keeps only {words}"
        yield Check(name, rise, "≤", ONE_PERCENT, True, ends=found.ends.get((cell, bptt), _NO_ENDS))


AGREEMENT, SHORT_BPTT, BPTT_BOUND = 14, 15, 19
ONLY_PTB = 2
ABOUT_THE_VRNN = (2, 4, 5, 6, 7, 8, 9, 11, 12, 13, 16)
CLAIMS: dict[int, tuple[str, Callable[[Evidence], Checks] | None]] = {
    1: ("LSTM and GRU have high SCRR, which barely rises after W = 15.", _gated_recall),
    2: ("VRNN's SCRR keeps growing on PTB.", _vrnn_recall),
    3: ("LSTM's and GRU's SCPR rises quickly until 15, then slowly.", _gated_precision),
    4: ("VRNN's SCPR is under 1% at every W.", _vrnn_precision),
    5: ("SCFM follows SCPR.", _f_measure),
    6: ("In coverage LSTM is slightly ahead of GRU, and VRNN is last.", _coverage_order),
    7: ("CIHR is low for LSTM and GRU, and near 0 for VRNN.", _hits),
    8: ("CIHR does not converge as W grows.", _hits_keep_growing),
    9: ("ICIOR is near 0.1 for LSTM, low for GRU, and high for VRNN.", _implicit_offset),
    10: (
        "GRU's ECIOR is worse than LSTM's at short W, and similar or better near 15.",
        _explicit_offset,
    ),
    11: ("VRNN's ECIOR is always large.", _vrnn_offset),
    12: ("LSTM and GRU beat VRNN on all six indicators.", _gated_beat_vrnn),
    13: ("LSTM is best under SHLR, and level with GRU under MHLR.", _single_and_multiple),
    14: ("The findings agree across the two corpora.", None),
    15: ("LSTM and GRU reach good perplexity by BPTT 15.", _short_bptt),
    16: ("VRNN's perplexity fluctuates with BPTT.", _vrnn_fluctuates),
    17: ("LSTM's and GRU's indicators are stable after W = 15.", _gated_stable),
    18: ("LSTM's last state restores the central idea.", _restores_the_idea),
    19: ("A network cannot remember further than its BPTT length.", _bptt_bounds_memory),
}


def at_face_value(checks: list[Check]) -> str:
    """The verdict of one set of results, with no allowance for luck."""
    passed = [check.passed for check in complete(checks)]
    return NOT_RUN if not passed else HOLDS if all(passed) else PARTLY if any(passed) else FAILS


def complete(checks: list[Check]) -> list[Check]:
    """All of a claim's checks, or none if a run is missing."""
    return [] if any(math.isnan(check.measured) for check in checks) else checks


Scored = dict[int, dict[str, list[Check]]]


def all_checks(evidence: Mapping[str, Evidence]) -> Scored:
    """For each claim and corpus, its checks."""
    scored: Scored = {number: {} for number in CLAIMS}
    for (number, (_, test)), (corpus, found) in product(CLAIMS.items(), evidence.items()):
        if test is not None and (number != ONLY_PTB or corpus == "ptb"):
            scored[number][corpus] = list(test(found))
    agreements = []
    for number, each in scored.items():
        given = set(map(at_face_value, each.values()))
        if len(each) > 1 and NOT_RUN not in given:
            name = f"disagreement between the corpora on claim {number}, with seed 0"
            agreements.append(Check(name, len(given) - 1, "≤", 0))
    scored[AGREEMENT] = dict.fromkeys(evidence, agreements)
    return scored
