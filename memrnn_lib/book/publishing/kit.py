"""The teaching kit: slides, notes, worksheets, an answer key and the students' notebooks.

Its figures and numbers are made here, and its words are in ``book/handouts``.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from ...geometry import Window, meaning, memory_indicators
from ...limits import PAPER_WINDOW
from ...reports.figures.style import GREY, LANDMARK, legend_above, looks, panels, styled, svg
from ...store import Output, write_text
from ...training.config import TrainingConfig
from ..experiments.results import get_study, recorded
from ..figures import diagrams, widgets
from ..findings import ablation_costs, known_memories, price_tables, prices, system_indicators
from ..findings.sweeps import VRNN_AT_5, vrnn_at_rate_5
from .notebooks import export
from .pages import MATHJAX, Page, all_pages, embedded, render, unfold
from .pdf import opened, printed

PAPER = (12, 9)  # squares across and up
SENTENCE = {"the": (1, 1), "old": (2, 3), "dog": (7, 1), "slept": (7, 5), "here": (1, 5)}
OTHER_SENTENCE = {"rain": (0, 0), "fell": (6, 0), "all": (2, 2), "last": (6, 5), "night": (0, 5)}
STATES = [(3, 2), (5, 4), (9, 2), (9, 7), (3, 7)]
SURE = 0.99  # the chance that the reader of the coin's text gives to the sound that it expects

PRICED = {"gru": "GRU", "lstm": "LSTM", VRNN_AT_5: "VRNN"}

KIT = "kit"

# The chapters whose exercises make up the sheets of the three-lesson course.
COURSE = {
    "Meaning as geometry": (1, 2, 3, 4, 5),
    "Reproducing the paper": (6, 7, 8, 9, 10, 11, 12, 13),
    "Testing the score, and a better test": (14, 15, 19, 20),
}


def _worked(words: Any, states: Any) -> dict[str, Any]:
    """One window's hulls, areas and coverage scores, for a problem and its answer."""
    shapes = {
        "words": meaning(words),
        "states": meaning(states),
        "overlap": Window(np.array(words), np.array(states)).overlap,
    }
    return {
        "shapes": {name: shape.exterior.coords for name, shape in shapes.items() if shape.area},
        "areas": {name: round(shape.area) for name, shape in shapes.items()},
        **memory_indicators([words], [states], len(words)).iloc[0],
    }


def problems() -> dict[str, Any]:
    """What the lesson's worksheet asks students to work out by hand."""
    words, (across, up) = list(SENTENCE.values()), PAPER
    return {
        "paper": PAPER,
        "sentence": SENTENCE,
        "other_sentence": OTHER_SENTENCE,
        "states": STATES,
        "right": _worked(words, STATES),
        "wrong": _worked(list(OTHER_SENTENCE.values()), STATES),
        "huge": _worked(words, [(0, 0), (across, 0), (across, up), (0, up), (0, 0)]),
        "copy": _worked(words[2:], words[2:]),
        "delay": _worked(words[2:], words[:3]),
        "sure": SURE,
    }


def results() -> dict[str, Any]:
    """The recorded scores that students guess, and then see."""
    chance = recorded("main", study="indicators", table="chance")
    lstm = chance.set_index(["cell", "indicator", "window"]).loc[("lstm", "scfm", PAPER_WINDOW)]
    return {
        "window": PAPER_WINDOW,
        "lstm": lstm,
        "systems": system_indicators(get_study("systems", "ptb", TrainingConfig())).scfm,
        "one_word": {
            "retrained": prices(known_memories())[1].mean,
            "hedged": price_tables("price").query("unit == 'lstm' and context == 1").price.mean(),
            "replaced": ablation_costs("replaced")[1].mean,
        },
        "memory": price_tables("price_about").groupby("unit").mean().T,
        "priced": PRICED,
    }


