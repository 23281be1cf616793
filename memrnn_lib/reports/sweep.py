"""The paper's practical question, on any text: how short may BPTT be?

No short cut that we know predicts the answer, so this trains at each length, and judges the runs
by the rules of book/analysis.md.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..corpus import Corpus, load_corpus
from ..errors import InputError, check_positive, nearest_choice
from ..intervals import Interval, Outcome, cost, over_seeds
from ..limits import SWEEP_LENGTHS, SWEEP_SEEDS, SWEEP_TOLERANCE
from ..runs.grid import grid, own_settings, seeds_from, spelt, split_units, with_tokens_per_update
from ..runs.jobs import Job, merged, training_job
from ..runs.runner import Machines, finish
from ..runs.tables import perplexity_table, unigram_perplexity
from ..store import Output, default_store
from ..training.config import TrainingConfig, check_cell
from .figures.comparisons import cost_of_lengths
from .figures.style import label, svg
from .pages import paragraph

SWEEP_FILES = ("sweep.csv", "sweep.svg")


class LengthVerdict(StrEnum):
    """Where a length's rise in perplexity lies."""

    WITHIN = "within"
    BEYOND = "beyond"
    OPEN = "more seeds needed"
    DIVERGED = "diverged"
    REFERENCE = "reference"
    NO_REFERENCE = "no reference"


_VERDICTS = {
    Outcome.PASSES: LengthVerdict.WITHIN,
    Outcome.FAILS: LengthVerdict.BEYOND,
    Outcome.OPEN: LengthVerdict.OPEN,
}


