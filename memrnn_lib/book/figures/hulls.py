"""Pictures of the plane: labelled points, hulls and windows."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import shapely
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MultipleLocator
from matplotlib.transforms import Bbox

from ...arrays import Array
from ...geometry import Window, central_idea, meaning
from ...reports.figures.indicators import as_map
from ...reports.figures.style import (
    FAINT,
    INK,
    NARROW,
    OVERLAP,
    PAPER,
    STATES,
    WIDTH,
    WORDS,
    drawn_from,
    is_narrow,
    legend_above,
    panels,
    styled,
)

STAR: dict[str, Any] = {"marker": "*", "s": 220, "edgecolor": PAPER, "linewidth": 0.6, "zorder": 5}

_SIDES = ((1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
_GAPS = (4, 12, 22, 34)  # from a dot to its label, in points


def _as_squared_paper(axes: Any) -> None:
    """Axes on which squares can be counted."""
    axes.set_aspect("equal")
    axes.margins(0.08)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set(major_locator=MultipleLocator(2), minor_locator=MultipleLocator(1))
    axes.grid(which="both", color=FAINT)


def draw_hull(axes: Any, points: Array, colour: str, name: str | None = None, **look: Any) -> None:
    """The hull of `points`, tinted unless `look` says otherwise."""
    outline = shapely.get_coordinates(meaning(points)).T
    axes.fill(*outline, label=name, **{"facecolor": colour + "22", "edgecolor": colour} | look)


def write_labels(axes: Any, points: Array, names: Sequence[str], colours: Sequence[str]) -> None:
    """Label each point where the label hides no dot and no other label.

    Call it last, since it needs the finished layout. A label that cannot stand beside its own dot
    alone is moved away, and gets a line to it.
    """
    figure = axes.get_figure()
    figure.draw_without_rendering()
    pixel = figure.dpi / 72
    dots = [
        Bbox([centre - radius, centre + radius])
        for group in axes.collections
        for radius in [pixel * max(np.sqrt(group.get_sizes().max()) / 2, 2.5)]
        for centre in axes.transData.transform(group.get_offsets())
    ]
    taken, middle = list(dots), axes.transData.transform(np.mean(points, axis=0))
    places = [(gap, np.array(side)) for gap in _GAPS for side in _SIDES]
    for point, name, colour in zip(points, names, colours, strict=True):
        text = axes.annotate(name, point, (0, 0), textcoords="offset points", color=colour)
        halo = [withStroke(linewidth=2, foreground=PAPER)]
        text.set(in_layout=False, zorder=6, ha="center", va="center", path_effects=halo)
        centred, own = text.get_window_extent(), axes.transData.transform(point)
        others = [dot for dot in dots if not np.allclose(dot.get_points().mean(axis=0), own)]
        outwards = (own - middle) / (np.linalg.norm(own - middle) or 1)
        choices = []
        for gap, side in places:
            shift = side * (centred.size / 2 + gap * pixel)
            box = centred.translated(*shift)
            is_inside = all(axes.bbox.contains(*corner) for corner in box.get_points())
            is_unclear = gap == _GAPS[0] and box.padded(gap * pixel).count_overlaps(others) > 0
            line = Bbox(np.sort([own, own + side * gap * pixel], axis=0))
            fault = 100 * box.count_overlaps(taken) + 1000 * (not is_inside)
            fault += 20 * is_unclear + 30 * line.count_overlaps(taken[len(dots) :])
            choices.append((fault + gap - side @ outwards, gap, side, shift, box))
        _, gap, side, shift, box = min(choices, key=lambda choice: choice[0])
        text.set_position(shift / pixel)
        taken.append(box.padded(pixel))
        if gap > _GAPS[0]:
            look = {"arrowstyle": "-", "color": colour, "linewidth": 0.6, "shrinkA": 0}
            end = side * gap
            leader = axes.annotate("", point, end, textcoords="offset points", arrowprops=look)
            leader.set_in_layout(False)


def squared_paper(points: Any) -> Any:
    """The axes of one small picture, as tall as these points need."""
    across, up = np.ptp(points, axis=0) + 2
    _, (axes,) = panels(1, 1, min(0.8 + 3.4 * up / across, 3.7), width=NARROW)
    _as_squared_paper(axes)
    axes.update_datalim([np.min(points, axis=0) - 0.5, np.max(points, axis=0) + 0.5])
    return axes


def name_points(axes: Any, words: Mapping[str, Any], others: Mapping[str, Any]) -> Figure:
    """Add words as dots and other points as hollow diamonds, labelled. Call it last."""
    rows = [("word", name, *at) for name, at in words.items()]
    rows += [("abstract point", name, *at) for name, at in others.items()]
    table = pd.DataFrame(rows, columns=["kind", "name", "x", "y"])
    axes.scatter(*np.transpose(list(words.values())), color=WORDS, zorder=3, label="word")
    for point in others.values():
        hollow = {"marker": "D", "s": 28, "color": PAPER, "edgecolor": INK, "zorder": 3}
        axes.scatter(*point, label="abstract point", **hollow)
    legend_above(axes.figure)
    colours = [WORDS] * len(words) + [INK] * len(others)
    write_labels(axes, table[["x", "y"]].to_numpy(float), [*words, *others], colours)
    return drawn_from(axes.figure, table)


@styled
def points(
    words: Mapping[str, Any], others: Mapping[str, Any] | None = None, hull: bool = False
) -> Figure:
    """Words as dots and other points as hollow diamonds, on axes that can be read off."""
    others = others or {}
    axes = squared_paper([*words.values(), *others.values()])
    if hull:
        draw_hull(axes, np.array(list(words.values()), float), WORDS, "hull")
    return name_points(axes, words, others)


def window_points(titled: Mapping[str, Window], words: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each word and each state of these windows."""
    table = pd.DataFrame(
        {"window": title or "shown", "kind": kind, "position": place + 1, "x": x, "y": y}
        for title, window in titled.items()
        for kind, side in (("word", window.inputs), ("state", window.hidden))
        for place, (x, y) in enumerate(side)
    )
    return table.assign(token=table.position.map(dict(enumerate(words, 1)))) if words else table


