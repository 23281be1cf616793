"""The recorded perplexities: by BPTT length, of the VRNN at rate 5, and of counting word pairs."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pandas as pd

from ...arrays import Array
from ...corpus import load_corpus
from ...intervals import Interval, cost
from ...runs.jobs import Job
from ...runs.names import CorpusFacts, model_file
from ...runs.tables import perplexity_table, study_table
from ...store import default_store
from ...training.config import TrainingConfig
from ..experiments.plan import load_plan
from ..experiments.results import recorded, until_results_change
from .claims import SWEEP

# The experiments that make up each sweep. All train alike at BPTT 35, and share those runs.
USUAL, EQUAL_TOKENS, SCALED_RATE = "20 streams", "equal tokens", "scaled rate"
SWEEPS = {
    USUAL: ("figure-5", "eight-seeds", "round-2-bptt-15", "round-2-seeds"),
    EQUAL_TOKENS: ("equal-tokens", "equal-tokens-seeds", "main", "seeds"),
    SCALED_RATE: ("scaled-rate", "main", "seeds"),
    "wikitext-2": ("wikitext-2-sweep",),
}

VRNN_AT_5 = "VRNN at rate 5"
PAPERS_UNITS = {
    **{cell: TrainingConfig(cell) for cell in ("lstm", "gru", "vrnn")},
    VRNN_AT_5: TrainingConfig("vrnn", lr=5),
}
SHIPPED_AT_5 = TrainingConfig("vrnn", lr=5, seed=8)  # the one whose weights the plan keeps
_DISCOUNT = 0.75


def _as_sweep(runs: pd.DataFrame, column: str = "valid_ppl") -> pd.DataFrame:
    """Recorded perplexities as ``unit, bptt, seed, perplexity``.

    A diverged run counts as the worst: its perplexity is infinite.
    """
    runs = runs.rename(columns={"cell": "unit", column: "perplexity"})
    return runs[["unit", "bptt", "seed", "perplexity"]].fillna({"perplexity": np.inf})


@until_results_change
def sweep_runs(name: str = USUAL, column: str = "valid_ppl") -> pd.DataFrame:
    """One of `SWEEPS`, with a row of ``unit, bptt, seed, perplexity`` for each recorded run."""
    return _as_sweep(recorded(*SWEEPS[name]), column)


def perplexities(name: str = USUAL, column: str = "valid_ppl") -> dict[str, pd.DataFrame]:
    """For each unit, `sweep_runs` with a row per seed and a column per planned BPTT length.

    A seed with no recorded run has no row, and any other gap is NaN.
    """
    configs, runs = [job.config for job in load_plan(SWEEPS[name])], sweep_runs(name, column)
    return {
        cell: runs[runs.unit == cell]
        .pivot(index="seed", columns="bptt", values="perplexity")
        .reindex(columns=sorted({config.bptt for config in configs if config.cell == cell}))
        .astype(float)
        for cell in dict.fromkeys(config.cell for config in configs)
    }


def bptt_cost(unit: str, bptt: int, sweep: str = USUAL, column: str = "valid_ppl") -> Interval:
    """The rise in perplexity on Penn Treebank from every run at BPTT 35 to a sweep's at `bptt`."""
    reference = perplexities(USUAL, column)[unit][SWEEP[-1]]
    return cost(perplexities(sweep, column)[unit][bptt], reference)


def _jobs_at_rate_5(*further: str) -> list[Job]:
    planned = load_plan(["vrnn-rates", "best-rate-5", "round-2-vrnn-rate-5", *further])
    return [job for job in planned if (job.config.cell, job.config.lr) == ("vrnn", 5)]


def vrnn_at_rate_5(table: str | None = None, study: str = "indicators") -> pd.DataFrame:
    """The rate-5 VRNN's recorded perplexities, or a table of one of its studies."""
    jobs = _jobs_at_rate_5()
    rows = study_table(jobs, study, table) if table else perplexity_table(jobs)
    return rows.assign(cell=VRNN_AT_5)


def sweep_at_rate_5(column: str = "valid_ppl") -> pd.DataFrame:
    """Its runs at every BPTT length, in the form of `sweep_runs`."""
    runs = perplexity_table(_jobs_at_rate_5("round-2-vrnn-rate-5-sweep"))
    return _as_sweep(runs.assign(cell=VRNN_AT_5), column)


def config_of(unit: str, seed: int = 0) -> TrainingConfig:
    """A unit trained as in the paper, or for `VRNN_AT_5` the one that is shipped."""
    return SHIPPED_AT_5 if unit == VRNN_AT_5 else TrainingConfig(unit, seed=seed)


def with_vrnn_at_5(corpus: str, cells: Sequence[str], seed: int = 0) -> list[str]:
    """These units, and `VRNN_AT_5` if the paper's shipped VRNN on Penn Treebank is among them."""
    weights = model_file(CorpusFacts.of("ptb"), SHIPPED_AT_5)
    if (corpus, seed) == ("ptb", 0) and "vrnn" in cells and default_store().find(weights):
        return [*cells, VRNN_AT_5]
    return list(cells)


def seeds_of(units: Iterable[str], seed: int = 0) -> str:
    """For the caption of one network of each of these units.

    >>> seeds_of(["gru"], 2), seeds_of(["vrnn", VRNN_AT_5])
    ('training seed 2', 'training seed 0, but seed 8 for the VRNN at rate 5')
    """
    other = f", but seed {SHIPPED_AT_5.seed} for the {VRNN_AT_5}" if VRNN_AT_5 in units else ""
    return f"training seed {seed}{other}"


def word_pair_perplexity(train: Array, text: Array, words: int) -> float:
    """The perplexity of guessing each word from the one before, by counts of pairs in `train`.

    The counts are smoothed by interpolated Kneser–Ney: each pair that was seen gives up 0.75, and
    that is shared among the words by how many different words each has followed, plus one.
    """
    pairs, counts = np.unique(train[:-1].astype(np.int64) * words + train[1:], return_counts=True)
    first, second = np.divmod(pairs, words)
    followed = (np.bincount(second, minlength=words) + 1) / (len(pairs) + words)
    before, word = text[:-1].astype(np.int64), text[1:]
    seen = pd.Series(counts - _DISCOUNT, pairs).reindex(before * words + word, fill_value=0)
    total = np.bincount(first, counts, words)[before]
    given_up = _DISCOUNT * np.bincount(first, minlength=words)[before]
    smoothed = (seen.to_numpy() + given_up * followed[word]) / np.maximum(total, 1)
    return float(np.exp(-np.log(np.where(total > 0, smoothed, followed[word])).mean()))


@cache
def word_pairs(split: str = "valid") -> float:
    """`word_pair_perplexity` on a split of Penn Treebank."""
    ptb = load_corpus("ptb")
    return word_pair_perplexity(ptb.train, getattr(ptb, split), len(ptb.vocabulary))
