"""The projection of a run's validation set: found if it exists, computed if it does not."""

from pathlib import Path

import numpy as np

from .config import TrainingConfig
from .corpus import Corpus
from .files import arrays_digest, read_arrays, write_arrays
from .projection import PERPLEXITY, Projection, project
from .runs import load_run, model_file
from .states import SEQUENCE_LENGTH, collect_states, cut_sequences
from .store import Store, default_store, entry_name
from .training import Run, check_trained_on, library_versions, weights_of


def _identity(run: Run, length: int, sequences: int, seed: int) -> dict[str, object]:
    return {
        "weights_sha256": arrays_digest(weights_of(run.model)),
        "corpus_sha256": run.record["corpus_sha256"],
        "config": run.record["config"],
        "length": length,
        "sequences": sequences,
        "method": "opentsne",
        "perplexity": PERPLEXITY,
        "seed": seed,
    }


def projection_file(
    run: Run,
    corpus: Corpus,
    length: int = SEQUENCE_LENGTH,
    sequences: int | None = None,
    seed: int = 0,
) -> str:
    """Where a store keeps it. The name depends on the weights, not only on their recipe."""
    identity = _identity(run, length, len(cut_sequences(corpus.valid, length, sequences)), seed)
    label = f"{corpus.name} {run.config.cell} seed{run.config.seed}"
    return f"projections/{entry_name(label, identity)}.safetensors"


def get_projection(
    run: Run,
    corpus: Corpus,
    length: int = SEQUENCE_LENGTH,
    sequences: int | None = None,
    seed: int = 0,
    *,
    store: Store | None = None,
) -> Projection:
    """The t-SNE of the first `sequences` of the validation set; by default, of all of it.

    It is read from the shipped data or your cache if it is there, and stored if it is not.
    """
    check_trained_on(run, corpus)
    ids = cut_sequences(corpus.valid, length, sequences)
    # The file holds each word's position once, so the text cannot be read back from it.
    _, first_use, rows = np.unique(ids, return_index=True, return_inverse=True)

    def compute(path: Path) -> None:
        states = collect_states(run, corpus.valid, length, sequences)
        plane = project(states.inputs, states.hidden, seed=seed)
        arrays = {"words": plane.inputs.reshape(-1, 2)[first_use], "hidden": plane.hidden}
        versions = library_versions("openTSNE", "torch", "numpy")
        identity = _identity(run, length, len(ids), seed)
        write_arrays(path, arrays, {"kind": "projection", **identity, "versions": versions})

    name = projection_file(run, corpus, length, sequences, seed)
    path, source = (store or default_store()).obtain(name, compute)
    arrays, _ = read_arrays(path)
    return Projection(arrays["words"][rows.reshape(ids.shape)], arrays["hidden"], source)


def projections_of(config: TrainingConfig, corpus: Corpus, store: Store) -> list[str]:
    """The name of a run's whole-set projection; nothing if the store lacks its weights."""
    found = store.find(model_file(corpus, config))
    return [projection_file(load_run(found[0], config.cell), corpus)] if found else []
