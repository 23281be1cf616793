"""The paper's indicators beside their chance level, and the points that they were taken on."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ...geometry import LOWER_IS_BETTER
from .style import (
    FAINT,
    GREY,
    STATES,
    WORDS,
    bands,
    colours,
    drawn_from,
    is_narrow,
    label,
    legend_above,
    markers,
    panels,
    styled,
)

WINDOW_LENGTH = "window length W"
_CLOUD_POINTS = 20_000


def _title(indicator: str) -> str:
    is_distance = indicator in (*LOWER_IS_BETTER, "ecio", "icio", "distance")
    gap = "\n" if is_narrow() else " "
    return label(indicator) + (f"{gap}(lower is better)" if is_distance else "")


@styled
def against_chance(
    tables: Mapping[str, pd.DataFrame], indicators: Sequence[str], excess: bool = False
) -> Figure:
    """Each value beside its chance level; or, with `excess`, their difference and its interval."""
    rows = -(-len(indicators) // 3)
    figure, grid = panels(rows, min(len(indicators), 3), 1.2 + 1.95 * rows, sharex=True)
    table = pd.concat(tables, names=["name"]).reset_index("name").reset_index(drop=True)
    table, palette = table[table.indicator.isin(indicators)], colours(tables)
    for axes, indicator in zip(grid, indicators, strict=False):
        part = table[table.indicator == indicator]
        lines = partial(
            sns.lineplot, part, x="window", hue="name", palette=palette, estimator=None, ax=axes
        )
        lines(
            y="excess" if excess else "value", style="name", markers=markers(tables), dashes=False,
            markevery=max(part.window.nunique() // 7, 1), markeredgewidth=0, legend=axes is grid[0],
        )  # fmt: skip
        if excess:
            bands(axes, part, "window", "name", palette)
            axes.axhline(0, color="black", linewidth=0.7)
        else:
            lines(y="chance", linestyle="--", linewidth=1, legend=False)
            axes.plot([], [], "--", color=GREY, linewidth=1, label="paired with the wrong text")
            axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
        axes.set(title=_title(indicator), xlabel=None, ylabel=None)
    figure.supxlabel(WINDOW_LENGTH, fontsize="medium")
    figure.supylabel("score minus chance" if excess else "score", fontsize="medium")
    legend_above(figure)
    return drawn_from(figure, table)


def as_map(axes: Any) -> None:
    """Axes without numbers, for a projection."""
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.13)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=FAINT)


@styled
def clouds(titled: Mapping[str, Any]) -> Figure:
    """All the words and states of each projection."""
    figure, grid = panels(1, len(titled), {1: 4.2, 2: 3.8}.get(len(titled), 3.0))
    drawn = []
    for axes, (title, plane) in zip(grid, titled.items(), strict=True):
        real = np.isfinite(plane.inputs[..., 0])
        states, words = plane.hidden[real], np.unique(plane.inputs[real], axis=0)
        size = float(np.clip(6_000 / len(states), 0.6, 8))
        for cloud, colour, name in ((states, STATES, "states"), (words, WORDS, "distinct words")):
            shown = cloud[:: len(cloud) // _CLOUD_POINTS + 1]
            axes.scatter(*shown.T, s=size, color=colour, linewidths=0)
            axes.scatter([], [], color=colour, label=name)
            drawn.append(pd.DataFrame(shown, columns=["x", "y"]).assign(points=name, panel=title))
        axes.set_title(title)
        as_map(axes)
        axes.margins(0.03)
    legend_above(figure)
    return drawn_from(figure, pd.concat(drawn, ignore_index=True))
