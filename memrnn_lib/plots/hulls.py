"""Pictures of points, hulls and projections."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MultipleLocator

from ..arrays import Array
from ..geometry import Window, central_idea, meaning
from .style import GREY, OVERLAP, STATES, WORDS, legend_above, panels, styled

_CLOUD_POINTS = 20_000
_STAR: dict[str, Any] = {"marker": "*", "s": 260, "edgecolor": "white", "zorder": 5}


def _plain(axes: Any) -> None:
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.13)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="#dddddd")


def _hull(axes: Any, corners: Array, colour: str, name: str | None, line: str = "-") -> None:
    outline = shapely.get_coordinates(meaning(corners)).T
    axes.fill(*outline, facecolor=colour + "22", edgecolor=colour, linestyle=line, label=name)


def _write(axes: Any, positions: Array, names: Sequence[str], colours: Sequence[str]) -> None:
    """Label points, each on the first side where it covers no earlier label."""
    taken: list[Any] = []
    axes.get_figure().draw_without_rendering()
    sides = [(5, 4, "left"), (5, -11, "left"), (-5, 4, "right"), (-5, -11, "right")]
    sides += [(5, 14, "left"), (5, -21, "left"), (-5, 14, "right"), (-5, -21, "right")]
    for position, name, colour in zip(positions, names, colours, strict=True):
        text = axes.annotate(name, position, (0, 0), textcoords="offset points", color=colour)
        text.set(
            in_layout=False, zorder=6, path_effects=[withStroke(linewidth=2, foreground="white")]
        )
        for dx, dy, alignment in sides:
            text.set(position=(dx, dy), horizontalalignment=alignment)
            box = text.get_window_extent()
            if not box.count_overlaps(taken):
                break
        taken.append(box)


@styled
def points(
    named: Mapping[str, Any], others: Mapping[str, Any] | None = None, hull: bool = False
) -> Figure:
    """Words as dots and other points as hollow diamonds, on axes that can be read off."""
    figure, (axes,) = panels(1, 1, 3.3)
    others = others or {}
    words = np.array(list(named.values()), float)
    if hull:
        _hull(axes, words, WORDS, "hull")
    axes.scatter(*words.T, color=WORDS, zorder=3, label="word")
    for point in others.values():
        axes.scatter(
            *point, marker="D", color="white", edgecolor="black", zorder=3, label="abstract point"
        )
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.15)
    legend_above(figure)
    colours = [WORDS] * len(named) + ["black"] * len(others)
    _write(axes, np.array([*words, *others.values()]), [*named, *others], colours)
    return figure


@styled
def convex_combinations(named: Mapping[str, Any], samples: Mapping[str, Array]) -> Figure:
    """One panel for each set of points that lies inside the words' hull."""
    figure, grid = panels(1, len(samples), 2.9)
    words = np.array(list(named.values()), float)
    for axes, (title, inside) in zip(grid, samples.items(), strict=True):
        _hull(axes, words, WORDS, None)
        axes.scatter(*inside.T, s=4, color=GREY, alpha=0.6, linewidths=0)
        axes.scatter(*words.T, color=WORDS, zorder=3)
        axes.set_title(title)
        _plain(axes)
        axes.margins(0.2)
    for axes in grid:
        _write(axes, words, list(named), [WORDS] * len(words))
    return figure


@styled
def phrase(table: pd.DataFrame) -> Figure:
    """Figure 1, from the table of `phrase_map`."""
    figure, (axes,) = panels(1, 1, 4.8)
    is_word, is_centre = table.role == "word", table.role == "centre"
    words, near = table[is_word], table[~is_word & ~is_centre]
    _hull(axes, words[["x", "y"]].to_numpy(), WORDS, "meaning (hull)")
    axes.scatter(words.x, words.y, color=WORDS, zorder=3, label="word of the phrase")
    axes.scatter(near.x, near.y, s=12, color=GREY, label="similar word")
    axes.scatter(
        table.x[is_centre], table.y[is_centre], color=OVERLAP, label="central idea", **_STAR
    )
    _plain(axes)
    axes.set_aspect("auto")  # the hull fills the page, which leaves room for the labels
    legend_above(figure)
    named = pd.concat([words, near])
    colours = [WORDS] * len(words) + [GREY] * len(near)
    _write(axes, named[["x", "y"]].to_numpy(), list(named.word), colours)
    return figure


