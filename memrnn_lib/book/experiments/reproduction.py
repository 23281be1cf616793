"""What ``memrnn reproduce`` does around its jobs: migrate, sum up, compare and export."""

import csv
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...errors import StoredFileError
from ...reports.memory_table import memory_table
from ...runs.jobs import TRAINING, Job, merged, training_job
from ...runs.names import CorpusFacts, step_file
from ...runs.projections import projections_of
from ...runs.recall import RECORDS, recall_table
from ...runs.studies import NetworkId, network_in, read_tables
from ...runs.tables import perplexity_table, study_table
from ...store import Output, Store, read_arrays, read_record, waiting_for, write_record
from ...store.formats import arrays_bytes, record_text
from ...store.lookup import lock_in_cache
from ...training.config import TrainingConfig
from .studies import STUDIES
from .studies.memory import CONTEXT, GRID

# On the recording machine a repeat is exact. Elsewhere rounding differs, training amplifies the
# difference, and a repeat is in effect another seed. The vanilla RNN's training is chaotic.
PERPLEXITY_TOLERANCE = 0.03
STUDY_TOLERANCE = 0.05
VRNN_ALLOWANCE = 10

_PERPLEXITIES = "results/perplexity.csv"
_FORMER_DIRECT = replace(CONTEXT, name="direct", settings=[GRID, 100, 200], version=2)


def keep_context_curves(jobs: Sequence[Job], store: Store) -> None:
    """Make each job's ``context`` study from its former ``direct`` study, which stays as it is.

    The context curve is the same in both. The rest is withdrawn: its capacities counted one
    remembered fact many times, and its gradient changed with the scale of the state.
    """
    for job in jobs:
        if CONTEXT.name not in job.steps:
            continue
        name = replace(CONTEXT, version=1).file(job.stored)
        former = store.find(_FORMER_DIRECT.file(job.stored))
        if former and not store.find(name):
            record = read_record(former[0])
            tables = {"context": record["tables"]["context"]}
            write_record(store.cache / name, {**record, "kind": CONTEXT.name, "tables": tables})


def _job_of(path: Path) -> tuple[Job, float | None]:
    """The job that wrote a training record, and its perplexity. Only its files can be read."""
    record = read_record(path)
    facts = CorpusFacts(record["corpus"], record["corpus_sha256"], 0, record["words"])
    studies = STUDIES["indicators"], STUDIES["direct"]
    job = training_job(facts, TrainingConfig(**record["config"]), studies, path.stem)
    return job, record["valid_ppl"]


def _of_other_plans(planned: Sequence[Job], folder: Path) -> list[Job]:
    """The jobs behind those rows of the folder's summary that this plan does not replace."""
    if not (folder / _PERPLEXITIES).exists():
        return []
    # The file may hold anything, so a row counts only if a record bears it out.
    with (folder / _PERPLEXITIES).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        table = list(csv.DictReader(file))
    ours = {(experiment, job.name) for job in planned for experiment in job.experiments}
    rows = [(row.get("experiment"), row.get("run"), row.get("valid_ppl")) for row in table]
    if not (rows := [row for row in rows if row[:2] not in ours]):
        return []
    # Runs of two texts, or of two states of a unit, can share a name; hardly a perplexity too.
    stored: dict[tuple[str | None, str | None], Job] = {
        (job.name, "" if perplexity is None else f"{perplexity:.6g}"): job
        for job, perplexity in map(_job_of, sorted(folder.glob(step_file(TRAINING, "*"))))
    }
    return [
        replace(stored[run, perplexity], experiments=(experiment,))
        for experiment, run, perplexity in rows
        if experiment and (run, perplexity) in stored
    ]


def write_summaries(planned: Sequence[Job], store: Store) -> None:
    """Sum up a plan's results in the store's own folder. The rows of other plans stay.

    A summary that has changed is set aside and never refused, since git may have changed it.
    """
    out = Output(store.cache)
    with waiting_for(lock_in_cache(store.cache.resolve()), store.cache):
        ours = [job for job in planned if job.stored]
        jobs = merged([*_of_other_plans(ours, store.cache), *ours])
        out.write("results/indicators.csv", study_table(jobs, "indicators", "indicators", store))
        out.write(_PERPLEXITIES, perplexity_table(jobs, store))
        if len(memory := memory_table(jobs, store)):
            out.write("results/memory.csv", memory)
        found = [job.find(TRAINING, store) for job in planned if not job.stored]
        files = [file for file, _ in filter(None, found)]
        files += sorted(store.cache.glob(f"{RECORDS}/*.json"))
        if recalls := {file.name: file for file in files}:
            out.write("results/recall.csv", recall_table(map(read_record, recalls.values())))


