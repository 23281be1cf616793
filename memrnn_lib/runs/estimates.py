"""Rough times and memory of the expensive steps, so that users hear of them beforehand."""

import timeit
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from ..errors import InputError
from ..training.config import RecallConfig, TrainingConfig
from .names import CorpusFacts

PROJECTION_SECONDS, _PTB_STATES = 270, 73_745  # t-SNE of Penn Treebank's validation text
WORTH_SAYING = 45  # seconds of work that users should hear of beforehand
_USUAL_EPOCHS = 14

# The width × width matrices of one layer. A user's unit is taken to be of a GRU's size.
_MATRICES = {
    "vrnn": 2,
    "lstm": 8,
    "gru": 6,
    "mingru": 2,
    "lru": 4,
    "delta": 2,
    "ngram": 8,
    "shiftgru": 9,
}

# Fitted to steps at widths from 16 to 2,048. benchmarks/estimates.py sets them beside the truth.
_SHARE_OF_PEAK = 0.5  # of the speed of a plain matrix product
_STEP_SECONDS, _WORD_WEIGHT_SECONDS, _UNIT_WEIGHT_SECONDS = 1.5e-3, 5e-9, 20e-9
_TOKEN_SECONDS = 2.5e-4
_FASTEST_CORE = 200e9  # beyond this the product ran on a matrix unit, which training cannot use

_PROCESS_BYTES = 500e6  # torch, Numba and the rest
_COPIES = {"sgd": 9, "adam": 15}  # of the weights, at the moment when a checkpoint is written


@cache
def _operations_per_second() -> float:
    """What one core of this machine does in a matrix product. It takes a few milliseconds."""
    side = 384
    matrix = np.ones((side, side), np.float32)
    with threadpool_limits(1):
        seconds = min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=10))
    return min(2 * side**3 / seconds, _FASTEST_CORE)


def _unit_weights(config: TrainingConfig | RecallConfig) -> int:
    if config.cell == "delta":
        return (7 * (config.cell_args or {}).get("size", 16) + 4) * config.width
    return _MATRICES.get(config.cell, _MATRICES["gru"]) * config.width**2


def _weights(corpus: CorpusFacts, config: TrainingConfig) -> tuple[int, int]:
    """How many numbers the word vectors hold, and how many the unit."""
    return corpus.words * config.width, _unit_weights(config) * config.layers


def _readings(config: TrainingConfig | RecallConfig) -> int:
    """How often the unit reads each token."""
    return (config.cell_args or {}).get("words", 5) if config.cell == "ngram" else 1


def step_seconds(corpus: CorpusFacts, config: TrainingConfig) -> float:
    """One update. A token costs each weight three multiplications and three additions."""
    in_words, in_unit = _weights(corpus, config)
    operations = 6 * (in_words + in_unit * _readings(config)) * config.bptt * config.batch_size
    updating = in_words * _WORD_WEIGHT_SECONDS + in_unit * _UNIT_WEIGHT_SECONDS
    return _STEP_SECONDS + updating + operations / (_SHARE_OF_PEAK * _operations_per_second())


def training_seconds(corpus: CorpusFacts, config: TrainingConfig) -> float:
    """A rough time on one core of this machine."""
    steps = corpus.train_tokens / (config.bptt * config.batch_size)
    return min(config.epochs, _USUAL_EPOCHS) * steps * step_seconds(corpus, config)


def recall_seconds(config: RecallConfig, tokens: int) -> float:
    """A rough time on one core, for episodes of so many tokens. Each token has a fixed cost."""
    operations = 6 * _unit_weights(config) * _readings(config) * config.batch_size
    token = _TOKEN_SECONDS + operations / (_SHARE_OF_PEAK * _operations_per_second())
    return config.steps * (_STEP_SECONDS + tokens * token)


def recall_bytes(config: RecallConfig, tokens: int) -> float:
    """The peak memory of a process that trains on episodes of so many tokens."""
    numbers = 20 * config.width * _readings(config)  # of each token: gates and gradients
    if config.cell == "delta":  # its vectors, and a share of the matrices that each chunk keeps
        size = (config.cell_args or {}).get("size", 16)
        numbers += 20 * size + size**2 // 12
    weights = _COPIES["adam"] * _unit_weights(config)
    return _PROCESS_BYTES + 4 * (weights + numbers * tokens * config.batch_size)


def training_bytes(corpus: CorpusFacts, config: TrainingConfig) -> float:
    """The peak memory of a process that trains this run."""
    tokens = min(config.bptt * config.batch_size, corpus.train_tokens)
    states = 20 * tokens * config.width * config.layers * _readings(config)  # gates and gradients
    numbers = _COPIES[config.optimizer] * sum(_weights(corpus, config)) + states
    return _PROCESS_BYTES + 4 * numbers + 24 * corpus.train_tokens


def free_bytes() -> float:
    """The memory that new work can have, in a container too."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return free


def check_fits(corpus: CorpusFacts, config: TrainingConfig) -> None:
    """Refuse a run for which this machine has too little memory."""
    needed, free = training_bytes(corpus, config) - _PROCESS_BYTES, free_bytes()
    if needed > free:
        raise InputError(
            f"Training {config.cell} at width {config.width:,}, on {corpus.words:,} words and "
            f"{config.bptt * config.batch_size:,} tokens to an update, needs about "
            f"{needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are free. "
            "Lower the width, the layers, the vocabulary or the batch size."
        )


def projection_seconds(states: int) -> float:
    return PROJECTION_SECONDS * states / _PTB_STATES


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5_400 else f"{seconds / 3_600:.1f} h"