@dataclass(frozen=True, eq=False)
class Sweep:
    """The runs of `sweep_bptt`, and their verdict. Print it to read that.

    Attributes
    ----------
    runs
        A row for each run: its settings, ``epochs``, ``valid_ppl`` and ``test_ppl``. A run that
        diverged has no perplexities.
    tolerance
        The accepted rise in perplexity over the longest length; 0.05 is 5%.
    unigram_ppl
        The validation perplexity of word counts alone, a model with no memory.
    epoch_limit
        The most epochs that a run was allowed.

    Examples
    --------
    >>> runs = pd.DataFrame({"cell": "gru", "bptt": [5, 5, 35, 35], "seed": [0, 1, 0, 1]})
    >>> runs["valid_ppl"] = [101.0, 101.2, 100.0, 100.1]
    >>> Sweep(runs).shortest("gru")
    5
    """

    runs: pd.DataFrame = field(repr=False)
    tolerance: float = SWEEP_TOLERANCE
    unigram_ppl: float | None = None
    epoch_limit: int | None = None

    @property
    def longest(self) -> int:
        """The length with which the others are compared."""
        return int(self.runs.bptt.max())

    def _perplexities(self, cell: str, bptt: int) -> pd.Series:
        """One for each seed. A diverged run counts as the worst."""
        is_chosen = (self.runs.cell == cell) & (self.runs.bptt == bptt)
        return self.runs.valid_ppl[is_chosen].fillna(np.inf)

    def cost(self, cell: str, bptt: int) -> Interval:
        """The rise in perplexity over the longest length, with Welch's interval over the seeds."""
        ours = self._perplexities(cell, bptt)
        if bptt == self.longest:
            return over_seeds([0] * len(ours))
        return cost(ours, self._perplexities(cell, self.longest))

    def _judged(self, cell: str, bptt: int) -> LengthVerdict:
        if np.isinf(self._perplexities(cell, bptt)).any():
            return LengthVerdict.DIVERGED
        if np.isinf(self._perplexities(cell, self.longest)).any():
            return LengthVerdict.NO_REFERENCE
        if bptt == self.longest:
            return LengthVerdict.REFERENCE
        rise = self.cost(cell, bptt)
        return _VERDICTS[rise.against("≤", self.tolerance) if rise.seeds > 1 else Outcome.OPEN]

    @cached_property
    def costs(self) -> pd.DataFrame:
        """A row for each unit and length, with the geometric mean of ``valid_ppl``, its ``rise``,
        the 95% interval from ``low`` to ``high``, and the ``verdict`` on that."""
        rows = []
        for cell in self.runs.cell.unique():
            for bptt, values in self.runs[self.runs.cell == cell].groupby("bptt").valid_ppl:
                rise, verdict = self.cost(cell, bptt), self._judged(cell, bptt)
                has_cost = verdict not in (LengthVerdict.DIVERGED, LengthVerdict.NO_REFERENCE)
                ends = (rise.mean, rise.low, rise.high) if has_cost else (np.nan,) * 3
                mean = np.exp(np.log(values).mean(skipna=False))
                rows.append((cell, bptt, mean, *ends, str(verdict)))
        columns = ["cell", "bptt", "valid_ppl", "rise", "low", "high", "verdict"]
        return pd.DataFrame(rows, columns=columns)

    def _lengths(self, cell: str, verdict: LengthVerdict) -> list[int]:
        return self.costs.bptt[(self.costs.cell == cell) & (self.costs.verdict == verdict)].tolist()

    def shortest(self, cell: str) -> int | None:
        """The shortest length whose whole interval is within the tolerance.

        That is the longest if all others are beyond it, and None if the runs cannot tell.
        """
        cell = _in_the_table(cell)
        if cell not in set(self.runs.cell):
            raise InputError(f"{cell} is not in this sweep. {nearest_choice(cell, self.runs.cell)}")
        if within := self._lengths(cell, LengthVerdict.WITHIN):
            return within[0]
        is_settled = self._lengths(cell, LengthVerdict.REFERENCE) and not self._lengths(
            cell, LengthVerdict.OPEN
        )
        return self.longest if is_settled else None

    def verdict(self, cell: str) -> str:
        """One unit's answer in words, with any reason to doubt it."""
        return paragraph(
            "sweep.txt",
            "verdict",
            sweep=self,
            cell=cell,
            name=label(cell),
            costs=self.costs[self.costs.cell == cell],
            runs=self.runs[self.runs.cell == cell],
            has_reference=bool(self._lengths(cell, LengthVerdict.REFERENCE)),
            undecided=self._lengths(cell, LengthVerdict.OPEN),
        )

    def __str__(self) -> str:
        return "\n".join(self.verdict(cell) for cell in self.runs.cell.unique())

    def _runs_with_rises(self) -> pd.DataFrame:
        references = self.costs[self.costs.bptt == self.longest].set_index("cell").valid_ppl
        return self.runs.assign(rise=self.runs.valid_ppl / self.runs.cell.map(references) - 1)

    def figure(self) -> Figure:
        """Perplexity against the length, and its rise with the intervals and the tolerance."""
        return cost_of_lengths(self._runs_with_rises(), self.costs, self.tolerance)

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write ``sweep.csv``, a row for each run, and ``sweep.svg``. Returns the folder."""
        contents = self._runs_with_rises(), svg(self.figure())
        return Output(Path(folder)).write_all(dict(zip(SWEEP_FILES, contents, strict=True)))


def check_tolerance(tolerance: float) -> float:
    return check_positive("The tolerance, a share such as 0.05 for 5%,", tolerance, 1)


def _in_the_table(unit: str) -> str:
    """One spelling of a unit: ``vrnn(lr=5)`` for ``VRNN(lr = 5.0)``."""
    return spelt(check_cell(unit.partition("(")[0].strip()), own_settings(unit).items())


def _check_length(corpus: Corpus, config: TrainingConfig) -> None:
    stream = len(corpus.train) // config.batch_size
    if stream <= config.bptt:
        raise InputError(
            f"{corpus.name} has {len(corpus.train):,} training tokens, which make "
            f"{config.batch_size:,} streams of {stream:,}: too short to try BPTT {config.bptt}. "
            "Use a longer text, a smaller batch size or shorter lengths."
        )


def sweep_jobs(
    corpus: Corpus,
    lengths: Sequence[int],
    cells: Sequence[str] | str | None,
    seeds: int,
    shared: TrainingConfig,
    equal_tokens: bool,
) -> list[Job]:
    """A job for each unit, length and seed."""
    units = split_units(shared.cell if cells is None else cells)
    lengths = sorted({replace(shared, bptt=length).bptt for length in lengths})
    if len(lengths) < 2 or not units:
        raise InputError("A sweep needs a unit and at least two lengths, such as 5, 15 and 35.")
    jobs = []
    for unit in units:
        if "bptt" in own_settings(unit):
            raise InputError(f"In {unit}, bptt cannot be set: it is what a sweep varies.")
        for config in grid(
            shared, {"cell": unit, "bptt": lengths, "seed": seeds_from(shared, seeds)}
        ):
            _check_length(corpus, replace(config, bptt=lengths[-1]))  # the likeliest cause first
            if equal_tokens:
                config = with_tokens_per_update(config, lengths[-1] * config.batch_size)
            _check_length(corpus, config)
            job = training_job(corpus, config, experiments=("sweep",), may_diverge=True)
            jobs.append(replace(job, facts={"cell": _in_the_table(unit)}))
    return merged(jobs)


def run_sweep(
    jobs: Sequence[Job], tolerance: float, machines: Machines, progress: bool = True
) -> Sweep:
    """Run the jobs of `sweep_jobs`, and gather their rows."""
    finish(jobs, default_store(), machines, progress)
    runs = perplexity_table(jobs).drop(columns="experiment")
    return Sweep(runs, tolerance, unigram_perplexity(jobs[0].corpus.text()), jobs[0].config.epochs)


def sweep_bptt(
    corpus: Corpus | str | os.PathLike[str],
    lengths: Sequence[int] = SWEEP_LENGTHS,
    cells: Sequence[str] | str | None = None,
    seeds: int = SWEEP_SEEDS,
    *,
    config: TrainingConfig | None = None,
    tolerance: float = SWEEP_TOLERANCE,
    equal_tokens: bool = True,
    workers: int = 1,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: bool = True,
) -> Sweep:
    """Train each unit at each BPTT length with each seed, and find the shortest good length.

    A length's cost is the geometric mean of its seeds' perplexities over that of the longest
    length, less 1, with Welch's 95% interval. The question is that of Zhang et al. (2020),
    section 5. Runs are kept in the cache, so an interrupted sweep resumes, and a wider one
    reuses them.

    Parameters
    ----------
    corpus
        A `Corpus`, or what `load_corpus` takes.
    lengths, cells, seeds
        The BPTT lengths; the units, by default that of `config`, each with any settings of its
        own, as in ``"vrnn(lr=5)"``; and how many seeds.
    config
        Every other setting. Its seed is the first.
    tolerance
        The accepted rise in validation perplexity; 0.05 is 5%.
    equal_tokens
        Give shorter lengths larger batches, so that all have the longest's tokens per update and
        only the length differs. False keeps one batch size, and so varies the update's size too.
    workers, scheduler, device
        Where to train: in this process, in several (a script then needs the usual
        ``if __name__ == "__main__":``), or on the Dask cluster at this address.
    progress
        Print an estimate first, and then each run as it ends.

    Examples
    --------
    These runs are shipped, so nothing is trained:

    >>> sweep_bptt("ptb", [15, 35], "gru", progress=False).costs.bptt.tolist()
    [15, 35]
    """
    tolerance, machines = check_tolerance(tolerance), Machines(workers, scheduler, device)
    corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
    jobs = sweep_jobs(corpus, lengths, cells, seeds, config or TrainingConfig(), equal_tokens)
    return run_sweep(jobs, tolerance, machines, progress)