def _differences(step: str, ours: Path, theirs: Path) -> dict[str, tuple[float, float]]:
    """For each compared quantity, how far apart the two files are and how far they may be."""
    if step == TRAINING:
        a, b = read_record(ours), read_record(theirs)
        if "diverged" in a or "diverged" in b:
            return {"diverged": (0.0 if "diverged" in a and "diverged" in b else math.inf, 0.0)}
        if "accuracy" in a:
            return {"accuracy": (abs(a["accuracy"] - b["accuracy"]), STUDY_TOLERANCE)}
        names = ("valid_ppl", "test_ppl")
        return {name: (abs(a[name] / b[name] - 1), PERPLEXITY_TOLERANCE) for name in names}
    if (compared := STUDIES[step].compared) is None:
        return {}
    table, columns = compared
    gaps = read_tables(ours)[table][columns] - read_tables(theirs)[table][columns]
    return {f"{step} {name}": (gap.abs().mean(), STUDY_TOLERANCE) for name, gap in gaps.items()}


def against_shipped(jobs: Sequence[Job], ours: Store, shipped: Store) -> pd.DataFrame:
    """A row for each quantity that both stores hold."""
    rows = []
    for job in jobs:
        allowance = VRNN_ALLOWANCE if job.stored and job.config.cell == "vrnn" else 1
        for step in job.steps:
            if (mine := job.find(step, ours)) and (theirs := job.find(step, shipped)):
                for quantity, (gap, allowed) in _differences(step, mine[0], theirs[0]).items():
                    rows.append((job.name, quantity, gap, allowed * allowance))
    table = pd.DataFrame(rows, columns=["run", "quantity", "difference", "tolerance"])
    return table.assign(matches=table.difference <= table.tolerance)


def _shipped_files(job: Job, store: Store) -> dict[str, Path]:
    """Every table of one network, and its weights and projection if the plan keeps them."""
    files = {name: job.find_file(name, store) for name in job.readable_files}
    weights = network_in(job.model_file, store) if job.keep_weights else None
    if weights and weights.matches(job.network(store)):
        kept = job.model_file, *projections_of(job.model_file, job.corpus.text(), store)
        files |= {name: store.find(name) for name in kept}
    return {name: found[0] for name, found in files.items() if found}


def _for_others(job: Job, name: str, file: Path) -> bytes | str:
    """A file's content. A run names its text as the plan does, not by a path from earlier use."""
    if not job.stored or name not in (job.key, job.model_file) or isinstance(job.source, str):
        return file.read_bytes()
    weights, record = read_arrays(file) if name == job.model_file else ({}, read_record(file))
    record["corpus_origin"] = job.source.origin
    return arrays_bytes(weights, record) if weights else record_text(record)


def _holds_another(folder: Path, job: Job, ours: NetworkId) -> bool:
    try:
        theirs = job.network(Store(folder))
    except StoredFileError:  # what was edited is set aside when it is replaced
        return False
    return theirs is not None and not ours.matches(theirs)


def export(jobs: Sequence[Job], store: Store, folder: Path) -> None:
    """Copy what is worth shipping. A network that is replaced takes all its files with it."""
    out = Output(folder)
    with waiting_for(lock_in_cache(folder.resolve()), folder):
        for job in jobs:
            files, ours = _shipped_files(job, store), job.network(store)
            if ours and _holds_another(folder, job, ours):
                if job.key not in files:  # studies alone, which cannot stand beside that record
                    continue
                for name in {*job.readable_files, job.model_file} - set(files):
                    out.remove(name)
            for name, file in files.items():
                if file != folder / name:
                    out.write(name, _for_others(job, name, file))
    write_summaries(jobs, Store(folder))
