"""The table of ``compare.csv``: a row of memory measures for each model, seed and epoch."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..corpus import noun_of
from ..measures.profile import MemoryProfile
from ..runs.grid import in_common, name_of_unit
from ..runs.jobs import Job, best_epoch
from ..runs.studies import PROFILE, read_tables
from ..store import Record, Store, cache_dir, default_store, read_record
from ..training.config import TrainingConfig

MEASURED, DIVERGED, NOT_REACHED, FAILED = "measured", "diverged", "not reached", "failed"
NOT_KEPT = "not kept"

_FIRST = (
    *("model", "seed", "epoch", "parameters", "state_size", "valid_ppl", "bits", "span"),
    *("context", "gradient_reach", "capacity", "status", "final", "unit_parameters"),
)
_LAST = (
    *("longest_context", "longest_gradient_reach", "capacity_directions", "epochs", "max_epochs"),
    *("unigram_ppl", "corpus", "token", "text_id", "note"),
)
_WHOLE = (
    *("seed", "epoch", "parameters", "state_size", "unit_parameters", "capacity_directions"),
    *("epochs", "max_epochs"),
)
_ANOTHER_COURSE = (
    "The stored run did not keep these epochs, and training it again gave another network. "
    "Another --seed, or an empty MEMRNN_CACHE, trains one that keeps them."
)


def has_not_learnt(perplexity: Any, unigram_perplexity: Any) -> Any:
    """Whether a network predicts hardly better than counting tokens does."""
    return perplexity > 0.95 * unigram_perplexity


def store_for(at_epochs: Sequence[int]) -> Store:
    """A shipped network's epochs were not kept, and training it here may give another network."""
    return Store(cache_dir()) if at_epochs else default_store()


def facts_of_run(record: Record) -> Record:
    """What the table says of a training, whatever was measured on it."""
    return {
        "seed": record["config"]["seed"], "epoch": best_epoch(record),
        "valid_ppl": record["valid_ppl"], "epochs": len(record["history"]),
        "max_epochs": record["config"]["epochs"], "corpus": record["corpus"],
        "token": noun_of(record.get("corpus_origin", {})), "text_id": record["corpus_sha256"][:12],
        "word_parameters": record["words"] * (record["config"]["width"] + 1),
    }  # fmt: skip


def _measured(path: Path, tolerances: Record) -> Record:
    profile = replace(MemoryProfile.from_tables(read_tables(path)), **tolerances)
    row = {
        **profile.summary().dropna().to_dict(),
        "status": MEASURED,
        "profile": profile,
        "longest_context": profile.interval("context").longest,
        "longest_gradient_reach": profile.interval("gradient_reach").longest,
        "capacity_directions": profile.capacity_directions,
    }
    for table in ("price_about", "context"):  # the second has more places
        if table in profile.tables:
            row["probed_ppl"] = np.exp(np.log(profile.tables[table].perplexity).mean())
    return row


def memory_rows(job: Job, store: Store, tolerances: Record) -> list[Record]:
    """A job's rows in the order of its epochs. Those that were measured hold their ``profile``."""
    record = job.record(store)
    facts = job.facts | (facts_of_run(record) if record else {})
    final = {**facts, "final": True, "status": FAILED}
    if "diverged" in record:
        final |= {"status": DIVERGED, "note": record["diverged"]}
    elif found := job.find(PROFILE.name, store):
        final |= _measured(found[0], tolerances)
    if not record:
        return [final]

    rows = {final["epoch"]: final}
    for name, step in job.steps.items():
        if step.epoch is None or step.epoch in rows:
            continue
        status = FAILED if step.is_due(record) else NOT_REACHED
        row: Record = {**facts, "epoch": step.epoch, "final": False, "status": status}
        row["valid_ppl"] = math.nan
        if step.is_due(record) and (found := job.find(name, store)):
            perplexity = read_record(found[0])["valid_ppl"]
            then = record["history"][step.epoch - 1]["valid_ppl"] if step.epoch else perplexity
            rounding = 1e-5 if record["device"] == "cpu" else 1e-3  # epochs are measured on a CPU
            if math.isclose(perplexity, then, rel_tol=rounding):
                row |= _measured(found[0], tolerances) | {"valid_ppl": perplexity}
            else:
                row |= {"status": NOT_KEPT, "note": _ANOTHER_COURSE}
        rows[step.epoch] = row
    return [rows[epoch] for epoch in sorted(rows)]


def as_table(rows: Iterable[Record]) -> pd.DataFrame:
    """Every column is there, whatever was measured."""
    others = [name for name in MemoryProfile({}).summary().index if name not in _FIRST]
    columns = [*_FIRST, *others, *_LAST]
    table = pd.DataFrame(rows, columns=[*columns, "word_parameters", "probed_ppl"])
    table["unit_parameters"] = table.parameters - table.word_parameters
    table["valid_ppl"] = table.valid_ppl.astype(float).fillna(table.probed_ppl)
    table["note"] = table.note.astype(object).where(table.note.notna(), "")
    table = table.astype({"longest_context": float, "longest_gradient_reach": float})
    return table[columns].astype(dict.fromkeys(_WHOLE, "Int64"))


def memory_table(jobs: Sequence[Job], store: Store) -> pd.DataFrame:
    """The table for those of a plan's runs that have been profiled, or that diverged."""
    profiled, rows = [job for job in jobs if PROFILE.name in job.steps], []
    shared = in_common([job.config for job in profiled] or [TrainingConfig()])
    for job in profiled:
        name = name_of_unit(job.config, shared)
        rows += [{"model": name, **row} for row in memory_rows(job, store, {})]
    return as_table([row for row in rows if row["status"] != FAILED])
