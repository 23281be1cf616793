"""One training on key-value recall as a job, and the table of such jobs' records."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from ..store import Store, entry_name, read_record, write_record
from ..training.config import RecallConfig
from .estimates import recall_seconds
from .jobs import check_unchanged
from .names import unit_source
from .spelling import name_of_unit
from .tasks import Task

RECORDS = "results/recall"

_FIRST = ("cell", "pairs", "gap", "seed", "state_size", "accuracy", "chance", "guessing")
_LAST = ("parameters", "steps", "width", "batch_size", "lr", "keys", "values", "status")


def _name(config: RecallConfig) -> str:
    unit = re.sub(r"[^\w.:]+", "-", name_of_unit(config, RecallConfig()).replace("=", ""))
    return f"recall-{unit.strip('-')}-pairs{config.pairs}-gap{config.gap}-seed{config.seed}"


def _stored_name(config: RecallConfig) -> str:
    identity = {"config": config.as_record(), "unit_source": unit_source(config.cell)}
    return entry_name(_name(config), identity)


@dataclass(frozen=True)
class RecallJob(Task):
    """It keeps its record and no weights, so one that is interrupted starts again."""

    config: RecallConfig
    stored: str

    @classmethod
    def of(cls, config: RecallConfig) -> "RecallJob":
        return cls(config, _stored_name(config))

    @property
    def name(self) -> str:
        """Such as ``recall-delta-size7-pairs4-gap0-seed0``."""
        return _name(self.config)

    @property
    def result_files(self) -> dict[str, str]:
        return {"training": f"{RECORDS}/{self.stored}.json"}

    def seconds_left(self, store: Store) -> float:
        return recall_seconds(self.config) if self.missing_steps(store) else 0

    def run(self, store: Store, device: str, on_epoch: Callable[[int], None]) -> None:
        from ..training.recall import train_recall

        def train(path: Path) -> None:
            check_unchanged(self.config.cell, self.stored, _stored_name(self.config))
            write_record(path, {"kind": "recall", **train_recall(self.config, device)})

        store.obtain(self.result_files["training"], train)


def records_of(jobs: Iterable[Task], store: Store) -> list[Path]:
    """The records that the store holds of the recall jobs among these."""
    names = (job.result_files["training"] for job in jobs if isinstance(job, RecallJob))
    return [found[0] for name in names if (found := store.find(name))]


def recall_table(records: Iterable[Path], shared: RecallConfig | None = None) -> pd.DataFrame:
    """A row for each record. ``cell`` has a unit's arguments, and settings not `shared`."""
    rows = []
    for record in map(read_record, records):
        config = RecallConfig(**record["config"])
        cell = name_of_unit(config, shared or config)
        status = "diverged" if "diverged" in record else "trained"
        rows.append({**asdict(config), **record, "cell": cell, "status": status})
    return pd.DataFrame(rows, columns=[*_FIRST, *_LAST, "mixed_gaps"]).astype({"accuracy": float})
