"""Studies of the paper's hulls and indicators."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....corpus import Corpus
from ....geometry import INDICATORS, Projection, assess, project
from ....limits import SEQUENCE_LENGTH
from ....runs.estimates import PROJECTION_SECONDS
from ....runs.studies import Study, Tables
from ....store import Store
from ....training.run import Run
from ...figures import phrases

SAMPLE = 100  # sequences, or 3,500 tokens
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

# Recipes on the whole validation text, a study each: (name in the book, arguments of project)
RECIPES: dict[str, tuple[str, dict[str, Any]]] = {
    "tsne-seed-1": ("t-SNE seed 1", {"seed": 1}),
    "tsne-seed-2": ("t-SNE seed 2", {"seed": 2}),
    "every-token": ("every token", {"distinct": False}),
}
AS_TRAINED, CENTRED, FAR_OFF = PLACEMENTS = ("as trained", "centred", "far off")


def stacked(tables: Tables, name: str) -> pd.DataFrame:
    return pd.concat(tables, names=[name]).reset_index(0).reset_index(drop=True)


def _against_chance(plane: Projection) -> pd.DataFrame:
    found = assess(plane.inputs, plane.hidden)
    return pd.concat([found.table, found.offsets], ignore_index=True)


def _indicators(run: Run, corpus: Corpus, store: Store) -> Tables:
    from ....runs.projections import get_projection
    from ....training.states import collect_states

    plane = get_projection(run, corpus, store=store)
    found = assess(plane.inputs, plane.hidden)
    hidden = collect_states(run, corpus.valid).hidden
    states = {"sequences": len(hidden), "saturated": (np.abs(hidden) > SATURATED).mean()}
    return {
        "indicators": found.indicators.reset_index(),
        "chance": pd.concat([found.table, found.offsets], ignore_index=True),
        "states": pd.DataFrame([states]),
    }


def _sensitivity(run: Run, corpus: Corpus, _: Store) -> Tables:
    from ....training.states import collect_states

    found = {}
    for name, (_change, reading, projecting) in VARIANTS.items():
        if reading.get("cell_state") and run.config.cell != "lstm":
            continue
        states = collect_states(run, corpus.valid, **{"sequences": SAMPLE, **reading})
        plane = project(states.inputs, states.hidden, **projecting)
        found[name] = assess(plane.inputs, plane.hidden).table.drop(columns=["low", "high"])
    return {"chance": stacked(found, "variant").drop(columns="excess")}


def _recipe(projecting: dict[str, Any], run: Run, corpus: Corpus, _: Store) -> Tables:
    from ....training.states import collect_states

    states = collect_states(run, corpus.valid)
    return {"chance": _against_chance(project(states.inputs, states.hidden, **projecting))}


def _moved_words(
    placements: Sequence[str], sequences: int | None, run: Run, corpus: Corpus, _: Store
) -> Tables:
    """The indicators of one network with its word vectors in several places."""
    from ....training.moved_words import centring_shift, move_words
    from ....training.states import collect_states

    centring = centring_shift(collect_states(run, corpus.valid, sequences=sequences))
    shifts = {AS_TRAINED: 0 * centring, CENTRED: centring, FAR_OFF: np.ones_like(centring)}
    found = {}
    for name in placements:
        states = collect_states(move_words(run, shifts[name]), corpus.valid, sequences=sequences)
        found[name] = _against_chance(project(states.inputs, states.hidden))
    return {"chance": stacked(found, "placement")}


def _phrase(run: Run, corpus: Corpus, _: Store) -> Tables:
    return {"map": phrases.phrase_map(phrases.PAPERS_PHRASE, corpus, run.embeddings)}


def _scenes(run: Run, corpus: Corpus, _: Store) -> Tables:
    """The explorer's own sentences, projected once so that no build need wait for t-SNE."""
    return {"scenes": pd.DataFrame(phrases.place_sentences(run, corpus, _SENTENCES))}


_SENTENCES = (phrases.FIRST_SENTENCE, *phrases.SENTENCES)
_VALUES = ("chance", ["value"])
STUDIES = [
    Study(
        _indicators,
        [SEQUENCE_LENGTH],
        PROJECTION_SECONDS,
        ("indicators", [*INDICATORS]),
        True,
        name="indicators",
    ),
    Study(_sensitivity, [SAMPLE, VARIANTS], 400, _VALUES, name="sensitivity"),
    *(
        Study(partial(_recipe, how), [name, SEQUENCE_LENGTH, how], 300, _VALUES, True, name=name)
        for name, (_label, how) in RECIPES.items()
    ),
    Study(
        partial(_moved_words, [CENTRED], None),
        [CENTRED, SEQUENCE_LENGTH],
        PROJECTION_SECONDS,
        _VALUES,
        True,
        name="centred",
    ),
    Study(
        partial(_moved_words, PLACEMENTS, SAMPLE),
        [SAMPLE, PLACEMENTS],
        80,
        _VALUES,
        name="moved-words",
    ),
    Study(_phrase, [phrases.PAPERS_PHRASE], 1, None, name="phrase"),
    Study(_scenes, [_SENTENCES, phrases.BACKGROUND_SEQUENCES], 6, None, name="scenes"),
]
