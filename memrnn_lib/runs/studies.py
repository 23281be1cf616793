"""A study is a measurement of one trained network, stored as a few named tables.

Its file is named after the recipe. But a recipe trained on another processor is another network,
so the file also notes which one it measured, and `result_file` gives it out for no other.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..corpus import Corpus
from ..measures.defaults import GRADIENT_LAGS, HORIZON
from ..measures.profile import profile_of
from ..store import (
    RECORDED,
    Record,
    Store,
    default_store,
    entry_name,
    read_arrays,
    read_record,
    write_record,
)
from ..store.formats import arrays_digest
from ..training.config import TrainingConfig
from ..training.run import Run
from .names import CorpusFacts, step_file, stored_name

Tables = dict[str, pd.DataFrame]

_PTB_TOKENS = 929_589
_FILLS_A_SAMPLE = 30_000  # training tokens of a text whose validation split is 100 sequences


@dataclass(frozen=True)
class Study:
    """A measurement, and what the store and the runner need to know about it."""

    measure: Callable[[Run, Corpus, Store], Tables]
    settings: object  # its constants, which are part of the stored name
    seconds: float  # on one core, for Penn Treebank
    compared: tuple[str, list[str]] | None  # the table and columns that a repeat must match
    grows_with_corpus: bool = False
    version: int = 1  # raise it whenever the same settings give other results
    name: str = field(kw_only=True)
    earlier: tuple[int, ...] = ()  # versions whose stored results still serve, the latest first

    def file(self, run: str) -> str:
        """Where its tables are stored, for the run of this stored name."""
        version = {"version": self.version} if self.version > 1 else {}
        identity = {"run": run, "settings": self.settings, **version}
        return f"results/{self.name}/{entry_name(run.rpartition('-')[0], identity)}.json"

    def files(self, run: str) -> list[str]:
        """Its `file`, and then those of the `earlier` versions."""
        return [replace(self, version=each).file(run) for each in (self.version, *self.earlier)]

    def seconds_on(self, corpus: CorpusFacts) -> float:
        if self.grows_with_corpus:
            return self.seconds * corpus.train_tokens / _PTB_TOKENS
        return self.seconds * min(1, corpus.train_tokens / _FILLS_A_SAMPLE)

    def record(self, run: Run, corpus: Corpus, store: Store, network: "NetworkId") -> Record:
        """Measure a run, on one thread, and give what its file will hold."""
        from ..training.devices import torch_threads

        with torch_threads(1):
            tables = self.measure(run, corpus, store)
        about = {key: run.record[key] for key in ("corpus", "corpus_sha256", "config")}
        return tables_record(self.name, {**about, "network": network._asdict()}, tables)


def _profile(sampling: Record, run: Run, corpus: Corpus, _: Store) -> Tables:
    return profile_of(run.model, corpus.valid, to_store=True, **sampling).to_tables()


_SETTINGS = [HORIZON, GRADIENT_LAGS]
PROFILE = Study(
    partial(_profile, {}), _SETTINGS, 65, ("read_out", ["r2"]), version=4, name="direct"
)


def profile_study(sampling: Record) -> Study:
    """`PROFILE`, with these arguments of `profile_of` in place of the usual ones."""
    if not sampling:
        return PROFILE
    settings = [PROFILE.settings, sampling]
    return replace(PROFILE, measure=partial(_profile, sampling), settings=settings)


@dataclass(frozen=True, eq=False)
class Results:
    """The tables of one study, by name, and where they came from."""

    tables: Tables
    source: str

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]


def read_tables(path: Path) -> Tables:
    return {name: pd.DataFrame(table) for name, table in read_record(path)["tables"].items()}


def _as_json(table: pd.DataFrame) -> Record:
    """Columns as lists, to six decimals; NaN becomes null."""
    rows = json.loads(table.to_json(orient="columns", double_precision=6))
    return {name: list(column.values()) for name, column in rows.items()}


def tables_record(kind: str, about: Record, tables: Tables) -> Record:
    return {"kind": kind, **about, "tables": {name: _as_json(t) for name, t in tables.items()}}


class NetworkId(NamedTuple):
    """Tells apart the networks of one recipe. A training record knows only the perplexity."""

    weights_sha256: str | None
    valid_ppl: float | None

    def matches(self, other: "NetworkId | None") -> bool:
        if other and other.weights_sha256 and self.weights_sha256:
            return other.weights_sha256 == self.weights_sha256
        return other is not None and other.valid_ppl == self.valid_ppl


@lru_cache(maxsize=4_096)
def _noted(path: Path, _changed: int) -> NetworkId | None:
    if path.suffix == ".safetensors":
        weights, record = read_arrays(path)
        return NetworkId(arrays_digest(weights), record["valid_ppl"])
    record = read_record(path)
    if "tables" not in record:
        return NetworkId(None, record["valid_ppl"])
    return NetworkId(**record["network"]) if "network" in record else None


def network_in(name: str, store: Store) -> NetworkId | None:
    """The network that a file of weights, a training record or a study says it is of."""
    found = store.find(name)
    return _noted(found[0], found[0].stat().st_mtime_ns) if found else None


def _network_of(name: str, run: str, store: Store) -> NetworkId | None:
    """Studies from before release 2.0 note none. They are of the run in their own folder."""
    if noted := network_in(name, store):
        return noted
    found, weights = store.find(name), step_file("weights", run)
    if found and found[1] == RECORDED and store.recorded:
        store = Store(store.recorded)
    return network_in(step_file("training", run), Store(store.cache)) or network_in(weights, store)


def result_file(name: str, run: str, network: NetworkId | None, store: Store) -> str:
    """The file of one network's result: `name`, unless another network's has taken that.

    Then it is named after the weights too.
    """
    if not network or not store.find(name) or network.matches(_network_of(name, run, store)):
        return name
    folder, label = name.rpartition("/")[0], run.rpartition("-")[0]
    return f"{folder}/{entry_name(label, {'file': name, 'weights': network.weights_sha256})}.json"


def find_results(
    study: Study, corpus: Corpus | CorpusFacts, config: TrainingConfig, store: Store
) -> Results | None:
    """A study of the network that `get_run` gives, if both are stored."""
    run = stored_name(corpus, config)
    network = network_in(step_file("weights", run), store)
    for name in study.files(run) if network else []:
        if found := store.find(result_file(name, run, network, store)):
            return Results(read_tables(found[0]), found[1])
    return None


def get_results(
    study: Study, corpus: str | Corpus, config: TrainingConfig, store: Store | None = None
) -> Results:
    """A study of the network that `get_run` gives: stored, or trained and measured now."""
    store, facts = store or default_store(), CorpusFacts.of(corpus)
    if found := find_results(study, facts, config, store):
        return found

    from .lookup import get_run

    text, name = facts.text(), stored_name(facts, config)
    run = get_run(text, config, store=store, exact=True)
    network = network_in(step_file("weights", name), store)
    assert network is not None
    path, source = store.obtain(
        result_file(study.file(name), name, network, store),
        lambda path: write_record(path, study.record(run, text, store, network)),
    )
    return Results(read_tables(path), source)
