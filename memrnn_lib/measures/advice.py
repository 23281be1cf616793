"""The context that a run uses and its gradient's reach, in words."""

import math
from dataclasses import dataclass, field

import pandas as pd

from ..corpus import Corpus
from ..errors import check_positive
from ..intervals import Interval
from ..training.run import Run, check_trained_on
from .defaults import CONTEXT_TOLERANCE, GRADIENT_TOLERANCE, STRICT_TOLERANCE
from .profile import context_length, gradient_length, share_kept


def _if_seen(length: Interval) -> int | None:
    return None if math.isinf(length.mean) else int(length.mean)


@dataclass(frozen=True, eq=False)
class Advice:
    """How much context a model uses, and how far its gradient reaches. ``str()`` says it in words.

    Attributes
    ----------
    context_curve
        The table of `context_use`.
    gradient_curve
        The table of `gradient_decay`. `advise` takes it at the inputs.
    context_tolerance
        The rise in perplexity that is accepted.
    gradient_tolerance
        The share of the gradient that may lie beyond its reach.
    noun
        What the model reads: ``"word"`` or ``"character"``.

    Examples
    --------
    >>> rises = pd.DataFrame({"truncated": [0.4, 0.1, 0.02]}, index=[1, 5, 15])
    >>> Advice(rises, pd.DataFrame()).context
    15
    """

    context_curve: pd.DataFrame = field(repr=False)
    gradient_curve: pd.DataFrame = field(repr=False)
    context_tolerance: float = CONTEXT_TOLERANCE
    gradient_tolerance: float = GRADIENT_TOLERANCE
    noun: str = "word"

    @property
    def context(self) -> int | None:
        """Words that the model needs from a zero state; None if it is more than was tried."""
        return _if_seen(context_length(self.context_curve, "truncated", self.context_tolerance))

    @property
    def memory(self) -> Interval:
        """Words after which it no longer matters what the model read before them."""
        return context_length(self.context_curve, "replaced", self.context_tolerance)

    @property
    def reach(self) -> int | None:
        """Lags that hold all but the tolerance of the gradient; None if that was not seen."""
        return _if_seen(gradient_length(self.gradient_curve, self.gradient_tolerance))

    @property
    def bptt(self) -> int | None:
        """Another name for `reach`. It does not predict which BPTT is enough for training."""
        return self.reach

    def about_context(self, noun: str | None = None) -> list[str]:
        """A sentence for each of the two questions that `context_use` answers."""
        noun = noun or self.noun

        def needs(ablation: str) -> str:
            length = context_length(self.context_curve, ablation, self.context_tolerance)
            about = "" if math.isinf(length.mean) else "about "
            words = f"{about}{length} {noun}{'' if str(length) == '1' else 's'} of context"
            within = f"to come within {self.context_tolerance * 100:g}% of its full perplexity"
            if self.context_tolerance <= STRICT_TOLERANCE:
                return f"{words} {within}"
            strict = context_length(self.context_curve, ablation, STRICT_TOLERANCE)
            return f"{words} {within}, and {strict} to come within {STRICT_TOLERANCE:.0%}"

        start = f"Starting from nothing, the model needs {needs('truncated')}."
        if "replaced" not in self.context_curve:  # a table that an earlier release stored
            return [start]
        return [f"After reading unrelated text, the model needs {needs('replaced')}.", start]

    def about_gradient(self, in_pieces: bool = True) -> str:
        """A sentence on the gradient's reach, and on what training in pieces that long keeps."""
        share = f"{(1 - self.gradient_tolerance) * 100:g}% of the gradient's summed size"
        if self.reach is None:
            return f"The last {self.gradient_curve.index[-1] // 2} steps hold less than {share}."
        if self.reach == 1:
            return f"The present step alone holds {share}."
        if not in_pieces:
            return f"The last {self.reach} steps hold {share}."
        return (
            f"The last {self.reach} steps hold {share}. Training in pieces of that length keeps "
            f"{share_kept(self.gradient_curve['norm'], self.reach):.0%}, since a step early in a "
            "piece has few before it."
        )

    def __str__(self) -> str:
        warning = "None of these lengths tells which BPTT is enough; `memrnn sweep` finds that."
        return " ".join([*self.about_context(), self.about_gradient(), warning])


def advise(
    run: Run,
    corpus: Corpus,
    context_tolerance: float = CONTEXT_TOLERANCE,
    gradient_tolerance: float = GRADIENT_TOLERANCE,
    seed: int = 0,
) -> Advice:
    """Measure, on the validation text, the context that a model uses and its gradient's reach.

    >>> text = ptb.sample(500, max_vocabulary=20)
    >>> advise(train(text, TrainingConfig(epochs=1, width=4)), text).context_tolerance
    0.05
    """
    from .context import context_use
    from .gradient import gradient_decay

    check_trained_on(run, corpus)
    tolerances = (
        check_positive("context_tolerance", context_tolerance),
        check_positive("gradient_tolerance", gradient_tolerance, 1),
    )
    context = context_use(run.model, corpus.valid, seed=seed)
    gradient = gradient_decay(run.model, corpus.valid, seed=seed, at="input")
    return Advice(context, gradient, *tolerances, noun=corpus.noun)
