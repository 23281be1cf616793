"""Rough times of the expensive steps, so that users hear of them beforehand."""

from collections.abc import Iterable, Sequence

from .config import TrainingConfig
from .corpus import load_corpus
from .records import CorpusFacts, stored_name, study_file
from .store import default_store
from .stored_projection import projections_of
from .studies import STUDIES

_USUAL_EPOCHS = 14
_PTB_TOKENS, _PTB_STATES = 929_589, 73_745
_FILLS_A_SAMPLE = 30_000  # training tokens of a text whose validation split is 100 sequences
_WORTH_SAYING = 45  # seconds


def training_seconds(corpus: CorpusFacts, config: TrainingConfig) -> float:
    """A rough time on one core, from the step times in the manual's performance page."""
    per_token = (5e-6 + 2.5e-9 * corpus.words) * config.width / 50
    per_step = 1.2e-3 + 1.8e-7 * corpus.words
    steps = corpus.train_tokens / (config.bptt * config.batch_size)
    return min(config.epochs, _USUAL_EPOCHS) * (corpus.train_tokens * per_token + steps * per_step)


def study_seconds(study: str, corpus: CorpusFacts) -> float:
    if STUDIES[study].grows_with_corpus:
        return STUDIES[study].seconds * corpus.train_tokens / _PTB_TOKENS
    return STUDIES[study].seconds * min(1, corpus.train_tokens / _FILLS_A_SAMPLE)


def projection_seconds(states: int) -> float:
    return STUDIES["indicators"].seconds * states / _PTB_STATES


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5_400 else f"{seconds / 3_600:.1f} h"


def _steps_to_do(source: str, config: TrainingConfig, steps: Sequence[str]) -> dict[str, float]:
    store, corpus = default_store(), CorpusFacts.of(source)
    to_do = {
        f"the {step} study": study_seconds(step, corpus)
        for step in steps
        if step in STUDIES and not store.find(study_file(step, corpus, config))
    }
    if "projection" in steps and not any(
        map(store.find, projections_of(config, load_corpus(source), store))
    ):
        to_do["t-SNE"] = study_seconds("indicators", corpus)
    needs_weights = to_do or "weights" in steps
    if needs_weights and not store.find(f"models/{stored_name(corpus, config)}.safetensors"):
        to_do = {"training": training_seconds(corpus, config), **to_do}
    run = f"{config.cell} on {corpus.name}, seed {config.seed}"
    return {f"{step}: {run}": seconds for step, seconds in to_do.items()}


def long_work_notice(needs: Iterable[tuple[str, TrainingConfig, Sequence[str]]]) -> str | None:
    """What must be computed first, if that is much.

    Each need is a corpus, a run, and steps: ``weights``, ``projection`` or a study's name.
    """
    to_do = {step: seconds for need in needs for step, seconds in _steps_to_do(*need).items()}
    if sum(to_do.values()) < _WORTH_SAYING:
        return None
    lines = [f"  {step} ({duration(seconds)})" for step, seconds in to_do.items()]
    total = duration(sum(to_do.values()))
    return "\n".join([
        f"This needs long computation first, about {total} of one core:",
        *lines,
        "It is kept in the cache, and training resumes if you interrupt it.",
    ])  # fmt: skip
