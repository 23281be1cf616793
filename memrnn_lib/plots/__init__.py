"""The book's figures. Each function returns a matplotlib figure and touches no global state."""

from .curves import against_chance, by_indicator, direct_measures, learning_curves, lines, sweep
from .hulls import clouds, convex_combinations, phrase, points, windows
from .style import label, png
from .summaries import radar, spread

__all__ = [
    "against_chance",
    "by_indicator",
    "clouds",
    "convex_combinations",
    "direct_measures",
    "label",
    "learning_curves",
    "lines",
    "phrase",
    "png",
    "points",
    "radar",
    "spread",
    "sweep",
    "windows",
]