@styled
def _curves(table: pd.DataFrame, x: str, ys: list[str], mark: int, **settings: Any) -> Figure:
    """Each unit's curve, bold enough for the back row. A second of `ys` is the wrong text's."""
    figure, (axes,) = panels(1, 1, 2.9, width=6.8)
    for cell, look in looks(table.cell).items():
        rows = table[table.cell == cell]
        axes.plot(rows[x], rows[ys[0]], linewidth=2, markevery=0.1, **look)
        for y in ys[1:]:
            axes.plot(rows[x], rows[y], "--", color=look["color"])
    if ys[1:]:
        axes.plot([], [], "--", color=GREY, label="with the wrong text")
    axes.axvline(mark, **LANDMARK)
    axes.set(**settings)
    legend_above(figure)
    return figure


def pictures() -> dict[str, str]:
    """The lesson's figures and widgets. Only ``chance`` shows the wrong text."""
    chance = [recorded("main", study="indicators", table="chance"), vrnn_at_rate_5("chance")]
    scfm = pd.concat(chance).query("indicator == 'scfm' and seed == 0")
    curves = price_tables("price")
    curves = curves[curves.unit.isin(PRICED) & (curves.context <= 20)]
    price = curves.groupby(["unit", "context"], sort=False).price.mean().reset_index()
    price = price.assign(cell=price.unit, percent=100 * price.price)
    by_window = {"xlabel": "window length W", "ylabel": "SCFM", "ylim": (0, 1)}
    by_context = {"xlabel": "words known", "ylabel": "price, %", "xticks": [1, 5, 10, 15, 20]}
    figures = {
        "reading": diagrams.reading(),
        "tying": diagrams.tying(),
        "bptt": diagrams.bptt(),
        "curves": _curves(scfm, "window", ["value"], PAPER_WINDOW, **by_window),
        "chance": _curves(scfm, "window", ["value", "chance"], PAPER_WINDOW, **by_window),
        "price": _curves(price, "context", ["percent"], 5, **by_context),
    }
    scene = get_study("scenes", "ptb", TrainingConfig())["scenes"].iloc[0].to_dict()
    touchable = {
        "opening": widgets.opening(scene),
        "hull": widgets.hull({"a": (0, 0), "cat": (10, 0), "sat": (6, 1), "down": (1, 4)}),
        "scrr": widgets.indicator("scrr"),
    }
    return {
        name: embedded("image/svg+xml", svg(figure).encode()) for name, figure in figures.items()
    } | {name: Markup(html) for name, html in touchable.items()}


def _course(site: Path) -> dict[str, list[Page]]:
    chapters = {page.file.name[:2]: page for page in all_pages(site)}
    course = {title: [chapters[f"{n:02}"] for n in numbers] for title, numbers in COURSE.items()}
    for page in (page for pages in course.values() for page in pages):
        unfold(page.article)
        for link in page.article.select("a"):
            link.unwrap()
    return course


def handouts(site: Path) -> dict[str, str]:
    """The HTML of the four documents, by file name."""
    facts = {**problems(), **results(), "mathjax": Path(MATHJAX).name}
    course, drawn = _course(site), pictures()
    return {
        "slides.html": render("slides.html", pictures=drawn, notes=False, **facts),
        "notes.html": render("slides.html", pictures=drawn, notes=True, **facts),
        "worksheets.html": render("worksheets.html", course=course, answers=False, **facts),
        "answers.html": render("worksheets.html", course=course, answers=True, **facts),
    }


def write_kit(folder: Path, *, with_pdfs: bool = False) -> Path:
    """The folder ``kit``, from the site in ``html`` beside it."""
    site = folder / "html"
    with Output(folder).claim(KIT) as out, TemporaryDirectory(prefix="memrnn-") as stage:
        kit = Path(stage, KIT)
        shutil.copytree(site / "_static/fonts", kit / "fonts")
        shutil.copy(site / MATHJAX, kit)
        export(kit / "notebooks", in_two_folders=True)
        for name, html in handouts(site).items():
            write_text(kit / name, html)
            if with_pdfs:
                with opened(kit / name) as page:
                    (kit / name).with_suffix(".pdf").write_bytes(printed(page))
        out.replace_folder(KIT, kit)
    return folder / KIT
