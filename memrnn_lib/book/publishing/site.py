"""Builds a request into its folder: executed notebooks, the site, and the table of outcomes."""

import shlex
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from ...corpus import load_corpus, standard_name, without_word_warning
from ...errors import InputError, MemrnnError
from ...store import Store, default_store, entry_name, sources_dir
from ...store.outputs import Output
from ..chapter.display import UNSUPPORTED, outcomes_in
from ..chapter.parameters import parse_list, read_parameters
from ..experiments.results import unrecorded
from .execution import Parameters, execute, file_names, notice
from .rendering import SITE, render
from .sources import Chapter

_OUTCOMES = "outcomes.csv"


def store_with(results: Path | None, whole_book: bool) -> Store:
    """The store, with the reader's own `results` in place of the shipped ones."""
    if results is None:
        return default_store()
    if not (results / "results").is_dir():
        raise InputError(f"{results} holds no results of 'memrnn reproduce'.")
    store = Store(default_store().cache, results.resolve())
    if whole_book and (jobs := unrecorded("main", store=store)):
        raise InputError(
            f"The book needs the three main runs, and {results} lacks results of "
            f"{', '.join(job.name for job in jobs)}. Make them with: "
            f"memrnn reproduce --only main --out {shlex.quote(str(results))}"
        )
    return store


def combinations(
    chapters: Sequence[Chapter], parameters: Parameters, grid: Parameters
) -> list[dict[str, Any]]:
    """Every set of parameters that a request stands for, each checked."""
    declared = [name for chapter in chapters for name in chapter.defaults]
    if both := set(parameters) & set(grid):
        raise InputError(f"{', '.join(sorted(both))} has both one value and a grid of values.")
    if empty := [name for name, values in grid.items() if not parse_list(values)]:
        raise InputError(f"The grid gives no values for {', '.join(empty)}.")
    choices = [
        read_parameters({**parameters, **dict(zip(grid, values, strict=True))}, declared)
        for values in product(*map(parse_list, grid.values()))
    ]
    for chapter, choice in product(chapters, choices):
        # A value may be impossible only beside one of a chapter's defaults.
        read_parameters({k: choice.get(k, v) for k, v in chapter.defaults.items()}, declared)
    return choices


def _check_conclusions(
    chapters: Sequence[Chapter], notebooks: Sequence[Path], choice: Parameters
) -> None:
    """Each chapter that ran with its own parameters must have drawn all its conclusions."""
    failed = [
        f"  {chapter.name}: {output.metadata[UNSUPPORTED]}"
        for chapter, notebook in zip(chapters, notebooks, strict=True)
        if all(choice.get(name, value) == value for name, value in chapter.defaults.items())
        for cell in nbformat.read(notebook, 4).cells
        for output in cell.get("outputs", [])
        if UNSUPPORTED in output.get("metadata", {})
    ]
    if failed:
        raise MemrnnError(
            "\n".join(["The book's results do not support its conclusions:", *failed])
        )


@without_word_warning()  # the account of the text, which is printed, holds it
def build(
    chapters: Sequence[Chapter],
    out: Path,
    parameters: Parameters,
    grid: Parameters,
    store: Store | None = None,
    repository: str = "",
) -> tuple[list[Path], pd.DataFrame]:
    """One site for each point of the grid. Returns their first pages and all the outcomes.

    With the address of its GitHub `repository`, each chapter gets Binder and Colab buttons.
    """
    store, choices = store or default_store(), combinations(chapters, parameters, grid)
    for source in dict.fromkeys(choice.get("corpus", "ptb") for choice in choices):
        if not standard_name(source):
            print(load_corpus(source).reading, flush=True)
    points = [{name: choice[name] for name in grid} for choice in choices]
    labels = [
        " ".join(f"{name} {Path(str(value)).name}" for name, value in p.items()) for p in points
    ]
    folders = [
        out / entry_name(*pair) if grid else out for pair in zip(labels, points, strict=True)
    ]
    names = [SITE, *(name for chapter in chapters for name in file_names(chapter))]
    Output(out).check(_OUTCOMES)
    for folder in folders:
        Output(folder).check(*names)
    if warning := notice(chapters, choices, store):
        print(warning, flush=True)
    rows = []
    with Output(out).claim(_OUTCOMES) as top:
        for choice, point, folder in zip(choices, points, folders, strict=True):
            notebooks = execute(chapters, choice, Output(folder), store)
            if store.recorded == sources_dir() / "data":
                _check_conclusions(chapters, notebooks, choice)
            render(notebooks, Output(folder), repository)
            found = {
                f"{path.stem}.{name}" if len(chapters) > 1 else name: value
                for path in notebooks
                for name, value, _ in outcomes_in(nbformat.read(path, 4))
            }
            rows.append(point | found)
        top.write(_OUTCOMES, pd.DataFrame(rows))
    return [folder / SITE / "index.html" for folder in folders], pd.DataFrame(rows)
