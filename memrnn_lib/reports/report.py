"""The memory report: one HTML page that concludes first, and its tables as CSV.

This file works out the numbers. The sentences are in ``templates/report.txt`` and ``report.html``.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..geometry import LOWER_IS_BETTER, Assessment, plateau
from ..limits import PAPER_WINDOW
from ..measures.capacity import Capacity, by_layer
from ..measures.defaults import CONTEXT_TOLERANCE, GRADIENT_TOLERANCE
from ..measures.profile import MemoryProfile, context_length, profile_of
from ..store import Output
from .figures.direct import Curves
from .pages import paragraph, render

PAGE = "report.html"
_MAIN_TABLES = ("price", "context", "gradient", "read_out", "read_out_shuffled")
_TABLES = (
    *("summary", *_MAIN_TABLES, "price_kinds", "price_tokens"),
    *("preference", "preference_shuffled", "indicators"),
)
FILES = (PAGE, *(f"{name}.csv" for name in _TABLES))

# Each is answered by the macro of that name in report.txt.
_QUESTIONS = {
    "needy": "Which predictions need more?",
    "meaning": "What do the bits count?",
    "sure": "How sure is this?",
    "next": "What next?",
    "uses": "How far back does it use its input?",
    "gradient": "How far does its gradient reach?",
    "holds": "How far back does it hold its input?",
    "preference": "Does it favour the words that it has read?",
}


@dataclass(repr=False)
class Report:
    """What `measure` found. It is plain data; ``print(report)`` gives it in words.

    Attributes
    ----------
    title
        What was measured.
    facts
        On what, and with which settings.
    cautions
        What a reader must know before the answers.
    answers
        A paragraph for each question.
    tables
        Those that apply of ``price``, ``context``, ``gradient``, ``read_out`` and
        ``read_out_shuffled``. The profile has these and the others.
    sections
        Any of your own, for the end of the page: by heading, a function that lists their HTML.
    profile
        The `MemoryProfile`, whose ``summary()`` has every number of the answers.
    conclusion
        What the model's memory is worth, and how far back it is drawn from.
    noun
        What lengths are counted in, such as ``"word"``.

    Examples
    --------
    >>> print(Report("a model", "Nothing was measured.", answers={"Why?": "An example."}))
    Why? An example.
    """

    title: str
    facts: str
    cautions: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    sections: dict[str, Callable[[], list[str]]] = field(default_factory=dict)
    profile: MemoryProfile = field(default_factory=lambda: MemoryProfile({}))
    conclusion: str = ""
    noun: str = "token"
    token_names: dict[int, str] = field(default_factory=dict)  # of those that need the far past
    unlearnt: tuple[float, float] | None = None  # its perplexity, and that of counting tokens
    has_verdict: bool = True  # False if the arrays' layout is in doubt
    hulls: Assessment | None = None
    projected_by: str = ""
    why_no_hulls: str = ""

    @classmethod
    def of(cls, profile: MemoryProfile, title: str, about: dict[str, Any], **fields: Any) -> Self:
        """A profile, put into words. `about` holds what the template's ``facts`` mention."""
        tables = {name: profile.tables[name] for name in _MAIN_TABLES if name in profile.tables}
        report = cls(title, "", list(profile.cautions), tables=tables, profile=profile, **fields)
        report.facts, report.conclusion = report.say("facts", about), report.say("conclusion")
        answers = {question: report.say(name) for name, question in _QUESTIONS.items()}
        report.answers = {question: answer for question, answer in answers.items() if answer}
        return report

    def say(self, macro: str, *arguments: Any) -> str:
        """One of the template's paragraphs about this report."""
        return paragraph("report.txt", macro, *arguments, report=self, **_READERS)

    def paragraphs(self) -> list[str]:
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        answers = (" ".join(pair) for pair in self.answers.items())
        opening = [self.conclusion, *cautions] if self.has_verdict else [*cautions, self.conclusion]
        return list(filter(None, [*opening, *answers]))

    def __repr__(self) -> str:
        return "\n\n".join(self.paragraphs())

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write ``report.html`` and CSV files of the numbers, and return the page's path.

        An earlier report is replaced, unless it was edited. Any other file in the way is set aside.
        """
        tables = self.profile.tables | self.tables
        if self.profile.tables and self.has_verdict:
            tables["summary"] = self.profile.summary().dropna().to_frame().T
        if self.token_names:
            needy = tables["price_tokens"]
            tables["price_tokens"] = needy.assign(text=needy.token.map(self.token_names))
        files = {f"{name}.csv": tables[name] for name in _TABLES if name in tables}
        page = render(PAGE, report=self, questions=_QUESTIONS, files=list(files), **_READERS)
        return Output(Path(folder)).write_all(dict.fromkeys(FILES) | files | {PAGE: page}) / PAGE


def _by_order_and_layer(profile: MemoryProfile, name: str) -> dict[str, Curves]:
    """A measure's table for each layer, on the text as it is and shuffled."""
    orders = {"As given": name, "Shuffled": f"{name}_shuffled"}
    tables = {order: profile.tables[of] for order, of in orders.items() if of in profile.tables}
    return {
        order: by_layer(table) if "layer" in table else {"the state": table.set_index("lag")}
        for order, table in tables.items()
    }


