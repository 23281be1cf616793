"""Chooses between a plain function of `training` and its tuned twin.

The plain one is decorated with the function of its name here. The kernels need float32 on the CPU,
and a model whose ``tuned`` is false uses none of them.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import output
from .delta import delta_rule_in_chunks
from .gru import run_gru

Plain = TypeVar("Plain", bound=Callable[..., Any])

_NARROW = 128  # up to this width, a unit gains nothing from torch's threads


def _twin(choose: Callable[..., Any]) -> Callable[[Plain], Plain]:
    """A decorator that hands the plain function, and its arguments, to `choose`."""

    def decorate(plain: Plain) -> Plain:
        @wraps(plain)
        def either(*arguments: Any, **keywords: Any) -> Any:
            return choose(plain, *arguments, **keywords)

        return cast(Plain, either)

    return decorate


def _is_cpu_float32(tensor: Tensor) -> bool:
    return tensor.device.type == "cpu" and tensor.dtype == torch.float32


def _is_tuned(model: Any, tensor: Tensor) -> bool:
    return model.tuned and _is_cpu_float32(tensor)


@_twin
def look_up(plain: Any, model: Any, tokens: Tensor) -> Tensor:
    """A sparse gradient is added to the output layer's dense one without a second matrix."""
    if _is_tuned(model, model.bias):
        return functional.embedding(tokens, model.embedding.weight, sparse=True)
    return plain(model, tokens)


@_twin
def layer(plain: Any, model: Any, unit: nn.Module, inputs: Tensor, state: Any) -> Any:
    if type(unit) is nn.GRU and unit.num_layers == 1 and unit.bias and _is_tuned(model, inputs):
        return run_gru(unit, inputs, state)
    return plain(model, unit, inputs, state)


@_twin
def delta_rule(plain: Any, matrix: Tensor, queries: Tensor, *others: Tensor) -> Any:
    is_quicker = len(queries) > 1 and _is_cpu_float32(queries)
    return (delta_rule_in_chunks if is_quicker else plain)(matrix, queries, *others)


@_twin
def loss(plain: Any, model: Any, hidden: Tensor, targets: Tensor) -> Tensor:
    if not _is_tuned(model, hidden):
        return plain(model, hidden, targets)
    weights = model.embedding.weight, model.bias
    return output.mean_loss(hidden.flatten(0, -2), *weights, targets.flatten())


@_twin
def token_losses(plain: Any, model: Any, hidden: Tensor, targets: Tensor) -> Tensor:
    """Without the kernel, the scores of 1,024 tokens are made at a time, to save memory."""
    flat, ids = hidden.flatten(0, -2), targets.flatten()
    if _is_tuned(model, hidden):
        losses = output.token_losses(flat, model.embedding.weight, model.bias, ids)
    else:
        parts = zip(flat.split(1024), ids.split(1024), strict=True)
        losses = torch.cat([plain(model, *part) for part in parts])
    return losses.view(targets.shape)


def sharing_threads(model: Any) -> AbstractContextManager[None]:
    """The quickest use of torch's threads in training this model."""
    is_narrow = model.embedding.embedding_dim <= _NARROW
    wanted = (is_narrow and _is_tuned(model, model.bias)) or output.is_forked()
    return output.all_threads_here() if wanted else nullcontext()
