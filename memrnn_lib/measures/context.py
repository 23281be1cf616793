"""How much context a model uses: spoil the earlier words, and see its predictions get worse."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.random import Generator
from torch import nn

from ..arrays import Array
from ..errors import InputError, check_integer
from ..models.subjects import Subject
from ..models.wrapping import as_subject
from ..progress import progress
from .defaults import (
    CONTEXT_PLACES,
    FAR_PLACES,
    HORIZON,
    NEAR_CONTEXTS,
)
from .price_tables import PRICE_CUTS
from .sampling import find_horizon, margin, random_starts

_LONGEST_BY_DEFAULT = 256
ABLATIONS = ("truncated", "shuffled", "replaced")


def usual_horizon(model: Subject, tokens: Array, seed: int, cuts: int | None = None) -> int:
    """How far back the model clearly gains from its text; 0 if that cannot be tried."""
    try:
        with model.evaluating(seed):
            return find_horizon(model, tokens, None, cuts or PRICE_CUTS, seed).tokens
    except InputError:
        return 0


def longest_context(model: Subject, tokens: Array, horizon: int) -> int:
    """The longest to try by default. As many words come before it, so it shows twice as far."""
    usual = min(model.max_length // 2, _LONGEST_BY_DEFAULT) if model.max_length else HORIZON
    usual = min(usual, len(tokens) // 4)
    return horizon if horizon > 2 * usual else usual


def contexts_up_to(longest: int) -> list[int]:
    """Every length up to `longest`; beyond 256, in steps of under 1%."""
    return [k for k in range(1, longest) if k % (1 + k // _LONGEST_BY_DEFAULT) == 0] + [longest]


def earlier_words(model: Subject, tokens: Array, longest: int) -> int:
    """How many words come before the cut."""
    room = min((len(tokens) - longest - 1) // 2, (model.max_length or len(tokens)) - longest)
    if room < 1:
        limit = f"the model reads {model.max_length:,} at most, and " if model.max_length else ""
        raise InputError(
            f"A context of {longest:,} tokens leaves no earlier ones to take away: {limit}the "
            f"text has {len(tokens):,}."
        )
    return min(max(HORIZON, longest), room)


def _elsewhere(tokens: Array, starts: Array, length: int, cut: int, random: Generator) -> Array:
    """For each passage of `length` tokens, `cut` tokens of the text that do not overlap it."""
    drawn = random.integers(len(tokens) - cut, size=len(starts))
    overlaps = (drawn < starts + length) & (starts < drawn + cut)
    opposite = starts + length + (len(tokens) - length - cut) // 2  # with the text as a ring
    return tokens.take(np.where(overlaps, opposite, drawn)[:, None] + np.arange(cut), mode="wrap")


def ablated_losses(
    model: Subject, tokens: Array, starts: Array, cut: int, steps: Array, random: Generator
) -> dict[str, Array]:
    """The losses of the passages at `starts`, intact and with their first `cut` words spoilt.

    One reading serves every context: by step k - 1 after the cut, it has read k intact words.
    """
    passages = tokens[starts[:, None] + np.arange(cut + steps[-1] + 2)]
    earlier, later = passages[:, :cut], passages[:, cut:]
    other_text = _elsewhere(tokens, starts, passages.shape[1], cut, random)
    pasts = {
        "intact": earlier,
        "truncated": earlier[:, :0],
        "shuffled": random.permuted(earlier, axis=1),
        "replaced": other_text,
    }
    losses = {}
    for name, past in pasts.items():
        ids = torch.tensor(np.hstack([past, later]))
        losses[name] = model.losses(ids, torch.tensor(past.shape[1] + steps)).double().numpy()
    return losses


def rises(losses: dict[str, Array]) -> pd.DataFrame:
    """The equation of `context_use`, from losses of shape (place, context). NaN was not tried."""
    intact, table = losses["intact"], pd.DataFrame()
    for name in ABLATIONS:
        extra = losses[name] - intact
        mean = np.nanmean(extra, axis=0)
        table[name] = np.expm1(mean)
        table[f"{name}_low"] = np.expm1(mean - margin(extra))
        table[f"{name}_high"] = np.expm1(mean + margin(extra))
    table["perplexity"] = np.exp(np.nanmean(intact, axis=0))
    table["places"] = np.count_nonzero(~np.isnan(intact), axis=0)
    return table


def places_for(model: Subject, ks: Array, cut: int, positions: int | None) -> tuple[Array, Array]:
    """For each context: at how many places to try it, and how many neighbours to pool with it."""
    unpooled = np.zeros_like(ks)
    if positions is not None:
        return np.full_like(ks, check_integer("positions", positions, 1)), unpooled
    most = model.affordable(CONTEXT_PLACES, 3 * cut + 4 * ks[-1])
    if most < FAR_PLACES:
        return np.full_like(ks, most), ks // 8
    is_near = (ks <= NEAR_CONTEXTS) | (ks[0] > NEAR_CONTEXTS)
    return np.where(is_near, most, FAR_PLACES), unpooled


def context_use(
    model: Subject | nn.Module,
    tokens: Any,
    contexts: Sequence[int] | None = None,
    positions: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    r"""The rise in perplexity when only the last k words are intact (Khandelwal et al. 2018).

    .. math:: \text{rise}(k) = \exp\big(\text{mean of } \ell_k - \ell\big) - 1,

    where :math:`\ell` is a word's loss in the intact text, and :math:`\ell_k` its loss when the
    text is spoilt up to a cut k words before it. A model with no memory has no rise at any k.
    The earlier words, 100 or as many as the longest context, are spoilt in three ways:

    ``replaced``
        They come from another passage. *How long does what it read go on mattering?*
    ``truncated``
        They are dropped. *How many words must it be fed?* This includes the time that a model
        takes to settle from a zero state, which even one with a short memory may need.
    ``shuffled``
        They are put in random order. *How far back does their order matter?*

    Parameters
    ----------
    model
        A run's ``model``, or any other from `wrap`.
    tokens
        Token ids of a text that the model was not trained on.
    contexts
        The values of k. By default, each one up to 100; for a model with a limit on its length,
        up to half of that limit, at most 256. If the horizon of `context_price` is over twice
        as long, they go as far as that.
    positions
        How many cuts to make, at random places. The default is 4,000, and 2,000 for contexts over
        35. A large model gets fewer, and makes up for it by pooling, for each k, the contexts
        within an eighth of k.
    seed
        Seeds the places and the shuffling.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``context``. A rise of 0.05 is 5%. The ``_low`` and ``_high`` columns bound a
        95% interval. ``perplexity`` is that of the same words in the intact text, and ``places``
        is the number of cuts.

    Examples
    --------
    >>> from torch import nn
    >>> no_memory = nn.Sequential(nn.Embedding(9, 4), nn.Linear(4, 9))
    >>> context_use(no_memory, np.arange(300) % 9, [1, 5]).replaced.round(4).abs().tolist()
    [0.0, 0.0]
    """
    model = as_subject(model)
    tokens = model.check_tokens(tokens)
    if contexts is None:
        horizon = usual_horizon(model, tokens, seed)
        contexts = contexts_up_to(longest_context(model, tokens, horizon))
    ks = np.unique([check_integer("A context", k, 1) for k in contexts])
    if not len(ks):
        raise InputError("contexts is empty. Leave it out to get the usual ones.")
    cut = earlier_words(model, tokens, ks[-1])
    places, neighbours = places_for(model, ks, cut, positions)
    pooled = np.abs(np.arange(1, ks[-1] + 1)[:, None] - ks) <= neighbours  # (step, context)
    starts = random_starts(tokens, cut + ks[-1] + 1, places.max(), seed)

    every_context, near_only = np.split(np.arange(len(starts)), [places.min()])
    batches = model.batches(every_context, cut + ks[-1] + 1)
    batches += model.batches(near_only, cut + NEAR_CONTEXTS + 1)
    losses = {name: np.full((len(starts), len(ks)), np.nan) for name in ("intact", *ABLATIONS)}
    random = np.random.default_rng([seed, 1])
    with model.evaluating(seed):
        for rows in progress(batches, "Taking context away"):
            tried = places > rows[0]
            steps = np.flatnonzero(pooled[:, tried].any(axis=1))
            averaging = pooled[np.ix_(steps, tried)] / pooled[:, tried].sum(axis=0)
            found = ablated_losses(model, tokens, starts[rows], cut, steps, random)
            for name, each in found.items():
                losses[name][np.ix_(rows, tried)] = each @ averaging
    return rises(losses).set_index(pd.Index(ks, name="context"))
