"""Each measure as a profile takes it: on one model and text, with the user's few options."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..errors import InputError, check_integer, joined
from ..limits import MAX_SEED
from ..models.wrapping import as_subject
from .context import (
    context_use,
    contexts_up_to,
    earlier_words,
    longest_context,
    places_for,
    usual_horizon,
)
from .defaults import GRADIENT_PLACES, chosen_measures
from .gradient import check_gradient_reaches, gradient_decay, usual_lags
from .layers import excerpts, prefer_layers, read_layers, widths
from .price import price_of, price_seconds
from .sampling import FIRST_HORIZON
from .sizing import read_out_seconds

Tables = dict[str, pd.DataFrame]

_TRIAL = 0.4  # seconds; work that goes step by step is far quicker in large batches


class Battery:
    """A method for each of `MEASURES`, which gives its tables and notes its `cautions`.

    Wrong options are refused at once, so that they do not pass for a measure that does not apply.
    """

    def __init__(
        self, model: Any, tokens: Any, max_context: int | None, positions: int | None, seed: int
    ) -> None:
        self.model = as_subject(model)
        self.tokens = self.model.check_tokens(tokens)
        self.seed = check_integer("seed", seed, 0, MAX_SEED)
        self.max_context, self.positions = max_context, positions
        if positions is not None:
            check_integer("positions", positions, 1)
        if max_context is not None:
            earlier_words(self.model, self.tokens, check_integer("max_context", max_context, 1))
        self.cautions = list(self.model.cautions)
        self.directions: int | None = None
        self.horizon = max_context
        self.fewer = positions and max(positions // 4, 2)  # for the price and the gradient
        self.smaller_samples: list[str] = []
        self.model.was_limited = False

    def _took(self, sample: str) -> None:
        if self.model.was_limited:
            self.smaller_samples.append(sample)
        self.model.was_limited = False

    def all_cautions(self) -> list[str]:
        cautions = list(dict.fromkeys(self.cautions))
        if self.smaller_samples:
            hint = "" if self.positions else " `positions` sets the size of the samples."
            samples = joined(self.smaller_samples)
            cautions.append(
                f"The model is slow, so it was tried on less than usual: {samples}.{hint}"
            )
        return cautions

    def _horizon(self) -> int:
        if self.horizon is None:
            self.horizon = usual_horizon(self.model, self.tokens, self.seed, self.fewer)
        return self.horizon

    def price(self) -> Tables:
        found = price_of(self.model, self.tokens, self.max_context, self.fewer, seed=self.seed)
        self.horizon = self.horizon or int(found.summary().horizon)
        self.cautions += found.cautions
        self._took(f"{found.about.cuts[0]:,} cuts for the price")
        return found.to_tables()

    def context(self) -> Tables:
        longest = self.max_context or longest_context(self.model, self.tokens, self._horizon())
        contexts = contexts_up_to(longest)
        table = context_use(self.model, self.tokens, contexts, self.positions, self.seed)
        self._took(f"{table.places.max():,} places for the context")
        return {"context": table.reset_index()}

    def gradient(self) -> Tables:
        lags = usual_lags(self.model, self.tokens, self._horizon())
        table = gradient_decay(self.model, self.tokens, lags, self.fewer, self.seed, at="input")
        check_gradient_reaches(self.model, self.tokens, table, self.fewer, self.seed)
        self._took(f"{table.places.max():,} gradients of {lags} lags")
        return {"gradient": table.reset_index()}

    def capacity(self) -> Tables:
        ids = excerpts(self.model, self.tokens, self.positions)
        tables, read_outs = read_layers(self.model, ids, self.seed)
        self.cautions += [caution for each in read_outs for caution in each.cautions]
        self.directions = min(filter(None, (each.directions for each in read_outs)), default=None)
        self._took(f"{ids.size:,} steps for the capacity")
        return tables

    def _preference_excerpts(self) -> Array:
        """A mean needs fewer steps than a regression, so a slow model is spared most of them."""
        self.model.was_limited = False
        ids = excerpts(self.model, self.tokens, self.positions)
        return ids[:: min(4, len(ids) // 2)] if self.model.was_limited and len(ids) > 1 else ids

    def preference(self) -> Tables:
        ids = self._preference_excerpts()
        tables = prefer_layers(self.model, ids, self.seed)
        self._took(f"{ids.size:,} steps for word preference")
        return tables

    def seconds(self, measure: str) -> float:
        """A rough time for one measure, from timed trials and a guess at the horizon."""
        model, tokens = self.model, self.tokens
        horizon = self.horizon or min(2 * FIRST_HORIZON, len(tokens) // 8)
        if measure == "price":
            return price_seconds(model, tokens, horizon, self.fewer)
        if measure == "context":
            longest = self.max_context or longest_context(model, tokens, horizon)
            cut = earlier_words(model, tokens, longest)
            places = places_for(model, np.arange(1, longest + 1), cut, self.positions)[0]
            places = places.clip(max=len(tokens))
            return model.seconds(3 * cut * places.max() + 4 * places.sum())
        if measure == "gradient":
            length = 2 * usual_lags(model, tokens, horizon) + 3
            passages = self.fewer or model.affordable(GRADIENT_PLACES, length, task="gradient")
            return min(passages, len(tokens)) * model.seconds(length, "gradient", trial=_TRIAL)
        if measure == "preference":
            steps = self._preference_excerpts().size
            return model.is_tied * model.seconds(2 * steps, "states", trial=_TRIAL)
        ids = excerpts(model, tokens, self.positions)
        fitting = sum(read_out_seconds(ids.size, *each) for each in widths(model, tokens))
        each_word_alone = model.seconds(len(np.unique(ids)), "states", length=1)
        reading = model.seconds(2 * ids.size, "states", trial=_TRIAL)
        return reading + each_word_alone + 4 * fitting


def profile_seconds(
    model: Any,
    tokens: Any,
    *,
    measures: Iterable[str] | None = None,
    max_context: int | None = None,
    positions: int | None = None,
    **_without_effect: Any,
) -> float:
    """About how long `profile_of` takes on one core, with these arguments."""
    battery, total = Battery(model, tokens, max_context, positions, 0), 0.0
    for measure in chosen_measures(measures):
        with suppress(InputError):  # it will be left out
            total += battery.seconds(measure)
    return total
