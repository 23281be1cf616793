"""The price of context: what a model loses if it knows only the last k tokens, and may hedge."""

from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.special import logsumexp, softmax
from torch import nn

from ..arrays import Array
from ..errors import check_integer
from ..limits import MAX_SEED
from ..models.subjects import Subject
from ..models.wrapping import as_subject
from ..progress import progress
from ..sequences import warn
from ..tuned.pasts import read_likely_pasts
from .price_tables import PASTS, PRICE_CUTS, ContextPrice, tabulated
from .sampling import (
    FIRST_HORIZON,
    LONG_READING,
    find_horizon,
    log_chances,
    long_readings,
    random_starts,
)

_POOL = 512  # pasts to draw from
_FEWEST_CUTS = 8
_CUTS_AT_ONCE = 100


def hedge(readings: Array) -> Array:
    r"""Average several pasts' predictions, each weighted by how well it has foretold the passage.

    .. math:: q(x_k \mid x_{<k}) = \frac{\sum_m p(x_{\le k} \mid m)}{\sum_m p(x_{<k} \mid m)}

    `readings` are log probabilities of shape (..., past, k), and the result's is (..., k).

    >>> np.exp(hedge(np.log([[0.9, 0.9], [0.1, 0.1]]))).round(2).tolist()
    [0.5, 0.82]
    """
    evidence = logsumexp(readings.cumsum(axis=-1), axis=-2)
    return np.diff(evidence, prepend=np.log(readings.shape[-2]))


def read_pasts(model: Subject, pasts: Array, passages: Array) -> Array:
    """Read each passage after each of its pasts: log probabilities of shape (cut, past, k).

    `pasts` is (cut, past, time). `tuned.pasts` does the work, and this is its oracle.
    """
    return np.stack([log_chances(model, past, passages) for past in pasts.swapaxes(0, 1)], axis=1)


def mixed(hedged: Array, afresh: Array) -> Array:
    """Mix the hedge with the prediction from no past. Both are of shape (cut, k).

    There is a weight for each doubling of k. Each half of the cuts takes it from the other half:
    the posterior mean, since the best fit to a few rare events can be all or nothing.
    """
    weights = np.linspace(0, 1, 21)
    doubling = np.ceil(np.log2(np.arange(1, hedged.shape[1] + 1)))
    first, second = np.array_split(np.arange(len(hedged)), 2)

    def mixture(weight: float, at: Any) -> Array:
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log1p(-weight) + hedged[at], np.log(weight) + afresh[at])

    result = np.empty_like(hedged)
    for band in np.unique(doubling):
        for fitted, used in (first, second), (second, first):
            fits = [mixture(w, np.ix_(fitted, doubling == band)).sum() for w in weights]
            at = np.ix_(used, doubling == band)
            result[at] = mixture(min(softmax(fits) @ weights, 1), at)
    return result


def _stretches(tokens: Array, starts: Array, length: int) -> Array:
    return tokens[starts[..., None] + np.arange(length)]


def _draw_pasts(
    model: Subject, tokens: Array, cuts: Array, horizon: int, length: int, count: int, seed: int
) -> Array:
    """Where each cut's other pasts begin, of shape (cut, past).

    They are drawn in proportion to the chance that each gives to the first token after the cut.
    None overlaps the passage or its true past.
    """
    size = max(model.affordable(_POOL, 20 * length), 2 * count)
    pool = np.unique(np.linspace(0, len(tokens) - length, size).astype(int))
    batches = (torch.tensor(ids) for ids in model.batches(_stretches(tokens, pool, length), length))
    first = torch.tensor(tokens[cuts])
    fits = np.hstack([model.next_log_probabilities(ids)[:, first].T.double() for ids in batches])
    overlaps = (pool + length > cuts[:, None] - horizon) & (pool <= cuts[:, None] + horizon)
    chances = softmax(np.where(overlaps, -np.inf, np.nan_to_num(fits)), axis=1)
    random = np.random.default_rng([seed, 1])
    return np.array([random.choice(pool, count, p=row) for row in chances])


def _sample(model: Subject, horizon: int, pasts: int) -> tuple[int, int, int]:
    """The length of a cut's true past and of its other pasts, and the tokens read for each cut."""
    before = min(horizon, (model.max_length or 2 * horizon) - horizon)
    length = min(before, FIRST_HORIZON)  # longer pasts would only be surer of false things
    return before, length, 2 * pasts * length + 5 * horizon


def _usual_cuts(model: Subject, horizon: int, tokens_each: int) -> int:
    wanted = PRICE_CUTS * FIRST_HORIZON // max(horizon, FIRST_HORIZON)
    return model.affordable(wanted, tokens_each, _FEWEST_CUTS)


