"""Trains units on a task of memory, and says which learn it (book/analysis.md)."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..errors import InputError
from ..intervals import difference, over_seeds
from ..limits import SWEEP_SEEDS
from ..runs.grid import grid, seeds_from, split_units, with_settings
from ..runs.jobs import Job, merged
from ..runs.recall import curve_table, recall_job, recall_table
from ..runs.runner import Machines, finish
from ..store import Output, default_store
from ..training.config import RecallConfig
from .figures.comparisons import titles
from .figures.recall import baseline_name, learning_curves, recall_accuracy, setting_name
from .figures.style import svg
from .pages import lines

RECALL_FILES = ("recall.csv", "recall.svg", "tasks.csv", "tasks.tex", "curves.csv", "curves.svg")
LEARNT = 0.95  # of new questions, with every seed
MARGIN = 0.02  # a smaller difference in accuracy may be the luck of the test's questions

_SETTING = ["task", "gap", "length"]


def _standing(runs: pd.DataFrame, rivals: pd.DataFrame, names: dict[str, str]) -> dict[str, Any]:
    """How one unit's seeds did in one test, against the baseline and against all units' runs."""
    scores, baseline = runs.accuracy, runs.baseline.mean()
    has_learnt = scores >= max(LEARNT, (1 + baseline) / 2)
    leads = {cell: difference(scores, rows.accuracy) for cell, rows in rivals.groupby("cell")}
    first = runs.iloc[0]
    return {
        **first[["cell", *_SETTING, "pairs", "tested_at", "is_trained_length", "state_size"]],
        "seeds": len(runs),
        "accuracy": scores.mean(),
        "worst": scores.min(),
        "best": scores.max(),
        **runs[["guessing", "chance", "baseline"]].mean(),
        "learnt": has_learnt.all(),
        "seeds_learnt": has_learnt.sum(),
        "beats_baseline": over_seeds(scores - baseline).against(">", MARGIN) == "passes",
        "ahead_of": [names[c] for c in names if c in leads and leads[c].low > MARGIN],
        "is_improving": first.is_trained_length and runs.last_gain.mean() > MARGIN,
        "diverged": runs.diverged.sum(),
    }


@dataclass(frozen=True, eq=False)
class Recall:
    """The runs of `recall`. Print it to read which units learn the task, and which are ahead.

    Attributes
    ----------
    table
        A row for each ``cell``, ``length`` (or number of ``pairs``), ``gap`` and ``seed``: the
        ``state_size``, the ``accuracy`` on new questions, and what ``chance`` and the best
        ``guessing`` would score; ``test_accuracy`` and ``test_guessing`` are those at the
        ``test_length``. A run whose ``status`` is ``diverged`` has no accuracy.
    curves
        Each run's ``loss`` and ``accuracy`` by ``step``, on episodes that it had not yet seen.

    Examples
    --------
    >>> rows = {"cell": "gru", "pairs": [2, 2, 4, 4], "gap": 0, "seed": [0, 1, 0, 1]}
    >>> scores = {"state_size": 50, "accuracy": [1, 0.99, 1, 0.3], "chance": 0.03, "guessing": 0.3}
    >>> Recall(pd.DataFrame(rows | scores)).tasks.learnt.tolist()
    [True, False]
    """

    table: pd.DataFrame = field(repr=False)
    curves: pd.DataFrame = field(default_factory=lambda: curve_table([]), repr=False)

    def _tests(self) -> pd.DataFrame:
        """A row for each test of each run."""
        usual = {"task": "pairs", "length": self.table.pairs, "test_length": np.nan, "last_gain": 0}
        runs = self.table.assign(**{k: v for k, v in usual.items() if k not in self.table})
        tests = [runs.assign(tested_at=runs.length, is_trained_length=True)]
        if len(other := runs.dropna(subset="test_length")):
            other = other.assign(accuracy=other.test_accuracy, guessing=other.test_guessing)
            tests.append(other.assign(tested_at=other.test_length, is_trained_length=False))
        found = pd.concat(tests, ignore_index=True).astype({"tested_at": int})
        # With one pair there is nothing to confuse, and to know the value is the whole task.
        has_one_pair = (found.task == "pairs") & (found.tested_at == 1)
        return found.assign(baseline=found.guessing.mask(has_one_pair, found.chance))

    @property
    def tasks(self) -> pd.DataFrame:
        """A row for each unit, gap, length and test: the mean ``accuracy`` over its ``seeds``, the
        ``worst`` and the ``best``; whether it is ``learnt``, which is 95% with every seed; whether
        it ``beats_baseline`` or ``is_improving``; and the units that it is ``ahead_of``.

        The rows of a ``test_length`` come last, and it is their ``tested_at``. A run that diverged
        counts as answering nothing.
        """
        tests, test = self._tests(), [*_SETTING, "is_trained_length"]
        tests = tests.assign(diverged=tests.accuracy.isna()).fillna({"accuracy": 0})
        rivals, names = tests.groupby(test), titles(tests.cell)
        return pd.DataFrame(
            _standing(runs, rivals.get_group(key[1:]), names)
            for key, runs in tests.groupby(["cell", *test], sort=False)
        )

    def __str__(self) -> str:
        tasks = self.tasks
        by_test = tasks.groupby([*_SETTING, ~tasks.is_trained_length])
        blocks = [rows.sort_values("accuracy", ascending=False) for _, rows in by_test]
        rules = {"learnt": LEARNT, "margin": MARGIN, "seeds": tasks.seeds.min()}
        words = {"names": titles(tasks.cell), "setting": setting_name, "baseline": baseline_name}
        return lines("recall.txt", blocks=blocks, **rules, **words)

    def figure(self) -> Figure:
        """Each unit's accuracy, with a dot for each seed, beside the task's baseline."""
        return recall_accuracy(self._tests())

    def curves_figure(self) -> Figure:
        """Accuracy during training, which tells a slow unit from one that gets nowhere."""
        tests = self._tests().query("is_trained_length")
        return learning_curves(self.curves, tests.groupby(_SETTING).guessing.mean())

    def latex(self) -> str:
        """A table for a paper: percent right, as the mean (worst to best) over the seeds."""
        columns: dict[str, dict[str, str]] = {}
        names = titles(self.table.cell)
        for row in self.tasks.itertuples():
            heading = setting_name(row.task, row.length, row.gap)
            heading += "" if row.is_trained_length else f", tested at {row.tested_at}"
            spread = f" ({100 * row.worst:.1f}--{100 * row.best:.1f})" if row.seeds > 1 else ""
            column = columns.setdefault(heading, {"baseline": f"{100 * row.baseline:.1f}"})
            column[names[row.cell]] = f"{100 * row.accuracy:.1f}{spread}"
        table = pd.DataFrame(columns).loc[[*names.values(), "baseline"]]
        return str(table.to_latex(escape=True, na_rep="", column_format="l" + "r" * len(columns)))

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write `table` as ``recall.csv``, `tasks` as ``tasks.csv`` and ``tasks.tex``, `curves` as
        ``curves.csv``, and the figures ``recall.svg`` and ``curves.svg``. Returns the folder.
        """
        tasks = self.tasks.assign(ahead_of=lambda rows: rows.ahead_of.str.join("; "))
        curves = svg(self.curves_figure()) if len(self.curves) else None
        contents = self.table, svg(self.figure()), tasks, self.latex(), self.curves, curves
        return Output(Path(folder)).write_all(dict(zip(RECALL_FILES, contents, strict=True)))