def _window(axes: Any, window: Window, show: Sequence[str]) -> None:
    _hull(axes, window.inputs, WORDS, "words")
    axes.scatter(*window.inputs.T, s=18, color=WORDS, zorder=3)
    dots = axes.scatter(*window.hidden.T, s=18, marker="s", color=STATES, zorder=3)
    if {"overlap", "icio"} & set(show):
        _hull(axes, window.hidden, STATES, "states", "--")
    else:
        dots.set_label("states")
    if "overlap" in show and window.overlap.area > 0:
        shared = shapely.get_coordinates(window.overlap).T
        axes.fill(*shared, facecolor=OVERLAP + "77", linewidth=0, label="overlap")
    idea, last = central_idea(window.inputs), window.hidden[-1]
    if {"ecio", "hit"} & set(show):
        ring = {"s": 110, "facecolor": "none", "edgecolor": "black", "zorder": 4}
        axes.scatter(*last, label="last state", **ring)
    if {"ecio", "icio"} & set(show):
        axes.scatter(*idea, color=WORDS, label="central idea of the words", **_STAR)
    if "ecio" in show:
        axes.plot(*np.transpose([idea, last]), ":", color="black", label="explicit offset")
    if "icio" in show:
        other = central_idea(window.hidden)
        diamond = {**_STAR, "marker": "D", "s": 60, "edgecolor": "black"}
        axes.scatter(*other, color=STATES, label="central idea of the states", **diamond)
        axes.plot(*np.transpose([idea, other]), color="black", label="implicit offset")


@styled
def windows(
    titled: Mapping[str, Window],
    show: Sequence[str] = ("overlap", "ecio", "icio"),
    words: Sequence[str] | None = None,
    ticks: bool = False,
) -> Figure:
    """Figure 2 for each window. `show` picks among ``overlap, ecio, icio, hit``."""
    height = {1: 4.4, 2: 3.9}.get(len(titled), 2.8)
    figure, grid = panels(1, len(titled), height, sharex=ticks, sharey=ticks)
    for axes, (title, window) in zip(grid, titled.items(), strict=True):
        _window(axes, window, show)
        axes.set_title(title)
        if ticks:
            axes.set_aspect("equal")
            for axis in (axes.xaxis, axes.yaxis):
                axis.set(major_locator=MultipleLocator(2), minor_locator=MultipleLocator(1))
            axes.grid(which="both", color="#dddddd")
        else:
            _plain(axes)
    legend_above(figure, 4)
    if words is not None:
        first = {word: index for index, word in enumerate(words)}
        inputs = next(iter(titled.values())).inputs
        _write(grid[0], inputs[list(first.values())], list(first), [WORDS] * len(first))
    return figure


@styled
def clouds(titled: Mapping[str, Any]) -> Figure:
    """All the words and states of each projection."""
    figure, grid = panels(1, len(titled), 4.2 if len(titled) == 1 else 3.0)
    for axes, (title, plane) in zip(grid, titled.items(), strict=True):
        states, words = plane.hidden.reshape(-1, 2), np.unique(plane.inputs.reshape(-1, 2), axis=0)
        size = float(np.clip(6_000 / len(states), 0.6, 8))
        for cloud, colour, name in ((states, STATES, "states"), (words, WORDS, "distinct words")):
            shown = cloud[:: len(cloud) // _CLOUD_POINTS + 1]
            axes.scatter(*shown.T, s=size, color=colour, linewidths=0)
            axes.scatter([], [], color=colour, label=name)
        axes.set_title(title)
        _plain(axes)
        axes.margins(0.03)
    legend_above(figure)
    return figure
