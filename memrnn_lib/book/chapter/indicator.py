"""What the six chapters on the indicators share."""

import numpy as np
import pandas as pd
import seaborn as sns
import shapely

from ...arrays import Array
from ...errors import InputError, check_integer
from ...geometry import Projection, assess
from ...reports.figures.indicators import WINDOW_LENGTH, against_chance
from ...reports.figures.style import INK, OVERLAP, STATES, WORDS, label
from ...store import COMPUTED
from ..experiments.results import find_study
from ..figures.phrases import (
    FIRST_SENTENCE,
    MOST_WORDS,
    SENTENCES,
    Scene,
    place_sentences,
    words_of,
)
from .display import say, show, tabulate
from .networks import Network, study

_COLOURS = {"scrr": WORDS, "scpr": STATES}
_HEADINGS = {
    "value": "right text",
    "chance": "wrong text",
    "excess": "gap",
    "low": "from",
    "high": "to",
}
_OFFSETS = {"ecior": "ecio", "icior": "icio"}


def window_hulls(points: Array, length: int) -> Array:
    """The hull of every window of `points`, shaped (S, T, 2), one sequence after another."""
    starts = np.arange(points.shape[1] - length + 1)
    # A line is the quickest shape to make. It needs two points, so each returns to its start.
    positions = starts[:, None] + np.arange(length + 1) % length
    return shapely.convex_hull(shapely.linestrings(points[:, positions])).ravel()


def show_curve(net: Network, indicators: pd.DataFrame, window: int, plane: Projection) -> None:
    """The first of these indicators against window length, marked at `window`. Others are thin."""
    first, *others = indicators
    name, value = label(first), indicators[first][window]
    table = indicators.reset_index().melt("window", var_name="indicator")
    palette = {each: _COLOURS.get(each, OVERLAP) for each in indicators}
    axes = sns.lineplot(
        table, x="window", y="value", hue="indicator", style="indicator", size="indicator",
        palette=palette, sizes={first: 2.4} | dict.fromkeys(others, 1.2), estimator=None,
        legend=bool(others),
    )  # fmt: skip
    axes.plot(window, value, "o", color=palette[first], mec=INK, markersize=7, clip_on=False)
    axes.set(xlabel=WINDOW_LENGTH, ylabel="score" if others else name, ylim=(-0.02, 1.02))
    show(
        axes,
        f"{name} over {len(plane.inputs):,} sequences. The dot marks W = {window}.",
        f"{name} against window length. At {window} it is {value:.2f}.",
        plane.source,
        name=f"{name}-by-window",
        table=table,
        of=net,
    )
    say(
        f"At W = {window}, {name} is **{value:.2f}** for {net.about}.",
        source=plane.source,
        value=value,
    )


def sentence_windows(net: Network, sentence: str, length: int) -> tuple[list[str], Array, Array]:
    """Each window of a sentence: its text as it was read, and its words and states on a small map.

    The arrays have the shape (windows, length, 2). A new sentence needs a few seconds of t-SNE.
    """
    words = words_of(sentence, net.corpus)
    if not check_integer("length", length, 1) <= len(words) <= MOST_WORDS:
        raise InputError(f"The sentence needs {length} to {MOST_WORDS} words, not {len(words)}.")
    scene = scenes_of(net, sentence)[0][0]
    read = [net.corpus.vocabulary[token] for token in net.corpus.encode(words)]
    positions = np.arange(len(words) - length + 1)[:, None] + np.arange(length)
    texts = [" ".join(read[place] for place in window) for window in positions]
    return texts, np.array(scene["inputs"])[positions], np.array(scene["hidden"])[positions]


def scenes_of(net: Network, sentence: str, seed: int = 0) -> tuple[list[Scene], str]:
    """This sentence and the explorer's others on one map, and where that map came from."""
    if (sentence, seed) != (FIRST_SENTENCE, 0):
        return place_sentences(net.run, net.corpus, [sentence, *SENTENCES], seed), COMPUTED
    found = study("scenes", net.corpus.origin["source"], net.unit, net.config.seed)
    return found["scenes"].to_dict("records"), found.source


def chance_rows(
    net: Network, sequences: int | str = "all", seed: int = 0, window: int | None = None
) -> tuple[pd.DataFrame, str]:
    """The rows of `assess` for a network's map, offsets included, and where they came from."""
    # The study of the indicators is this very assessment, at these settings.
    stored = find_study("indicators", net.corpus.origin["source"], net.config)
    if stored and (sequences, seed) == ("all", 0):
        table = stored["chance"]
        return table[table.window == window] if window else table, stored.source
    plane = net.plane(sequences, seed)
    found = assess(plane.inputs, plane.hidden, seed, windows=window)
    return pd.concat([found.table, found.offsets]), plane.source


def show_wrong_text(
    net: Network, name: str, window: int, sequences: int | str, seed: int
) -> pd.DataFrame:
    """An indicator beside its chance level. Returns the rows of `assess` by indicator and W."""
    table, source = chance_rows(net, sequences, seed)
    rows = table.set_index(["indicator", "window"]).sort_index()
    row = rows.loc[(name, window)]
    show(
        against_chance({net.config.cell: table}, [name]),
        f"{label(name)} over {len(net.plane(sequences, seed).inputs):,} sequences. The dashed line "
        "is not in the paper: it pairs each text with the states of another.",
        f"{label(name)} against window length. At {window} it is {row.value:.2f} with the right "
        f"states, and {row.chance:.2f} with the wrong ones.",
        source,
        name=f"{name}-against-chance",
        table=table[table.indicator == name],
        of=net,
    )
    names = [name, _OFFSETS[name]] if name in _OFFSETS else [name]
    tabulate(
        rows.xs(window, level="window").loc[names, list(_HEADINGS)].rename(columns=_HEADINGS),
        f"At W = {window}. The gap is right minus wrong. With more such text, it would very likely "
        "lie between “from” and “to”.",
        source,
    )
    say(source=source, value=row.value, chance=row.chance)
    return rows