def price_seconds(model: Subject, tokens: Array, horizon: int, positions: int | None) -> float:
    """A rough time for `price_of`, if it comes to this horizon."""
    longest = min(LONG_READING, model.max_length or LONG_READING, len(tokens) // 4)
    readings = long_readings(model, tokens, longest, positions or PRICE_CUTS)
    each = _sample(model, max(min(horizon, longest // 2), 1), PASTS)[2]
    cuts = min(positions or _usual_cuts(model, horizon, each), len(tokens))
    return model.seconds(cuts * each + 3 * longest * readings)


def price_of(
    model: Subject,
    tokens: Array,
    horizon: int | None = None,
    positions: int | None = None,
    pasts: int | None = None,
    seed: int = 0,
) -> ContextPrice:
    """`context_price` of a checked model and text. Its cautions are the caller's to show."""
    pasts = check_integer("pasts", PASTS if pasts is None else pasts, 1, 1_024)
    asked = PRICE_CUTS if positions is None else check_integer("positions", positions, 2)
    with model.evaluating(check_integer("seed", seed, 0, MAX_SEED)):
        found = find_horizon(model, tokens, horizon, asked, seed)
        horizon = found.tokens
        before, length, each = _sample(model, horizon, pasts)
        if positions is None:
            asked = _usual_cuts(model, horizon, each)
        cuts = before + np.sort(random_starts(tokens, before + horizon + 1, asked, seed))
        others = _draw_pasts(model, tokens, cuts, horizon, length, pasts, seed)

        counts = [2**power for power in range((pasts - 1).bit_length())] + [pasts]
        intact, afresh = np.empty((2, len(cuts), horizon))
        hedged = np.empty((len(counts), len(cuts), horizon))
        for first in progress(range(0, len(cuts), _CUTS_AT_ONCE), "Pricing context"):
            rows = np.s_[first : first + _CUTS_AT_ONCE]
            passages = _stretches(tokens, cuts[rows], horizon + 1)
            true_pasts = _stretches(tokens, cuts[rows] - before, before)
            intact[rows] = log_chances(model, true_pasts, passages)
            afresh[rows] = log_chances(model, true_pasts[:, :0], passages)
            drawn = _stretches(tokens, others[rows], length)
            readings = read_likely_pasts(partial(log_chances, model), drawn, passages)
            hedged[:, rows] = [hedge(readings[:, :count]) for count in counts]
    extra = {count: intact - mixed(hedged[row], afresh) for row, count in enumerate(counts)}
    return tabulated(tokens, cuts, before, extra, -intact.mean(), found)


def context_price(
    model: Subject | nn.Module,
    tokens: Any,
    horizon: int | None = None,
    positions: int | None = None,
    pasts: int | None = None,
    seed: int = 0,
) -> ContextPrice:
    r"""What a model's memory is worth: its loss when only the last k tokens are known.

    .. math:: \text{price}(k) = \exp\big(\text{mean of } \ell_k - \ell\big) - 1, \qquad
              \text{bits} = \sum_k \frac{\text{mean of } \ell_k - \ell}{\ln 2}

    Here :math:`\ell` is a token's loss in the intact text. For :math:`\ell_k` the text is cut k
    tokens earlier, and the model reads on after each of several other pasts. Their predictions are
    averaged by how well each has foretold the tokens since the cut, and mixed with that from no
    past. This is a real predictor that knows only k tokens, so its price is an upper bound: a
    better hedge could lower it. A model with no memory scores 0.

    Parameters
    ----------
    model
        A run's ``model``, or any other from `wrap`.
    tokens
        Token ids of a text that the model was not trained on.
    horizon
        The longest k. By default it doubles from 64, up to 512, while a reading of 1,024 tokens
        predicts clearly better. It is lowered, with a warning, if the text is too short.
    positions
        How many cuts to make. The default is 2,000, or fewer for a long horizon or a slow model.
    pasts
        How many other pasts each cut gets; 16 by default. More lower the bound, so give the same
        number to models that you compare.
    seed
        Seeds the cuts and the pasts.

    Examples
    --------
    >>> from torch import nn
    >>> no_memory = nn.Sequential(nn.Embedding(9, 4), nn.Linear(4, 9))
    >>> found = context_price(no_memory, np.arange(900) % 9, positions=50).summary()
    >>> print(f"{abs(found.bits):.3f} bits, span {found.span:g}")
    0.000 bits, span 1
    """
    subject = as_subject(model)
    found = price_of(subject, subject.check_tokens(tokens), horizon, positions, pasts, seed)
    warn(found.cautions)
    return found
