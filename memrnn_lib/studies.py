"""The measurements that are made on a trained run. Each one yields a few named tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch

from . import probes, systems
from .controls import assess
from .corpus import Corpus
from .indicators import INDICATORS
from .phrases import PAPERS_PHRASE, phrase_map
from .projection import project
from .readout import read_out
from .states import SEQUENCE_LENGTH, collect_states
from .store import Store
from .stored_projection import get_projection
from .training import Run
from .unprojected import exact_against_chance

Tables = dict[str, pd.DataFrame]

SAMPLE = 100  # sequences, or 3,500 tokens
SYSTEM_WINDOW = 15
SATURATED = 0.99

# name: (what it changes, arguments of collect_states, arguments of project)
VARIANTS: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "baseline": ("nothing", {}, {}),
    "seed 1": ("t-SNE seed", {}, {"seed": 1}),
    "seed 2": ("t-SNE seed", {}, {"seed": 2}),
    "perplexity 5": ("t-SNE perplexity", {}, {"perplexity": 5}),
    "perplexity 100": ("t-SNE perplexity", {}, {"perplexity": 100}),
    "30 sequences": ("sample size", {"sequences": 30}, {}),
    "300 sequences": ("sample size", {"sequences": 300}, {}),
    "every token": ("what t-SNE sees", {}, {"distinct": False}),
    "scikit-learn": ("projection", {}, {"method": "sklearn"}),
    "PCA": ("projection", {}, {"method": "pca"}),
    "T = 70": ("states", {"length": 70, "sequences": SAMPLE // 2}, {}),
    "state reset": ("states", {"reset": True}, {}),
    "cell state": ("states", {"cell_state": True}, {}),
}


def _stacked(tables: Tables, name: str) -> pd.DataFrame:
    return pd.concat(tables, names=[name]).reset_index(0).reset_index(drop=True)


def _indicators(run: Run, corpus: Corpus, store: Store) -> Tables:
    plane = get_projection(run, corpus, store=store)
    found = assess(plane.inputs, plane.hidden)
    hidden = collect_states(run, corpus.valid).hidden
    states = {"sequences": len(hidden), "saturated": (np.abs(hidden) > SATURATED).mean()}
    return {
        "indicators": found.indicators.reset_index(),
        "chance": pd.concat([found.table, found.offsets], ignore_index=True),
        "states": pd.DataFrame([states]),
    }


def _direct(run: Run, corpus: Corpus, _: Store) -> Tables:
    states = collect_states(run, corpus.valid)
    return {
        "context": probes.context_use(run.model, corpus.valid).reset_index(),
        "read_out": read_out(states.inputs, states.hidden).reset_index(),
        "gradient": probes.gradient_decay(run.model, corpus.valid).reset_index(),
    }


def _sensitivity(run: Run, corpus: Corpus, _: Store) -> Tables:
    found = {}
    for name, (_change, reading, projecting) in VARIANTS.items():
        if reading.get("cell_state") and run.config.cell != "lstm":
            continue
        states = collect_states(run, corpus.valid, **{"sequences": SAMPLE, **reading})
        plane = project(states.inputs, states.hidden, **projecting)
        found[name] = assess(plane.inputs, plane.hidden).table.drop(columns=["low", "high"])
    return {"chance": _stacked(found, "variant").drop(columns="excess")}


def _systems(run: Run, corpus: Corpus, _: Store) -> Tables:
    text = collect_states(run, corpus.valid[:-1])  # the oracle reads one word further
    found: dict[str, Tables] = {}
    for system in systems.SYSTEMS:
        torch.manual_seed(0)
        unit = system.unit(run.embeddings)
        hidden = systems.system_states(system, unit, run.embeddings, text.tokens, corpus.valid)
        model = systems.as_language_model(system, unit, run, corpus)
        sample = text.inputs[:SAMPLE], hidden[:SAMPLE]
        probing: dict[str, Any] = {"tokens": corpus.valid, "_ahead": system.ahead}
        found[system.name] = {
            "chance": assess(*sample).table,
            "exact": exact_against_chance(*sample, [SYSTEM_WINDOW]),
            "read_out": read_out(text.inputs, hidden).reset_index(),
            "context": probes.context_use(model, **probing).reset_index(),
            "gradient": probes.gradient_decay(model, max_lag=50, **probing).reset_index(),
        }
    return {
        table: _stacked({name: tables[table] for name, tables in found.items()}, "system")
        for table in found["copy"]
    }


def _phrase(run: Run, corpus: Corpus, _: Store) -> Tables:
    return {"map": phrase_map(PAPERS_PHRASE, corpus, run.embeddings)}


@dataclass(frozen=True)
class Study:
    """A measurement, and what the store and the runner need to know about it."""

    measure: Callable[[Run, Corpus, Store], Tables]
    settings: object  # part of the stored name: change it whenever the measurement changes
    seconds: float  # on one core, for Penn Treebank
    compared: tuple[str, list[str]] | None  # the table and columns that a repeat must match
    grows_with_corpus: bool = False


STUDIES = {
    "indicators": Study(_indicators, [SEQUENCE_LENGTH], 270, ("indicators", [*INDICATORS]), True),
    "direct": Study(
        _direct, [probes.CONTEXTS, probes.HORIZON, probes.GRADIENT_LAGS], 30, ("read_out", ["r2"])
    ),
    "sensitivity": Study(_sensitivity, [SAMPLE, VARIANTS], 400, ("chance", ["value"])),
    "systems": Study(
        _systems, [SAMPLE, [s.name for s in systems.SYSTEMS]], 500, ("read_out", ["r2"])
    ),
    "phrase": Study(_phrase, [PAPERS_PHRASE], 1, None),
}
