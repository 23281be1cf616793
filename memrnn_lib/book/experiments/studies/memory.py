"""Studies of memory measured directly."""

from dataclasses import replace

import numpy as np

from ....corpus import Corpus, cut_sequences
from ....geometry import assess
from ....geometry.unprojected import exact_against_chance
from ....limits import PAPER_WINDOW, SEQUENCE_LENGTH
from ....measures.capacity import read_sample
from ....measures.preference import can_pair, preferences
from ....runs.studies import PROFILE, Study, Tables
from ....sequences import as_sequences
from ....store import Record, Store
from ....training.run import Run
from ..systems import SYSTEMS, System
from .hulls import SAMPLE, stacked

_PRICE: Record = {"positions": 4_000, "pasts": 32}
_SYSTEM_LAGS, _SYSTEM_PLACES = 25, 4_000  # the longest memory among the systems is of 20 words
GRID, _GRID_PLACES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 35, 50, 70, 100), 8_000


def _context(run: Run, corpus: Corpus, _: Store) -> Tables:
    """The context curve on a grid, which is what the first round of runs still contributes."""
    from ....measures.context import context_use

    longest = min(GRID[-1], len(corpus.valid) // 4)
    grid = [*(k for k in GRID if k < longest), longest]
    return {"context": context_use(run.model, corpus.valid, grid, _GRID_PLACES).reset_index()}


def _price(run: Run, corpus: Corpus, _: Store) -> Tables:
    """With more cuts and more pasts than a report takes."""
    from ....measures.price import context_price

    return context_price(run.model, corpus.valid, **_PRICE).to_tables()


def _one_system(system: System, run: Run, corpus: Corpus) -> Tables:
    """What is read out is the system's output, not the words that it must keep to give it."""
    import torch

    from ....measures.context import context_use
    from ....measures.gradient import gradient_decay
    from ....measures.layers import shuffled
    from ..filters import as_language_model, states_of

    torch.manual_seed(0)
    unit, text, tables = system.unit(run.embeddings), corpus.valid, {}
    for order, words in (("", text), ("_shuffled", shuffled(text))):
        ids = words[None, :-1]  # the oracle reads one word further
        states = states_of(unit, run.embeddings[words])[None, system.ahead :][:, : ids.size]
        sample = as_sequences(run.embeddings[ids], states, tokens=ids)
        lags = min(_SYSTEM_LAGS, sample.longest_lag)
        tables[f"read_out{order}"] = read_sample(sample, lags).table.reset_index()
        if can_pair(sample):
            tables[f"preference{order}"] = preferences(sample).reset_index()
        if not order:
            places = cut_sequences(np.arange(ids.size), SEQUENCE_LENGTH)[:SAMPLE]
            inputs, hidden = sample.inputs[0, places], sample.hidden[0, places]
            tables["chance"] = assess(inputs, hidden).table
            tables["exact"] = exact_against_chance(inputs, hidden, [PAPER_WINDOW])
    model = as_language_model(unit, run, corpus, system.ahead)
    contexts = range(1, min(_SYSTEM_LAGS, len(text) // 4) + 1)
    tables["context"] = context_use(model, text, contexts, _SYSTEM_PLACES).reset_index()
    tables["gradient"] = gradient_decay(model, text, 2 * _SYSTEM_LAGS, at="input").reset_index()
    return tables


def _systems(run: Run, corpus: Corpus, _: Store) -> Tables:
    found = {system.name: _one_system(system, run, corpus) for system in SYSTEMS}
    return {
        table: stacked({name: tables[table] for name, tables in found.items()}, "system")
        for table in found["copy"]
    }


_SYSTEM_SETTINGS = [SAMPLE, [s.name for s in SYSTEMS], _SYSTEM_LAGS, _SYSTEM_PLACES]
CONTEXT = Study(
    _context,
    [GRID, _GRID_PLACES],
    15,
    ("context", ["replaced"]),
    version=2,
    earlier=(1,),
    name="context",
)
# In the earlier versions, a few of the replacements overlapped their own passage. Most of those
# networks were not kept, so their results cannot be made again.
STUDIES = [
    replace(PROFILE, earlier=(3,)),
    CONTEXT,
    Study(_price, _PRICE, 110, ("price", ["price"]), name="price"),
    Study(
        _systems,
        _SYSTEM_SETTINGS,
        800,
        ("read_out", ["r2"]),
        version=4,
        earlier=(3,),
        name="systems",
    ),
]