def recall_jobs(
    cells: Sequence[str] | str,
    pairs: Sequence[int] | int | None,
    gaps: Sequence[int] | int,
    seeds: int,
    lengths: Sequence[int] | int | None,
    settings: dict[str, Any],
) -> tuple[list[Job], RecallConfig]:
    """A job for each unit, gap, length and seed, and the settings that they share."""
    from ..training.custom_units import check_unit

    # One pair suits any number of keys.
    shared = with_settings(RecallConfig(), {**settings, "length": 1})
    if pairs is not None and (lengths is not None or shared.task != "pairs"):
        raise InputError("pairs is the length of the task pairs. Give only the length.")
    if lengths is None:
        usual = (2, 4, 8, 16) if shared.task == "pairs" else [None]
        lengths = usual if pairs is None else pairs  # type: ignore[assignment]
    units = split_units(cells)
    axes = {"cell": units, "gap": gaps, "length": lengths, "seed": seeds_from(shared, seeds)}
    configs = grid(shared, axes)
    if not configs:
        raise InputError("Recall needs at least one unit, one length and one gap.")
    for unit in grid(shared, {"cell": units}):
        check_unit(unit.cell, unit.width, unit.cell_args)
    return merged(map(recall_job, configs)), shared


def run_recall(
    jobs: Sequence[Job], shared: RecallConfig, machines: Machines, progress: bool = True
) -> Recall:
    """Run the jobs of `recall_jobs`, and gather their rows."""
    store = default_store()
    finish(jobs, store, machines, progress)
    records = [job.record(store) for job in jobs]
    return Recall(recall_table(records, shared), curve_table(records, shared))


def recall(
    cells: Sequence[str] | str,
    pairs: Sequence[int] | int | None = None,
    gaps: Sequence[int] | int = 0,
    seeds: int = SWEEP_SEEDS,
    *,
    task: str | Callable[..., Any] = "pairs",
    length: Sequence[int] | int | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: bool = True,
    **settings: Any,
) -> Recall:
    """Train each unit on a task of memory, and test it on new episodes.

    Each run's record is kept in the cache, so an interrupted call goes on with those that it lacks.

    Parameters
    ----------
    cells
        The units: built-in names or ``"module:Class"``, each with any settings of its own in
        brackets, such as ``"delta(size=7)"`` or ``"gru(lr=0.003)"``.
    task
        ``"pairs"``, to name each key's value; ``"copy"``, to repeat ten symbols after a delay;
        ``"parity"``, to keep count of the ones in some bits; or your own function, or its name as
        ``"module:function"``. It is called as ``task(count, length, random)``, with a NumPy
        generator, and returns tokens and answers of shape (count, time). An answer of -1 asks
        nothing.
    length
        One or several lengths to train at; by default, 20.
    pairs, gaps
        Of the task ``pairs``: its length, by default 2, 4, 8 and 16; and the blank tokens before
        its questions.
    seeds, workers, scheduler, device, progress
        As in `sweep_bptt`.
    settings
        For all units: a ``test_length`` at which to test as well, ``steps`` (2,000), ``width``
        (50), ``batch_size`` (64), ``lr`` (0.01) and the first ``seed`` (0). Of the task ``pairs``:
        how many different ``keys`` and ``values`` there are (32), and ``mixed_gaps`` (False),
        which trains on every gap up to the one that is tested.

    Examples
    --------
    >>> small = {"seeds": 1, "steps": 100, "width": 8, "lr": 0.05, "progress": False}
    >>> recall("gru", task="parity", length=5, test_length=20, **small).tasks.learnt.tolist()
    [True, True]
    """
    if callable(task):
        module, name = task.__module__, getattr(task, "__name__", "")
        if getattr(sys.modules.get(module), name, None) is not task:
            raise InputError("A task is found by its name: define it with def, at the top level.")
        task = f"{module}:{name}"
    jobs, shared = recall_jobs(cells, pairs, gaps, seeds, length, {**settings, "task": task})
    return run_recall(jobs, shared, Machines(workers, scheduler, device), progress)