def _hull_scores(hulls: Assessment) -> pd.DataFrame:
    """The indicators at the paper's window, and whether each ``beats_chance``."""
    window = min(PAPER_WINDOW, hulls.table.window.max())
    rows = hulls.table[hulls.table.window == window].set_index("indicator")
    beats = np.where(rows.index.isin(LOWER_IS_BETTER), rows.high < 0, rows.low > 0)
    return rows.assign(beats_chance=beats)


# What the templates may call.
_READERS = {
    "by_order_and_layer": _by_order_and_layer,
    "capacity_of": Capacity.of,
    "context_length": context_length,
    "hull_scores": _hull_scores,
    "plateau": plateau,
}


def measure(
    model: Any,
    tokens: Any,
    *,
    measures: Sequence[str] | None = None,
    max_context: int | None = None,
    positions: int | None = None,
    seed: int = 0,
    context_tolerance: float = CONTEXT_TOLERANCE,
    gradient_tolerance: float = GRADIENT_TOLERANCE,
) -> Report:
    """Say what a model's memory is worth, by `context_price`, with the other measures as evidence.

    The paper's hull indicators are left out. They need states that lie among the word vectors,
    which tying alone does not ensure.

    Parameters
    ----------
    model
        What `wrap` returns, a run's ``model``, or a module that `wrap` takes with its defaults.
    tokens
        Token ids of a text that the model was not trained on, in one row.
    measures
        Any of ``"price"``, ``"context"``, ``"gradient"``, ``"capacity"`` and ``"preference"``. By
        default, all that apply.
    max_context
        The longest context to try. `context_price` and `context_use` give the defaults.
    positions
        At how many places to probe the context; the price and the gradient get a quarter as many.
        More give narrower intervals.
    seed
        Seeds all sampling.
    context_tolerance, gradient_tolerance
        As in `MemoryProfile`.

    Examples
    --------
    >>> from torch import nn
    >>> no_memory = nn.Sequential(nn.Embedding(9, 4), nn.Linear(4, 9))
    >>> report = measure(no_memory, np.arange(900) % 9, measures=["price"], positions=100)
    >>> report.conclusion.partition(",")[0]
    'We found no memory that helps this model on this text'
    >>> float(report.profile.summary().span)
    1.0
    """
    from ..models.wrapping import as_subject

    subject = as_subject(model)
    tokens = subject.check_tokens(tokens)
    profile = profile_of(
        subject,
        tokens,
        measures=measures,
        max_context=max_context,
        positions=positions,
        seed=seed,
        context_tolerance=context_tolerance,
        gradient_tolerance=gradient_tolerance,
    )
    return Report.of(profile, type(subject.module).__name__, {"tokens": len(tokens), "seed": seed})