def _draw_window(axes: Any, window: Window, show: Sequence[str]) -> None:
    """One window's points and hulls, and the parts that `windows` can show."""
    draw_hull(axes, window.inputs, WORDS, "words")
    axes.scatter(*window.inputs.T, s=18, color=WORDS, zorder=3)
    dots = axes.scatter(*window.hidden.T, s=18, marker="s", color=STATES, zorder=3)
    if {"overlap", "icio", "scrr", "scpr"} & set(show):
        draw_hull(axes, window.hidden, STATES, "states", linestyle="--")
    else:
        dots.set_label("states")
    if "overlap" in show and window.overlap.area > 0:
        shared = shapely.get_coordinates(window.overlap).T
        axes.fill(*shared, facecolor=OVERLAP + "99", linewidth=0, label="overlap")
    stripes = {"facecolor": "none", "hatch": "///", "hatch_linewidth": 0.7, "linewidth": 1.6}
    if "scrr" in show:
        draw_hull(axes, window.inputs, WORDS, "denominator", **stripes)
    if "scpr" in show:
        draw_hull(axes, window.hidden, STATES, "denominator", **stripes)
    idea, last = central_idea(window.inputs), window.hidden[-1]
    if {"ecio", "hit"} & set(show):
        ring = {"s": 110, "facecolor": "none", "edgecolor": INK, "zorder": 4}
        axes.scatter(*last, label="last state", **ring)
    if {"ecio", "icio"} & set(show):
        axes.scatter(*idea, color=WORDS, label="words' central idea", **STAR)
    if "ecio" in show:
        axes.plot(*np.transpose([idea, last]), ":", color=INK, label="explicit offset")
    if "icio" in show:
        other = central_idea(window.hidden)
        diamond = {**STAR, "marker": "D", "s": 50, "edgecolor": INK}
        axes.scatter(*other, color=STATES, label="states' central idea", **diamond)
        axes.plot(*np.transpose([idea, other]), color=INK, label="implicit offset")


def _window_panels(titled: Mapping[str, Window], ticks: bool) -> tuple[Figure, Any]:
    """A titled panel for each window: on shared squared paper, or each as a map."""
    count = len(titled)
    if ticks:
        corners = np.vstack([part for w in titled.values() for part in (w.inputs, w.hidden)])
        across, up = np.ptp(corners, axis=0) + 1
        room = 3.2 if is_narrow() else min(WIDTH / count - 0.3, 3.4)
        height = 1.1 + room * min(up / across, 0.9)
    else:
        height = {1: 4.2 if is_narrow() else 5.4, 2: 3.7}.get(count, 2.7)
    width = NARROW if ticks and count == 1 else WIDTH
    figure, grid = panels(1, count, height, width, sharex=ticks, sharey=ticks)
    for axes, title in zip(grid, titled, strict=True):
        axes.set_title(title)
        (_as_squared_paper if ticks else as_map)(axes)
    return figure, grid


@styled
def windows(
    titled: Mapping[str, Window],
    show: Sequence[str] = ("overlap", "ecio", "icio"),
    words: Sequence[str] | None = None,
    ticks: bool = False,
) -> Figure:
    """Figure 2 for each window, on squared paper if `ticks`. `words` name the first one's dots.

    `show` picks among ``overlap, ecio, icio, hit``, and the striped denominators ``scrr, scpr``.
    """
    figure, grid = _window_panels(titled, ticks)
    for axes, window in zip(grid, titled.values(), strict=True):
        _draw_window(axes, window, show)
    legend_above(figure, 4)
    if words is not None:
        places = dict(zip(words, next(iter(titled.values())).inputs, strict=True))
        write_labels(grid[0], np.array(list(places.values())), list(places), [WORDS] * len(places))
    return drawn_from(figure, window_points(titled, words))


@styled
def coverage_fraction(window: Window, indicator: Literal["scrr", "scpr"]) -> Figure:
    """The overlap in one panel, and in the other the hull by which this indicator divides it."""
    side, points = ("words", window.inputs) if indicator == "scrr" else ("states", window.hidden)
    top, bottom = window.overlap.area, meaning(points).area
    titles = [f"Numerator: the overlap, {top:g}", f"Denominator: the {side}' hull, {bottom:g}"]
    figure, (first, second) = _window_panels(dict.fromkeys(titles, window), ticks=True)
    _draw_window(first, window, ["overlap"])
    _draw_window(second, window, [indicator])
    legend_above(figure)
    return drawn_from(figure, window_points({"": window}))
