"""The output layer, its loss and its gradients in one pass.

Plain torch writes a tokens × vocabulary matrix to main memory four times per step: logits,
log-probabilities and a gradient of each. Here one vector lane belongs to one token, and a
group of tokens keeps its logits in cache while three products use them::

    logits   = weight @ hidden.T          then p = exp(logits + bias - shift), z = sum(p)
    d_hidden = weight.T @ p / z           minus the target's row of weight
    d_weight = p @ (hidden / z)           minus hidden, in the target's row

A column of ones after ``hidden`` makes the last product yield the bias's gradient too.

The usual shift, each token's largest logit, costs a pass of its own. The target's logit is
known beforehand and keeps ``z`` at 1 or more, so we try that first, and repeat the group with
the largest logit in the rare case that ``exp`` came near overflow. A logit in the thousands
depends on the order of its additions, so then both it and the shift come from the tiles themselves.

The layer takes about a fifth longer than its three products would at sgemm's peak, an exponential
for every score included. With AVX2 the product for ``d_weight`` runs at half the peak, since rows
of 50 numbers fill no whole vector. Smaller blocks saved 3% of a step there, and taller tiles or
padded rows nothing.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch

from ..arrays import Array
from .compiling import kernel
from .tiles import LANES, aligned_zeros, copy_into, exponentiate, multiply, padded

_TOKENS = 64  # LLVM would unroll the dot products of a smaller group, and not vectorise them
_WORDS = 80  # this many rows of logits stay in the first-level cache between two uses
_SAFE_EXPONENT = 30.0
_COARSE_LOGIT = 1024.0


@kernel()
def _softmax_terms(
    p: Array, weight: Array, bias: Array, columns: Array, shift: Array, expected: Array
) -> tuple[Array, Array]:
    """Fill ``p`` and, unless it is empty, ``expected = weight.T @ p``.

    Returns each token's sum of ``p`` and its largest exponent.
    """
    lanes = p.shape[1]
    notes = aligned_zeros(3, lanes)
    copy_into(notes, shift.reshape(1, lanes))
    sums, largest = np.zeros(lanes), np.full(lanes, -np.inf, np.float32)
    for start in range(0, len(weight), _WORDS):
        block, rows = p[start : start + _WORDS], weight[start : start + _WORDS]
        multiply(block, rows, columns, False)
        exponentiate(block, bias[start : start + _WORDS], notes)  # type: ignore[call-arg]
        multiply(expected, rows.T, block, start > 0)
        for token in range(lanes):
            largest[token] = max(largest[token], notes[1, token])
            sums[token] += notes[2, token]
    return sums, largest


@kernel(fastmath={"reassoc", "contract"})
def _add_output_gradients(
    d_weight: Array, d_bias: Array, p: Array, scaled: Array, count: int
) -> None:
    """``[d_weight, d_bias] += p @ scaled``, over the first `count` tokens.

    Columns beyond the last whole vector are dot products: padding 51 columns to 64 would
    waste a fifth of the work.
    """
    width = d_weight.shape[1]
    whole = width - width % LANES
    rest = aligned_zeros(width + 1 - whole, _TOKENS)
    copy_into(rest, scaled[:count, whole : width + 1].T)
    for start in range(0, len(p), _WORDS):
        stop = min(start + _WORDS, len(p))
        multiply(d_weight[start:stop, :whole], p[start:stop, :count], scaled, True)
        block = p[start:stop]
        for column in range(len(rest)):
            total = d_weight[start:stop, whole + column] if whole + column < width else (
                d_bias[start:stop]
            )  # fmt: skip
            for word in range(len(block)):
                dot = np.float32(0)
                for token in range(_TOKENS):
                    dot += block[word, token] * rest[column, token]
                total[word] += dot


@kernel(error_model="numpy")
def _losses_and_gradients(
    hidden: Array,
    weight: Array,
    bias: Array,
    targets: Array,
    losses: Array,
    p: Array,
    d_hidden: Array,
    d_weight: Array,
    d_bias: Array,
    scale: float,
) -> None:
    """Fill `losses` and, unless `scale` is 0, the gradients of `scale` times their sum."""
    width = weight.shape[1]
    scaled = aligned_zeros(_TOKENS, padded(width + 1))
    for first in range(0, len(hidden), _TOKENS):
        states, ids = hidden[first : first + _TOKENS], targets[first : first + _TOKENS]
        count, lanes = len(ids), padded(len(ids))
        columns, expected = aligned_zeros(width, lanes), aligned_zeros(width if scale else 0, lanes)
        target_logits = np.zeros(lanes, np.float32)
        for token in range(lanes):
            source = min(token, count - 1)  # spare lanes repeat the last token
            target_logits[token] = bias[ids[source], 0]
            for unit in range(width):
                columns[unit, token] = states[source, unit]
                target_logits[token] += weight[ids[source], unit] * states[source, unit]

        shift = target_logits.copy()
        sums, largest = _softmax_terms(p[:, :lanes], weight, bias, columns, shift, expected)
        if largest.max() > _SAFE_EXPONENT:
            shift += np.maximum(largest, np.float32(0))
            sums, largest = _softmax_terms(p[:, :lanes], weight, bias, columns, shift, expected)
        if max(np.abs(shift).max(), np.abs(target_logits).max()) > _COARSE_LOGIT:
            products = aligned_zeros(count, lanes)
            multiply(products, weight[ids], columns, False)
            for token in range(count):
                target_logits[token] = products[token, token] + bias[ids[token], 0]
            shift[:] = 0
            _, shift = _softmax_terms(p[:, :lanes], weight, bias, columns, shift, expected)
            sums, _ = _softmax_terms(p[:, :lanes], weight, bias, columns, shift, expected)
        for token in range(count):
            losses[first + token] = np.log(sums[token]) + (shift[token] - target_logits[token])
        if not scale:
            continue

        for token in range(count):
            share = scale / sums[token]
            for unit in range(width):
                wanted = scale * weight[ids[token], unit]
                d_hidden[first + token, unit] = expected[unit, token] * share - wanted
                scaled[token, unit] = states[token, unit] * share
            scaled[token, width] = share
            p[ids[token], token] -= sums[token]
        _add_output_gradients(d_weight, d_bias, p, scaled, count)


_scratch = threading.local()
_lent = threading.local()
_FIRST_PROCESS = os.getpid()


def is_forked() -> bool:
    """A fork copies no threads, and torch would wait for ever for those of the parent."""
    return os.getpid() != _FIRST_PROCESS


def thread_count() -> int:
    return getattr(_lent, "threads", None) or torch.get_num_threads()


@contextmanager
def all_threads_here() -> Iterator[None]:
    """Give torch's threads to the output layer alone.

    After each of its own operations torch's idle threads spin, on the cores that ours need.
    Beside a narrow unit they have too little to do to make up for that.
    """
    if getattr(_lent, "threads", None):
        yield
        return
    threads = _lent.threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        _lent.threads = None
        torch.set_num_threads(threads)


@cache
def pool(process: int) -> ThreadPoolExecutor:
    """Each process has its own, since a fork copies no threads."""
    return ThreadPoolExecutor(thread_name_prefix="output-layer")


def _workspace(words: int) -> Array:
    """This thread's room for ``p``. It is kept between calls, since fresh pages are slow."""
    if len(getattr(_scratch, "p", ())) != words:
        _scratch.p = aligned_zeros(words, _TOKENS)
    return _scratch.p


