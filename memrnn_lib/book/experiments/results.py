"""The results of the book's studies and experiments, and what a page must compute first."""

import os
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from ...corpus import Corpus
from ...runs.estimates import WORTH_SAYING, duration, training_seconds
from ...runs.jobs import Job
from ...runs.names import CorpusFacts, model_file
from ...runs.projections import projections_of
from ...runs.recall import recall_table
from ...runs.studies import Results, find_results, get_results
from ...runs.tables import perplexity_table, study_table
from ...store import Store, default_store
from ...training.config import TrainingConfig
from .plan import load_jobs, load_plan
from .studies import STUDIES

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def until_results_change(read: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Cache a function of the stored results. Each caller gets a copy of its own."""

    @lru_cache(maxsize=64)
    def cached(_files: object, *args: Any, **kwargs: Any) -> _Result:
        return read(*args, **kwargs)

    @wraps(read)
    def copied(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        store = default_store()
        folders = filter(None, (store.recorded, store.cache))
        kinds = (kind for folder in folders for kind in folder.glob("results/*/"))
        files = (file for kind in kinds for file in os.scandir(kind) if file.name.endswith(".json"))
        dated = frozenset((file.path, file.stat().st_mtime_ns) for file in files)
        return deepcopy(cached(dated, *args, **kwargs))  # type: ignore[arg-type]

    return copied


def find_study(study: str, corpus: str | Corpus, config: TrainingConfig) -> Results | None:
    """A study's tables, if they and their weights are stored. This never computes or downloads."""
    return find_results(STUDIES[study], CorpusFacts.of(corpus), config, default_store())


def get_study(study: str, corpus: str | Corpus, config: TrainingConfig) -> Results:
    """A study of the network that `get_run` gives: stored, or trained and measured now."""
    return get_results(STUDIES[study], corpus, config)


def recorded(*experiments: str, study: str | None = None, table: str | None = None) -> pd.DataFrame:
    """The recorded perplexities of some of the plan's experiments, or one table of a study."""
    jobs = load_plan(experiments)
    return study_table(jobs, study, table or study) if study else perplexity_table(jobs)


def recorded_recall(*experiments: str) -> pd.DataFrame:
    """The table of `Recall` for what has been made of the plan's recall experiments."""
    jobs = [job for job in load_jobs(experiments) if not job.stored]
    return recall_table(job.record(default_store()) for job in jobs)


def unrecorded(*experiments: str, store: Store | None = None) -> list[Job]:
    """The jobs of these experiments that still lack a result."""
    return [job for job in load_jobs(experiments) if job.missing_steps(store or default_store())]


def _steps_to_do(
    store: Store, source: str, config: TrainingConfig, steps: Sequence[str]
) -> dict[str, float]:
    corpus = CorpusFacts.of(source)
    to_do = {
        f"the {step} study": STUDIES[step].seconds_on(corpus)
        for step in steps
        if step in STUDIES and not find_results(STUDIES[step], corpus, config, store)
    }
    if "projection" in steps and not any(
        map(store.find, projections_of(model_file(corpus, config), corpus.text(), store))
    ):
        to_do["t-SNE"] = STUDIES["indicators"].seconds_on(corpus)
    needs_weights = to_do or "weights" in steps
    if needs_weights and not store.find(model_file(corpus, config)):
        to_do = {"training": training_seconds(corpus, config), **to_do}
    run = f"{config.cell} on {corpus.name}, seed {config.seed}"
    return {f"{step}: {run}": seconds for step, seconds in to_do.items()}


def long_work_notice(
    needs: Iterable[tuple[str, TrainingConfig, Sequence[str]]], store: Store | None = None
) -> str | None:
    """What must be computed first, if that is much.

    Each need is a corpus, a run, and steps: ``weights``, ``projection`` or a study's name.
    """
    store = store or default_store()
    to_do = {step: left for need in needs for step, left in _steps_to_do(store, *need).items()}
    if sum(to_do.values()) < WORTH_SAYING:
        return None
    lines = [f"  {step} ({duration(seconds)})" for step, seconds in to_do.items()]
    total = duration(sum(to_do.values()))
    return "\n".join([
        f"This needs long computation first, about {total} of one core:",
        *lines,
        "It is kept in the cache, and training resumes if you interrupt it.",
    ])  # fmt: skip
