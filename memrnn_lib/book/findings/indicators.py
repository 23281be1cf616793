"""The recorded indicators as tables: by seed, by recipe, and for systems of known memory."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...geometry import INDICATORS, memory_indicators
from ...intervals import Interval, over_seeds
from ...limits import PAPER_WINDOW, SEQUENCE_LENGTH
from ...runs.studies import Results
from ...runs.tables import study_table
from ...store import Record, default_store, read_record
from ...training.config import TrainingConfig
from ..experiments.plan import load_plan
from ..experiments.results import find_study, recorded, until_results_change
from ..experiments.studies.hulls import AS_TRAINED, RECIPES
from .claims import UNITS
from .sweeps import config_of, vrnn_at_rate_5

FIRST_CURVE_EXPERIMENTS = {"ptb": ("main", "seeds"), "wikitext-2": ("wikitext-2",)}
CURVE_EXPERIMENTS = FIRST_CURVE_EXPERIMENTS | {
    "ptb": (*FIRST_CURVE_EXPERIMENTS["ptb"], "best-rate-20", "round-2-seeds")
}
OURS = "ours"
FULL_SIZE = {OURS: "indicators"} | {name: study for study, (name, _) in RECIPES.items()}
_SCORES = ["seed", "window", "indicator", "value", "chance", "excess", "low", "high"]


@until_results_change
def curves(corpus: str) -> pd.DataFrame:
    """The recorded indicators of each unit and seed on a standard corpus."""
    return recorded(*CURVE_EXPERIMENTS[corpus], study="indicators")


def mean_curves(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each unit, the indicators by window, averaged over its seeds."""
    by_cell = table.groupby("cell", sort=False)
    return {str(cell): rows.groupby("window")[list(INDICATORS)].mean() for cell, rows in by_cell}


def training_records(experiment: str) -> tuple[dict[str, Record], str]:
    """The training record of each unit of an experiment, and where they came from."""
    store = default_store()
    found = {job.config.cell: job.find("training", store) for job in load_plan([experiment])}
    records = {cell: read_record(place[0]) for cell, place in found.items() if place}
    return records, ", ".join(dict.fromkeys(place[1] for place in found.values() if place))


def papers_phrase_map() -> Results | None:
    return find_study("phrase", "wikitext-2", TrainingConfig("lstm"))


def cloud_curves(sequences: int = 500, seed: int = 0) -> pd.DataFrame:
    """The indicators of two independent Gaussian clouds."""
    return memory_indicators(
        *np.random.default_rng(seed).normal(size=(2, sequences, SEQUENCE_LENGTH, 2))
    )


@until_results_change
def _every_score() -> pd.DataFrame:
    usual = recorded(*CURVE_EXPERIMENTS["ptb"], study="indicators", table="chance")
    table = pd.concat([usual, vrnn_at_rate_5("chance")]).rename(columns={"cell": "unit"})
    return table[["unit", *_SCORES]]


def scores_by_seed(indicator: str, window: int) -> pd.DataFrame:
    """One indicator of every LSTM, GRU and VRNN on Penn Treebank at rate 20, and `VRNN_AT_5`.

    A row has ``unit, seed, value, chance, excess``. Its ``low`` and ``high`` bound the excess of
    that one network, over the sampling of sequences.
    """
    table = _every_score()
    rows = table[(table.indicator == indicator) & (table.window == window)]
    return rows.drop(columns=["window", "indicator"]).reset_index(drop=True)


def kept_by_wrong_text(cell: str, window: int) -> Interval:
    """The share of a unit's SCFM on Penn Treebank that remains with the states of other text.

    The rest is the excess, so the interval reaches at least as far as a network's own for that.
    """
    scfm = scores_by_seed("scfm", window).query("unit == @cell")
    kept = pd.DataFrame({"value": scfm.excess, "low": scfm.high, "high": scfm.low})
    kept = 1 - kept.div(scfm.value, axis="index")
    return over_seeds(scfm.chance / scfm.value).widened(kept)


def limited_scores(window: int | None = None) -> pd.DataFrame:
    """The indicators of the LSTMs that see only their last 1, 5 or 20 ``words``, or ``"all"``.

    The other columns are those of `scores_by_seed`, with ``window`` and ``indicator``.
    """
    parts = [
        study_table([job], "indicators", "chance").assign(**job.config.cell_args or {})
        for job in load_plan(["round-2-ngram-indicators"])
    ]
    parts.append(_every_score().query("unit == 'lstm'").assign(words="all"))
    table = pd.concat([part[["words", *_SCORES]] for part in parts if len(part)], ignore_index=True)
    return table if window is None else table[table.window == window]


def system_indicators(found: Results) -> pd.DataFrame:
    """The six indicators at W = 15, with a row for each system of a ``systems`` study."""
    rows = found["chance"][found["chance"].window == PAPER_WINDOW]
    return rows.pivot_table("value", "system", "indicator", sort=False)[list(INDICATORS)]


def _tables(study: str, corpus: str, cells: Sequence[str]) -> pd.DataFrame | None:
    """The study's table for one network of each unit, or None if one of them lacks it."""
    found = {cell: find_study(study, corpus, config_of(cell)) for cell in cells}
    tables = {cell: results["chance"] for cell, results in found.items() if results}
    if len(tables) < len(cells):
        return None
    return pd.concat(tables, names=["cell"]).reset_index("cell").reset_index(drop=True)


def full_size_recipes(corpus: str = "ptb", cells: Sequence[str] = UNITS) -> dict[str, pd.DataFrame]:
    """For each recorded full-size recipe, rows of ``cell, window, indicator, value, chance``."""
    found = {name: _tables(study, corpus, cells) for name, study in FULL_SIZE.items()}
    return {name: table for name, table in found.items() if table is not None}


def small_recipes(corpus: str = "ptb", cells: Sequence[str] = UNITS) -> dict[str, pd.DataFrame]:
    """The same for the recipes on a sample, where all these units have them."""
    if (table := _tables("sensitivity", corpus, cells)) is None:
        return {}
    variants = table.groupby("variant", sort=False)
    return {f"sample: {name}": rows for name, rows in variants if set(rows.cell) == set(cells)}


def placements(
    corpus: str = "ptb", cells: Sequence[str] = UNITS, full_size: bool = False
) -> dict[str, pd.DataFrame]:
    """The same for each place to which the word vectors were moved; empty if none is recorded."""
    if (table := _tables("centred" if full_size else "moved-words", corpus, cells)) is None:
        return {}
    moved = {str(name): rows for name, rows in table.groupby("placement", sort=False)}
    if not full_size:
        return moved
    unmoved = _tables("indicators", corpus, cells)
    return {} if unmoved is None else {AS_TRAINED: unmoved} | moved


def at_window(
    tables: dict[str, pd.DataFrame], indicator: str, window: int, column: str = "value"
) -> pd.DataFrame:
    """One indicator at one window length, with a row per recipe and a column per unit."""
    rows = {
        name: table[(table.indicator == indicator) & (table.window == window)].set_index("cell")
        for name, table in tables.items()
    }
    return pd.concat({name: part[column] for name, part in rows.items()}, axis=1).T
