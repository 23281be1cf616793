"""What each chapter parameter may be. A name means the same in every chapter.

Values may come as text, because papermill passes ``false`` and ``[5,15]`` on unparsed.
"""

import ast
import math
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from IPython import get_ipython

from ...corpus import load_corpus, standard_name
from ...errors import InputError, check_choice, check_integer, check_positive, nearest_choice
from ...geometry import INDICATORS, METHODS
from ...limits import MAX_LENGTH, MAX_SEED, MIN_BOOK_TOKENS, MIN_SPLIT_TOKENS, SEQUENCE_LENGTH
from ...training.config import RecallConfig, check_cell
from ..findings.claims import CLAIMS

Reader = Callable[[str, Any], Any]


def _number(value: Any) -> Any:
    """The number that a value spells, whole if it can be; otherwise the value itself."""
    try:
        number = float(value) if isinstance(value, str) else value
    except ValueError:
        return value
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _integer(low: int, high: int | None = None) -> Reader:
    return lambda name, value: check_integer(name, _number(value), low, high)


def _positive(high: float = math.inf) -> Reader:
    return lambda name, value: check_positive(name, _number(value), high)


def _choice(choices: Iterable[str]) -> Reader:
    return lambda name, value: check_choice(name, value, choices)


def _flag(name: str, value: Any) -> bool:
    yes, no = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
    return check_choice(name, str(value), yes + no) in yes


def _text(name: str, value: Any) -> str:
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | float)
        or not str(value).strip()
    ):
        raise InputError(f"{name} must be some text, not {value!r}.")
    return " ".join(str(value).split())


def _sentence(name: str, value: Any) -> str:
    if not 3 <= (count := len(_text(name, value).split())) <= 60:
        raise InputError(f"{name} needs 3 to 60 words, not {count}.")
    return _text(name, value)


def parse_list(value: Any) -> list[Any]:
    """A list, from one value, a list, or text such as ``[5,15]`` or ``lstm, gru``."""
    if isinstance(value, str):
        items = re.split(r",(?![^\[]*\])", re.sub(r"^[\[(](.*)[\])]$", r"\1", value.strip()))
        return [item.strip().strip("'\"") for item in items if item.strip()]
    return list(value) if isinstance(value, list | tuple) else [value]


def _list_of(item: Reader) -> Reader:
    def read(name: str, value: Any) -> list[Any]:
        if not parse_list(value):
            raise InputError(f"{name} must hold at least one value.")
        return list(dict.fromkeys(item(f"Each of {name}", part) for part in parse_list(value)))

    return read


def _corpus(name: str, value: Any) -> str:
    if not isinstance(value, str | Path):
        raise InputError(f"{name} {value!r} is not a file, a folder or a standard corpus.")
    if standard := standard_name(value):
        return standard
    text = load_corpus(value)
    if len(text.valid) < MIN_BOOK_TOKENS:
        raise InputError(
            f"{text.name} is too short for the book: its validation split has {len(text.valid)} "
            f"tokens and needs {MIN_BOOK_TOKENS}. One plain file needs ten times as many."
        )
    return str(value)  # as it was typed: a page shows it, and a whole path may be private


def _sequences(name: str, value: Any) -> int | str:
    return "all" if str(value).lower() == "all" else _integer(4)(f"{name}, unless 'all',", value)


def _readers_own(_: str, value: Any) -> Any:
    """A parameter that a reader has added to a chapter is a Python literal, or else text."""
    try:
        return ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return value


READERS: dict[str, Reader] = {
    "bptts": _list_of(_integer(1, MAX_LENGTH)),
    "cell": lambda _, value: check_cell(value),
    "cells": _list_of(lambda _, value: check_cell(value)),
    "claim": _integer(1, len(CLAIMS)),
    "context_tolerance": _positive(),
    "corpus": _corpus,
    "epochs": _integer(1),
    "gradient_tolerance": _positive(1),
    "indicator": _choice(INDICATORS),
    "limit": _integer(1, SEQUENCE_LENGTH),
    "live_sequences": _integer(4),
    "lr": _positive(),
    "method": _choice(METHODS),
    "model_seed": _integer(0, MAX_SEED),
    "pairs": _integer(1, RecallConfig().keys),
    "perplexity": _positive(),
    "phrase": _text,
    "plateau_share": _positive(1),
    "reset": _flag,
    "seed": _integer(0, MAX_SEED),
    "sentence": _sentence,
    "sequences": _sequences,
    "size": _integer(1, 64),
    "split": _choice(("valid", "test")),
    "steps": _integer(1),
    "tokens": _integer(5 * MIN_SPLIT_TOKENS),
    "tolerance": _positive(),
    "trials": _integer(1),
    "vocabulary": _integer(3),
    "window": _integer(1, SEQUENCE_LENGTH),
    "word": _text,
}


def read_parameters(given: Mapping[str, Any], declared: Iterable[str]) -> dict[str, Any]:
    """The values in their proper types, or an error that names the nearest valid choice."""
    names = sorted(set(declared))
    for name in given:
        if name not in names:
            raise InputError(f"There is no parameter {name!r}. {nearest_choice(name, names)}")
    values = {name: READERS.get(name, _readers_own)(name, value) for name, value in given.items()}
    states = SEQUENCE_LENGTH * values.get("live_sequences", math.inf)
    if 3 * values.get("perplexity", 0) >= states:
        raise InputError(
            f"perplexity must be below a third of the {states} states that are projected. "
            f"Use at most {(states - 1) // 3}, or raise live_sequences."
        )
    return values


def _assigned(cell: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _undeclared_names() -> list[str]:
    """What papermill assigned and the cell of parameters does not. papermill only warns of it."""
    shell = get_ipython()
    for declared, injected in pairwise(shell.user_ns.get("In", []) if shell else []):
        if injected.startswith("# Parameters\n"):
            return [name for name in _assigned(injected) if name not in _assigned(declared)]
    return []


def checked(**parameters: Any) -> SimpleNamespace:
    """The chapter's parameters in their proper types, or an error before any work is done."""
    if name := next((name for name in parameters if name not in READERS), None):
        raise InputError(
            f"checked() knows only the book's parameters, and {name!r} is not one. Use your own "
            f"without it. {nearest_choice(name, READERS)}"
        )
    given = dict.fromkeys(_undeclared_names()) | parameters
    return SimpleNamespace(**read_parameters(given, parameters))
