"""The price of context and the other measures, for each recorded network of a setting.

`measured` holds the seeds of the two rounds, and `priced` the later ones that were trained to be
priced. The rules for both are in book/analysis.md.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd

from ...geometry import INDICATORS, LOWER_IS_BETTER, plateau
from ...intervals import HALF_A_TOKEN, Interval, Outcome, cost, difference, over_seeds
from ...measures.defaults import CONTEXT_TOLERANCE
from ...measures.profile import ABLATION_OF, QUANTITIES, MemoryProfile
from ...runs.jobs import Job
from ...runs.names import stored_name
from ...runs.studies import Results, read_tables
from ...runs.tables import perplexity_table
from ...store import RECORDED, default_store, recorded_dir
from ...training.config import TrainingConfig
from ..experiments.plan import load_plan
from ..experiments.results import until_results_change
from .claims import NOT_RUN, PAPER_WINDOW, TOO_FEW_SEEDS
from .sweeps import VRNN_AT_5

PRETRAINED_FILE = "results/pretrained.json"  # benchmarks/pretrained.py --record writes it
PRICE_RUNS, FIVE_WORDS = "price-units", "five-word LSTM"
LIMITS, LIMITS_WITH_INDICATORS, FULL = (1, 2, 3, 5, 10, 20), (1, 5, 20), "all"
EXACT_UP_TO = 3
PERPLEXITY, PLATEAU = "perplexity", "SCFM's plateau"
PAPERS_MEASURES = (*(name.upper() for name in INDICATORS), PLATEAU)
LENGTHS = (*(QUANTITIES[name] for name in ("span", *ABLATION_OF, "gradient_reach")), PLATEAU)
HIGHER, LOWER, NOT_APART = "higher", "lower", "not told apart"

_COLUMNS = ["seed", "measure", "value", "low", "high"]


def study_of(job: Job, name: str) -> Results | None:
    """A job's study, if the plan has it and it has been made."""
    found = job.find(name, default_store())
    return Results(read_tables(found[0]), found[1]) if found else None


def recorded_pretrained() -> Results:
    """The profile of distilgpt2, reading Penn Treebank, as tables."""
    return Results(read_tables(recorded_dir() / PRETRAINED_FILE), RECORDED)


def recorded_profile(job: Job, tolerance: float = CONTEXT_TOLERANCE) -> MemoryProfile:
    """All that is recorded of a job's memory. Most of the first round has only a context curve."""
    direct, price = study_of(job, "direct") or study_of(job, "context"), study_of(job, "price")
    # A profile's own price has fewer pasts than the rules ask for, and must not stand in for it.
    tables = {k: t for k, t in direct.tables.items() if not k.startswith("price")} if direct else {}
    profile = MemoryProfile.from_tables(tables | (price.tables if price else {}))
    return replace(profile, context_tolerance=tolerance)


def jobs_like(config: TrainingConfig) -> list[Job]:
    """The two rounds' runs on Penn Treebank with these settings, whatever their seed."""
    jobs = (job for job in load_plan() if job.source == "ptb" and PRICE_RUNS not in job.experiments)
    jobs = (job for job in jobs if job.config.cell == config.cell)
    alike = (job for job in jobs if replace(config, seed=job.config.seed) == job.config)
    # The first round's LRU has the repaired one's settings, and a name of its own.
    return [job for job in alike if job.stored == stored_name(job.corpus, job.config)]


def _values(job: Job, window: int, tolerance: float) -> Iterator[tuple[Any, ...]]:
    """A measure's name and its value, and the network's own interval where it has one."""
    profile = recorded_profile(job, tolerance)
    if {"gradient", "price"} & set(profile.tables):  # the others' lengths are known only to a grid
        summary = profile.summary()
        for name, title in QUANTITIES.items():
            yield title, *summary.reindex([name, f"{name}_low", f"{name}_high"])
    if hulls := study_of(job, "indicators"):
        curves = hulls["chance"].set_index(["window", "indicator"])
        here = curves.loc[window]
        yield from ((name.upper(), here.value[name]) for name in INDICATORS)
        yield "SCFM, wrong text", here.chance["scfm"]
        yield "SCFM over chance", *here.loc["scfm", ["excess", "low", "high"]]
        yield PLATEAU, plateau(curves.value.xs("scfm", level="indicator")) or math.inf


