"""Tasks that test a unit's memory. Each is a plain function, and needs no torch.

``task(count, length, random)`` draws `count` episodes with the NumPy generator `random`. It returns
their tokens and their answers: whole numbers, each of shape (count, time). The network gives an
answer just after reading the token in the same place. An answer of -1 asks nothing.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from ..arrays import Array
from ..errors import InputError
from ..limits import MAX_VOCABULARY
from ..store.code import import_current
from .config import RecallConfig

Episodes = tuple[Array, Array]  # tokens and answers

NO_QUESTION = -1


def pairs(
    count: int, length: int, random: Generator, gap: int = 0, keys: int = 32, values: int = 32
) -> Episodes:
    """Key-value recall, after Arora et al. (arXiv:2312.04927): fetch a fact on demand.

    `length` pairs of a key and a value, a gap of blanks, and then every key again in another
    order, at which its value is asked. The answers are never shown, so none can be ruled out. Keys
    are the first tokens, values the next, and the blank is the last. Values may repeat.
    """
    every_key = np.tile(np.arange(keys), (count, 1))
    shown = random.permuted(every_key, axis=1)[:, :length]
    filed = random.integers(values, size=shown.shape)
    order = random.permuted(every_key[:, :length], axis=1)
    facts = np.stack([shown, keys + filed], axis=2).reshape(count, -1)
    blanks = np.full((count, gap), keys + values)
    tokens = np.hstack([facts, blanks, np.take_along_axis(shown, order, axis=1)])
    answers = np.full_like(tokens, NO_QUESTION)
    answers[:, -length:] = np.take_along_axis(filed, order, axis=1)
    return tokens, answers


def copy(count: int, length: int, random: Generator) -> Episodes:
    """Copying: hold ten symbols, of eight kinds, through a delay of `length` tokens.

    The delay is blanks (8), and ends with a cue (9). The symbols are then asked in order.
    """
    symbols = random.integers(8, size=(count, 10))
    tokens = np.full((count, 10 + length + 10), 8)
    tokens[:, :10], tokens[:, -11] = symbols, 9
    answers = np.full_like(tokens, NO_QUESTION)
    answers[:, -10:] = symbols
    return tokens, answers


def parity(count: int, length: int, random: Generator) -> Episodes:
    """Keeping track of a state: after each of `length` bits, is the number of ones so far odd?

    >>> parity(1, 6, np.random.default_rng(0))
    (array([[1, 1, 1, 0, 0, 0]]), array([[1, 0, 1, 1, 1, 1]]))
    """
    bits = random.integers(2, size=(count, length))
    return bits, bits.cumsum(axis=1) % 2


def task_function(config: RecallConfig) -> Callable[[int, int, Generator], Any]:
    """The function that a config's task stands for. A user's is read as its file now stands."""
    if config.task == "pairs":
        return partial(pairs, gap=config.gap, keys=config.keys, values=config.values)
    if ":" not in config.task:
        return {"copy": copy, "parity": parity}[config.task]
    module, name = config.task.split(":")
    function = getattr(import_current(module), name, None)
    if not callable(function):
        raise InputError(f"{module} has no function named {name!r}.")
    return function


def draw(task: Callable[..., Any], count: int, length: int, random: Generator) -> Episodes:
    """What a task returns, if it keeps the rules above."""
    call = f"The task {getattr(task, '__name__', '')}({count}, {length}, random)"
    try:
        tokens, answers = map(np.asarray, task(count, length, random))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{call} must return tokens and answers, but: {cause}") from error
    if tokens.shape != answers.shape or tokens.ndim != 2 or len(tokens) != count:
        raise InputError(
            f"{call} gave tokens of shape {tokens.shape} and answers of shape {answers.shape}. "
            f"Both must be ({count}, time), with an answer of -1 wherever nothing is asked."
        )
    if not (answers != NO_QUESTION).any():
        raise InputError(f"{call} asks nothing: all its answers are -1.")
    for name, array, least in (("tokens", tokens, 0), ("answers", answers, NO_QUESTION)):
        if array.dtype.kind not in "biu":
            raise InputError(f"{call} must give its {name} as integers, not as {array.dtype}.")
        if array.min() < least or array.max() >= MAX_VOCABULARY:
            raise InputError(
                f"{call} gave {name} from {array.min():,} to {array.max():,}. They must lie "
                f"from {least} to {MAX_VOCABULARY - 1:,}."
            )
    return tokens.astype(np.int64), answers.astype(np.int64)


def commonest_in_episode(answers: Array) -> float:
    """What it scores to know an episode's answers, but not which belongs to which question."""
    asked = [row[row != NO_QUESTION] for row in answers]
    return sum(np.bincount(row).max() for row in asked) / sum(map(len, asked))


def commonest_for_token(learnt_from: Episodes, tested_on: Episodes) -> float:
    """What it scores to give each token its commonest answer: the best use of no memory."""
    known, tested = (
        pd.DataFrame({"token": tokens.ravel(), "answer": answers.ravel()}).query("answer >= 0")
        for tokens, answers in (learnt_from, tested_on)
    )
    commonest = known.value_counts().reset_index().groupby("token").answer.first()
    return float((tested.token.map(commonest) == tested.answer).mean())
