"""Where in a text to look: at random places, and as far back as a longer reading still helps."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import stdtrit

from ..arrays import Array
from ..errors import InputError, check_integer
from ..models.subjects import Subject

FIRST_HORIZON, LONG_READING = 64, 1_024

_SHORTEST_TEXT = 64
_SMALLEST_GAIN = 0.001  # of perplexity; with enough text any smaller one would be "clear" too
_HIGHEST_LOSS = 100  # stands for a probability of 0, whose differences would be NaN


def random_starts(tokens: Array, length: int, count: int, seed: int) -> Array:
    """Where up to `count` different stretches of `length` tokens begin."""
    choices = len(tokens) - length + 1
    count = min(check_integer("positions", count, 1), choices)
    return np.random.default_rng(seed).choice(choices, count, replace=False)


def margin(samples: Array) -> Array:
    """Half the width of a 95% interval for the mean of each column. NaN is no sample."""
    count = np.count_nonzero(~np.isnan(samples), axis=0)
    if len(samples) < 2:
        return np.full(samples.shape[1], np.nan)
    return stdtrit(count - 1, 0.975) * np.nanstd(samples, axis=0, ddof=1) / np.sqrt(count)


@dataclass(frozen=True)
class Horizon:
    """The longest context to try, and what a reading of `longest` tokens gains over it.

    The gain is in loss, and is 0 unless it is clear. If it is positive, memory goes on past the
    horizon. If it is negative, the model degrades on long text.
    """

    tokens: int
    longest: int
    gain: float
    text_is_short: bool


def log_chances(model: Subject, pasts: Array, passages: Array, first: int = 1) -> Array:
    """The log probability of each passage's tokens from index `first`, read after its past."""
    rows = np.hstack([pasts, passages])
    steps = torch.arange(pasts.shape[1] + first - 1, rows.shape[1] - 1)
    batches = model.batches(rows, rows.shape[1])
    losses = np.vstack([model.losses(torch.tensor(ids), steps).double().numpy() for ids in batches])
    if np.isnan(losses).any():
        raise InputError(f"The model's scores hold NaN once it reads {rows.shape[1]:,} tokens.")
    return -losses.clip(max=_HIGHEST_LOSS)


def _after(model: Subject, tokens: Array, ends: Array, context: int, scored: int) -> Array:
    """Log probabilities of the `scored` tokens up to each end, after up to `context` tokens."""
    rows = tokens[ends.reshape(-1, 1) + np.arange(-context, 1)]
    return log_chances(model, rows[:, :0], rows, context + 1 - scored)


def _clear_gain(gains: Array) -> float:
    error = gains.std() / np.sqrt(gains.size)
    return float(gains.mean()) if abs(gains.mean()) > max(3 * error, _SMALLEST_GAIN) else 0.0


def long_readings(model: Subject, tokens: Array, longest: int, cuts: int) -> int:
    """How many readings of `longest` tokens decide a horizon. Each scores its last eighth."""
    scored = max(longest // 8, 1)
    wanted = model.affordable(max(16 * cuts // scored, 4), 5 * longest, 2)
    return min(wanted, len(tokens) // scored)


def find_horizon(model: Subject, tokens: Array, given: int | None, cuts: int, seed: int) -> Horizon:
    """Predict the same tokens after a short and a long reading, and double the short one.

    A `given` horizon is tried alone. The sample grows with the `cuts` that will follow.
    """
    if len(tokens) < _SHORTEST_TEXT:
        raise InputError(
            f"The text has {len(tokens)} tokens, and pricing context needs {_SHORTEST_TEXT} or "
            "more: other pasts must be drawn from it."
        )
    limit = model.max_length or len(tokens)
    if given is not None:
        given = check_integer("horizon", given, 1, model.max_length and model.max_length - 1)
    by_model = min(max(LONG_READING, 2 * (given or 0)), limit)
    longest = min(by_model, len(tokens) // 4)
    wanted = given or min(FIRST_HORIZON, by_model // 2)
    horizon = min(wanted, len(tokens) // 8)
    last = horizon if given else max(longest // 2, horizon)

    scored = max(longest // 8, 1)
    choices = np.arange(longest, len(tokens), scored)
    count = long_readings(model, tokens, longest, cuts)
    ends = np.random.default_rng(seed).permutation(choices)[:count]
    long = _after(model, tokens, ends, longest, scored)
    while True:
        # A short reading scores only its last eighth, so several make up one long reading's tokens.
        each = max(horizon // 8, 1)
        pieces = ends[:, None] - each * np.arange(scored // each)[::-1]
        short = _after(model, tokens, pieces, horizon, each).reshape(len(ends), -1)
        gain = _clear_gain(long[:, -short.shape[1] :] - short)
        if gain <= 0 or horizon == last:
            is_short = horizon < wanted or (gain > 0 and not given and longest < by_model)
            return Horizon(horizon, longest, gain, is_short)
        horizon = min(2 * horizon, last)