def _table(jobs: list[Job], window: int, tolerance: float, split: str) -> pd.DataFrame:
    perplexities = perplexity_table(jobs).set_index("seed")[f"{split}_ppl"].fillna(math.inf)
    rows: list[tuple[Any, ...]] = [(seed, PERPLEXITY, ppl) for seed, ppl in perplexities.items()]
    rows += [(job.config.seed, *row) for job in jobs for row in _values(job, window, tolerance)]
    table = pd.DataFrame([dict(zip(_COLUMNS, row, strict=False)) for row in rows], columns=_COLUMNS)
    return table.astype({"seed": int} | dict.fromkeys(_COLUMNS[2:], float)).dropna(subset="value")


def _by_unit(tables: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["unit"]).reset_index("unit").reset_index(drop=True)


@until_results_change
def _measured(config: TrainingConfig, window: int, tolerance: float, split: str) -> pd.DataFrame:
    return _table(jobs_like(config), window, tolerance, split)


def measured(
    units: Mapping[Any, TrainingConfig],
    window: int = PAPER_WINDOW,
    tolerance: float = CONTEXT_TOLERANCE,
    split: str = "valid",
) -> pd.DataFrame:
    """A row of ``unit, seed, measure, value`` for all that is recorded of these named settings.

    ``low`` and ``high`` are the network's own interval. A run that diverged counts as the worst:
    its perplexity is infinite.
    """
    return _by_unit({name: _measured(c, window, tolerance, split) for name, c in units.items()})


def _price_jobs() -> dict[str, list[Job]]:
    names, jobs = {"vrnn": VRNN_AT_5, "ngram": FIVE_WORDS}, defaultdict(list)
    for job in load_plan([PRICE_RUNS]):
        jobs[names.get(job.config.cell, job.config.cell)].append(job)
    return jobs


@until_results_change
def priced(tolerance: float = CONTEXT_TOLERANCE, split: str = "valid") -> pd.DataFrame:
    """As `measured`, with bits and span, for the seeds that were trained to be priced."""
    jobs = _price_jobs()
    return _by_unit({unit: _table(jobs[unit], PAPER_WINDOW, tolerance, split) for unit in jobs})


def price_tables(name: str) -> pd.DataFrame:
    """One of `ContextPrice.to_tables` for every priced ``unit`` and ``seed``; empty if none is."""
    tables = {
        (unit, job.config.seed): found[name]
        for unit, jobs in _price_jobs().items()
        for job in jobs
        if (found := study_of(job, "price"))
    }
    keys = ["unit", "seed"]
    if not tables:
        return pd.DataFrame(columns=keys)
    return pd.concat(tables, names=keys).reset_index(keys).reset_index(drop=True)


def far_prices() -> pd.DataFrame:
    """By ``unit`` and ``kind`` of word, at k from 9 to 16: its ``price`` over the seeds, its
    ``share`` of the predictions, and by how much it is ``over_common`` words in the same network.
    """
    ends = {"price": "value", "price_low": "low", "price_high": "high"}
    columns = ["unit", "seed", "kind", "first", "predictions", *ends]
    band = price_tables("price_kinds").reindex(columns=columns).query("first == 9")
    band = band.rename(columns=ends).set_index("seed")
    kinds, rows = dict(iter(band.groupby(["unit", "kind"]))), []
    for (unit, kind), ours in kinds.items():
        common, share = kinds[unit, "common"], ours.predictions / kinds[unit, "all"].predictions
        excess = over_seeds(ours.value - common.value).widened(ours, common)
        rows.append((unit, kind, summed_up(ours), share.mean(), excess))
    table = pd.DataFrame(rows, columns=["unit", "kind", "price", "share", "over_common"])
    return table.set_index(["unit", "kind"])


def rows_of(table: pd.DataFrame, unit: object, measure: str) -> pd.DataFrame:
    return table[(table.unit == unit) & (table.measure == measure)]


def _least(rows: pd.DataFrame) -> float:
    return HALF_A_TOKEN if "measure" in rows and rows.measure.isin(LENGTHS).any() else 0


def summed_up(rows: pd.DataFrame, column: str = "value") -> Interval:
    """The interval over seeds of one measure of one setting, no narrower than its resolution.

    Another `column` has each network's own interval under its name with ``_low`` and ``_high``.
    """
    rows = rows.rename(columns={column: "value", f"{column}_low": "low", f"{column}_high": "high"})
    return over_seeds(rows.value).widened(rows, least=_least(rows))