def _gradient_room(words: int, width: int) -> Array:
    """Zeros, in the memory of this thread's last gradient if nothing holds that any more."""
    room, in_use = getattr(_scratch, "gradient", (None, lambda: None))
    if room is None or room.shape != (words, width) or in_use() is not None:
        room = np.empty((words, width), np.float32)
    view = room[:]
    view.fill(0)
    _scratch.gradient = room, weakref.ref(view)
    return view


def _run(
    hidden: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor,
    targets: torch.Tensor,
    scale: float,
) -> tuple[Array, ...]:
    """Share the tokens among torch's number of threads, always in the same way."""
    states, rows, shifts, ids = (
        tensor.detach().contiguous().numpy() for tensor in (hidden, weight, bias, targets)
    )
    words, width = rows.shape
    if states.shape != (len(ids), width) or shifts.shape != (words,) or len(ids) == 0:
        raise ValueError(
            f"hidden {states.shape}, weight {rows.shape}, bias {shifts.shape} and "
            f"targets {ids.shape} do not fit together"
        )
    if ids.min() < 0 or ids.max() >= words:
        raise IndexError(f"a target lies outside the vocabulary of {words} words")
    threads = thread_count()
    each = max(padded(-(-len(ids) // threads)), _TOKENS)
    shares = [slice(first, first + each) for first in range(0, len(ids), each)]
    losses, d_hidden = np.empty(len(ids)), np.empty_like(states)

    def work(share: slice) -> tuple[Array, Array]:
        d_weight = _gradient_room(words if scale else 0, width)
        d_bias = np.zeros(len(d_weight), np.float32)
        _losses_and_gradients(
            states[share], rows, shifts[:, None], ids[share], losses[share],
            _workspace(words), d_hidden[share], d_weight, d_bias, scale,
        )  # fmt: skip
        if not np.isfinite(losses[share]).all():
            del _scratch.p  # a NaN left in a spare lane would spoil later calls
        return d_weight, d_bias

    others = [pool(os.getpid()).submit(work, share) for share in shares[1:]]
    d_weight, d_bias = work(shares[0])
    for other in others:
        d_weight += other.result()[0]
        d_bias += other.result()[1]
    return losses, d_hidden, d_weight, d_bias


class _MeanLoss(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: torch.Tensor) -> torch.Tensor:
        hidden, weight, bias, targets = arguments
        losses, *ctx.gradients = _run(hidden, weight, bias, targets, scale=1 / len(targets))
        ctx.save_for_backward(*arguments)
        return torch.tensor(losses.mean(), dtype=torch.float32)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        hidden, weight, bias, targets = ctx.saved_tensors
        # Handing the gradients over lets torch add to them in place; a second pass makes them anew.
        arrays = ctx.gradients or _run(hidden, weight, bias, targets, 1 / len(targets))[1:]
        ctx.gradients = None
        gradients = [torch.from_numpy(array) for array in arrays]
        if upstream[0] != 1:
            gradients = [gradient * upstream[0] for gradient in gradients]
        return *gradients, None


def mean_loss(
    hidden: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, targets: torch.Tensor
) -> torch.Tensor:
    """``cross_entropy(linear(hidden, weight, bias), targets)`` for float32 on the CPU."""
    return _MeanLoss.apply(hidden, weight, bias, targets)


def token_losses(
    hidden: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, targets: torch.Tensor
) -> torch.Tensor:
    """The loss of each token, without gradients."""
    return torch.from_numpy(_run(hidden, weight, bias, targets, scale=0.0)[0])