def compared(ours: pd.DataFrame, theirs: pd.DataFrame) -> Interval:
    """By how much one setting exceeds another in one measure; for perplexity, as a share."""
    if (ours.measure == PERPLEXITY).any():
        return cost(ours.value, theirs.value)
    return difference(ours.value, theirs.value).widened(ours, theirs, _least(ours))


def direction(gap: Interval) -> str:
    """Two settings differ if the interval of their difference excludes 0."""
    if gap.seeds < 2:
        return TOO_FEW_SEEDS
    if gap.against(">", 0) == Outcome.PASSES:
        return HIGHER
    return LOWER if gap.against("<", 0) == Outcome.PASSES else NOT_APART


def means_table(table: pd.DataFrame, formats: Mapping[str, str]) -> pd.DataFrame:
    """A row for each unit that has any of these measures, and its fewest ``seeds`` among them."""
    cells = {}
    for unit, rows in table[table.measure.isin(formats)].groupby("unit", sort=False):
        by_measure = rows.groupby("measure")
        means = {name: summed_up(each).brief(formats[name]) for name, each in by_measure}
        cells[unit] = means | {"seeds": str(by_measure.size().min())}
    return pd.DataFrame.from_dict(cells, "index", columns=[*formats, "seeds"]).rename_axis("unit")


def limited(words: int) -> TrainingConfig:
    return TrainingConfig("ngram", cell_args={"words": words})


def known_memories(
    window: int = PAPER_WINDOW, tolerance: float = CONTEXT_TOLERANCE
) -> pd.DataFrame:
    """The table of `measured`, in which a ``unit`` is a number of words, or `FULL`."""
    units: dict[object, TrainingConfig] = {words: limited(words) for words in LIMITS}
    return measured(units | {FULL: TrainingConfig("lstm")}, window, tolerance)


def prices(table: pd.DataFrame) -> dict[int, Interval]:
    """The price by retraining: for each recorded K, the rise in perplexity over the full LSTM."""
    full = rows_of(table, FULL, PERPLEXITY)
    runs = {words: rows_of(table, words, PERPLEXITY) for words in LIMITS}
    return {words: compared(rows, full) for words, rows in runs.items() if len(rows) and len(full)}


def enough_words(by_limit: Mapping[int, Interval], tolerance: float) -> int | None:
    """The first K whose price's interval, and that of every longer one, lies within tolerance."""
    within = {k for k, price in by_limit.items() if price.high <= tolerance}  # NaN with one seed
    return next((k for i, k in enumerate(LIMITS) if within >= set(LIMITS[i:])), None)


def ablation_costs(ablation: str) -> dict[int, Interval]:
    """For each recorded K, the rise in the full LSTM's perplexity if all but K words are spoilt."""
    profiles = map(recorded_profile, jobs_like(TrainingConfig("lstm")))
    if not (curves := [each.tables["context"] for each in profiles if "context" in each.tables]):
        return {}
    by_k = pd.concat(curves).groupby("context")
    return {k: summed_up(by_k.get_group(k), ablation) for k in LIMITS}


def _by_limit(table: pd.DataFrame, measure: str) -> dict[int, pd.DataFrame]:
    """Empty until the measure is recorded at every K for which it was planned."""
    planned = LIMITS_WITH_INDICATORS if measure in PAPERS_MEASURES else LIMITS
    rows = {words: rows_of(table, words, measure) for words in planned}
    return rows if all(map(len, rows.values())) else {}


def follows(table: pd.DataFrame, measure: str) -> str:
    """Whether it shows more memory at the longest K than at 1, and at no step less."""
    if not (rows := list(_by_limit(table, measure).values())):
        return NOT_RUN
    more, less = (LOWER, HIGHER) if measure.lower() in LOWER_IS_BETTER else (HIGHER, LOWER)
    steps = [direction(compared(longer, shorter)) for shorter, longer in pairwise(rows)]
    if TOO_FEW_SEEDS in steps:
        return TOO_FEW_SEEDS
    return "yes" if direction(compared(rows[-1], rows[0])) == more and less not in steps else "no"


def finds(table: pd.DataFrame, measure: str) -> str | None:
    """Whether a length never exceeds K, and is K for the shortest. None if it is no length."""
    if measure not in LENGTHS:
        return None
    if not (rows := _by_limit(table, measure)):
        return NOT_RUN
    fits = (each.value == k if k <= EXACT_UP_TO else each.value <= k for k, each in rows.items())
    return "yes" if all(each.all() for each in fits) else "no"
