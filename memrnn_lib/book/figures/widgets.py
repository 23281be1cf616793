"""The book's things to touch, as HTML that needs nothing else. Their scripts are in `assets`.

Each function gives its script the data and the first state of the controls, and adds a still,
which stands in where scripts do not run: the first picture, and its values.
"""

import base64
import json
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
import shapely
from IPython.display import display

from ...arrays import Array, as_array
from ...errors import InputError, check_choice, check_integer
from ...geometry import INDICATORS, Window, central_idea, meaning, memory_indicators
from ...reports.figures.style import OVERLAP, STATES, WORDS, label
from .phrases import Scene

TOY_WORDS = ((0, 0), (6, 0), (6, 4), (0, 4), (1, 1))
TOY_STATES = ((10, 2), (10, 8), (4, 8), (4, 2), (5, 3))

_SCRIPTS = {"opening": "explorer"}
_MOST_POINTS, _WIDEST_PAPER = 8, 40
_WINDOW, _FIRST_K = 7, 15
_SIZE, _MARGIN = np.array([400, 280]), 40  # of a still, in pixels

_WHY_STILL = "To move it, allow JavaScript or, in a notebook, run the cell."
_HOW_TO_MOVE = "Drag a point, or reach it with Tab and press the arrow keys."


class Widget(str):
    """A widget's HTML. As the last line of a cell, it shows itself."""

    def _ipython_display_(self) -> None:
        display({"text/html": str(self), "text/plain": "An interactive figure"}, raw=True)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _widget(kind: str, scene: Scene, still: str, caption: str, invitation: str) -> Widget:
    """`invitation` asks the reader to act, so it is left out of print."""
    names = ("geometry", "frame", "picture", _SCRIPTS.get(kind, kind))
    script = "\n".join(_asset(f"{name}.js") for name in names)
    data = escape(json.dumps(scene, separators=(",", ":"), default=np.ndarray.tolist))
    return Widget(
        '<figure class="memrnn-widget tex2jax_ignore mathjax_ignore">'
        f"<style>{_asset('page.css')}</style>"
        f'<memrnn-{kind} data-scene="{data}" data-lm-suppress-shortcuts>{still}'
        f"<p><i>This is a still. {_WHY_STILL}</i></p></memrnn-{kind}>"
        f"<script>(() => {{\nconst STYLE = `{_asset('widget.css')}`;\n{script}}})();</script>"
        f'<figcaption>{escape(caption)} <span class="memrnn-invitation"><b>Try it.</b> '
        f"{escape(invitation)}</span></figcaption></figure>"
    )


def _picture(words: Array, names: Sequence[str], states: Array | None = None) -> str:
    """An image of the words' hull, and of the states' hull and the overlap if there are states.

    It is an ``img``, because a notebook that is not yet trusted loses any inline SVG.
    """
    every = words if states is None else np.vstack([words, states])
    middle = (every.min(axis=0) + every.max(axis=0)) / 2
    scale = ((_SIZE - 2 * _MARGIN) / np.maximum(np.ptp(every, axis=0), 1e-9)).min()

    def placed(points: Array) -> Array:
        return (_SIZE / 2 + (points - middle) * (scale, -scale)).round(1)

    def region(shape: shapely.Geometry, fill: str, edge: str) -> str:
        corners = " ".join(f"{x},{y}" for x, y in placed(shapely.get_coordinates(shape)))
        return f'<polygon points="{corners}" fill="{fill}" stroke="{edge}"/>'

    parts = [region(meaning(words), f"{WORDS}22", WORDS)]
    description = "The words, as named dots, and their hull."
    if states is not None:
        description += " The states, as squares, and their hull. Any overlap is shaded."
        parts.append(region(meaning(states), f"{STATES}22", STATES))
        parts.append(region(meaning(words) & meaning(states), f"{OVERLAP}99", "none"))
        parts += [f'<path d="M{x} {y}m-4-4h8v8h-8z" fill="{STATES}"/>' for x, y in placed(states)]
    for name, (x, y) in zip(names, placed(words), strict=True):
        parts.append(f'<circle cx="{x}" cy="{y}" r="4"/>')
        parts.append(f'<text x="{x}" y="{y}" dy="-8">{escape(name)}</text>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SIZE[0]}" height="{_SIZE[1]}" '
        f'fill="{WORDS}" font-family="sans-serif" font-size="13" text-anchor="middle">'
        f'<rect width="100%" height="100%" rx="6" fill="white"/>{"".join(parts)}</svg>'
    )
    source = base64.b64encode(svg.encode()).decode()
    return f'<img src="data:image/svg+xml;base64,{source}" alt="{description}">'


def _paragraphs(*texts: str) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _movable(name: str, points: Any) -> Array:
    array = as_array(name, points, ("points", "dimensions")).astype(float)
    if array.shape[1] != 2 or not 3 <= len(array) <= _MOST_POINTS:
        raise InputError(
            f"{name} must be 3 to {_MOST_POINTS} points in the plane, not of shape {array.shape}."
        )
    return array


def _paper(points: Array, margin: tuple[int, int]) -> Array:
    """The corners of squared paper with room round these points."""
    low, high = np.floor(points.min(axis=0)) - margin, np.ceil(points.max(axis=0)) + margin
    if (high - low).max() > _WIDEST_PAPER:
        raise InputError(f"These points need over {_WIDEST_PAPER} squares. Scale them down.")
    return np.array([low, high])


def hull(named: Mapping[str, Any]) -> Widget:
    """Words to move, with their hull, its area, its centroid and their mean.

    >>> "Area of the hull: 6." in hull({"a": (0, 0), "b": (4, 0), "c": (0, 3)})
    True
    """
    words = _movable("The words", list(named.values()))
    x, y = central_idea(words)
    values = f"Area of the hull: {meaning(words).area:g}. Central idea: ({x:.2f}, {y:.2f})."
    return _widget(
        "hull",
        {
            "names": [*named],
            "paper": _paper(words, (1, 2)),
            "state": {"points": words, "triangles": False},
        },
        _picture(words, [*named]) + _paragraphs(values),
        "Words on squared paper, their hull, and its balance point, the central idea.",
        _HOW_TO_MOVE,
    )


def indicator(
    name: str | None = None,
    words: Any = TOY_WORDS,
    states: Any = TOY_STATES,
    window: int | None = None,
) -> Widget:
    """Words and states to move, with an indicator's arithmetic; with no name, the reader picks.

    >>> "SCRR at a window length of 5: 0.167." in indicator("scrr")
    True
    """
    names = INDICATORS if name is None else (check_choice("indicator", name, INDICATORS),)
    words, states = _movable("The words", words), _movable("The states", states)
    count = len(words)
    # An offset ratio needs two windows to mean anything, and a share of hits needs several.
    usual = {"ecior": count - 1, "icior": count - 1, "cihr": 3, None: count - 1}.get(name, count)
    window = check_integer("window", usual if window is None else window, 1, count)
    values = memory_indicators([words], [states], window).iloc[0]
    points = np.vstack([words, states])
    state = {"indicator": names[0], "points": points, "length": window, "start": 0}
    return _widget(
        "indicator",
        {
            "indicators": names,
            "paper": _paper(points, (2, 1)),
            "state": state | {"together": False},
        },
        _picture(words, [str(place + 1) for place in range(count)], states)
        + _paragraphs(
            *(f"{label(one)} at a window length of {window}: {values[one]:.3f}." for one in names)
        ),
        f"{label(name) if name else 'Each indicator'} worked out for {count} words and their "
        "states. The picture shows the window whose row is outlined.",
        _HOW_TO_MOVE,
    )


def _window_still(scene: Scene, start: int, length: int) -> tuple[str, Window]:
    inside = slice(start - 1, start - 1 + length)
    window = Window(np.array(scene["inputs"][inside]), np.array(scene["hidden"][inside]))
    text = _paragraphs(f"The window: “{' '.join(scene['words'][inside])}”.")
    return text + _picture(window.inputs, scene["words"][inside], window.hidden), window


def opening(scene: Scene) -> Widget:
    """One of the sentences of `place_sentences`, with a window to slide and no numbers.

    >>> scene = {"words": [*"abcde"], "inputs": TOY_WORDS, "hidden": TOY_STATES}
    >>> "The window: “a b c d e”." in opening(scene)
    True
    """
    length = min(_WINDOW, len(scene["words"]))
    return _widget(
        "opening",
        {"scene": scene, "state": {"start": 1, "length": length}},
        _window_still(scene, 1, length)[0],
        "A trained network reads a sentence. Each word is a dot on this map, and each square "
        "is the network's state, the summary that it carries on, just after a word. A rubber band "
        "goes round each set. The paper's idea: the more the two shapes overlap, the more the "
        "network remembers.",
        "Slide the window, or touch a word of the sentence.",
    )


def explorer(scenes: Mapping[str, Sequence[Scene]], wrong_text: bool = True) -> Widget:
    """Any window of any sentence, for each unit, with all its measurements.

    With `wrong_text`, the reader can put another sentence's states in place of its own.

    >>> scene = {"words": [*"abcde"], "inputs": TOY_WORDS, "hidden": TOY_STATES}
    >>> "GRU: recall 0.17, precision 0.11" in explorer({"gru": [scene]})
    True
    """
    named = {label(cell): sentences for cell, sentences in scenes.items()}
    unit, (first, *_) = next(iter(named.items()))
    length = min(_WINDOW, len(first["words"]))
    still, window = _window_still(first, 1, length)
    values = window.values()
    state = {"unit": unit, "sentence": 0, "wrong": False, "measure": "recall"}
    return _widget(
        "explorer",
        {
            "scenes": named,
            "offersWrong": wrong_text,
            "state": state | {"start": 1, "length": length},
        },
        still
        + _paragraphs(
            f"{unit}: recall {values['recall']:.2f}, precision {values['precision']:.2f}, explicit "
            f"offset {values['ecio']:.2f}, implicit offset {values['icio']:.2f}, "
            f"{'a hit' if values['hit'] else 'a miss'}."
        ),
        "One window of a sentence. A state bears the number of the word just read, and arrows "
        "join the states in order.",
        "Slide the window, and choose a value to see it drawn.",
    )


def _colour(cell: str) -> str:
    """A class of widget.css."""
    unit = cell.split()[0].lower()  # the VRNN at rate 5 is a VRNN
    return unit if unit in ("lstm", "gru", "vrnn") else "words"


def memory(
    words: Sequence[str],
    readings: Mapping[str, tuple[Array, Array]],
    target: int | None = None,
) -> Widget:
    """Which earlier words each unit's prediction of a chosen word leans on.

    `readings` holds, for each unit, the shares and the probabilities that `connectivity` gives.
    `target` is the index of the word chosen at first; the default is the last but one.

    >>> "No memory: a 100%." in memory([*"abc"], {"gru": (np.eye(3, k=-1), np.ones(3))})
    True
    """
    units: list[dict[str, Any]] = [
        {
            "name": label(cell),
            "colour": _colour(cell),
            "shares": shares.round(4),
            "probabilities": probabilities.round(6),
        }
        for cell, (shares, probabilities) in readings.items()
    ]
    units.append({"name": "No memory", "colour": "grey", "shares": np.eye(len(words), k=-1)})
    last = len(words) - 1
    target = check_integer("target", max(last - 1, 1) if target is None else target, 1, last)

    def heaviest(shares: Array) -> str:
        places = [place for place in np.argsort(-shares)[:5] if shares[place] >= 0.005]
        return ", ".join(f"{words[place]} {shares[place]:.0%}" for place in places)

    return _widget(
        "memory",
        {"words": words, "units": units, "state": {"target": target}},
        _paragraphs(
            f"Predicting “{words[target]}” after “{' '.join(words[:target])}”. The largest shares:",
            *(f"{unit['name']}: {heaviest(unit['shares'][target])}." for unit in units),
        ),
        "What the prediction of the outlined word leans on. Under each earlier word is its "
        "share of the prediction's sensitivity, and a larger share has a stronger colour. "
        "At the right is the probability that the network gave to the outlined word.",
        "Touch another word, or move the slider.",
    )


def losses(words: Sequence[str], bits: Array, cell: str) -> Widget:
    """What each word of a passage loses as k moves. `bits` has a row for each k from 1.

    >>> "loses 2.0 bits. The largest losses: c 2.0." in losses([*"abc"], [[0, 0, 2]], "gru")
    True
    """
    bits = as_array("bits", bits, ("k", "words")).astype(float).round(3)
    if bits.shape[1] != len(words):
        raise InputError(f"bits has {bits.shape[1]} columns, and there are {len(words)} words.")
    k = min(_FIRST_K, len(bits))
    lost = bits[k - 1]
    largest = [f"{words[at]} {lost[at]:.1f}" for at in np.argsort(-lost)[:5] if lost[at] > 0]
    scene = {"words": words, "bits": bits, "name": label(cell), "colour": _colour(cell)}
    return _widget(
        "losses",
        scene | {"state": {"k": k}},
        _paragraphs(
            f"“{' '.join(words)}”",
            f"{label(cell)}: at k = {k} the passage loses {lost.sum():.1f} bits. The largest "
            f"losses: {', '.join(largest) or 'none'}.",
        ),
        "The bits that each word loses if the network knows only the k words before it. A greater "
        "loss has a stronger colour, and changes of under half a bit are left out. With no "
        "memory, no word would lose anything.",
        "Move the slider to 1, and then slowly to the right. Which words stay lit?",
    )


def preference() -> Widget:
    """Two earlier words and two states to move, with the vote that the pair casts.

    >>> "Dot product: 6. Vote: +1." in preference()
    True
    """
    names, points = ["cat", "dog"], np.array([(4, 1), (1, 1), (8, 5), (6, 4)], float)
    product = (points[0] - points[1]) @ (points[2] - points[3])
    return _widget(
        "preference",
        {
            "names": names,
            "paper": _paper(points, (2, 2)),
            "state": {"points": points, "together": False},
        },
        _picture(points[:2], names, points[2:])
        + _paragraphs(f"Dot product: {product:g}. Vote: {np.sign(product):+g}."),
        "Two places in a text, “cat sat” and “dog sat”: their earlier words, and their states "
        "after “sat”. The pair votes +1 if the two arrows point more with than against each other, "
        "which is so on one side of the dotted line.",
        "Drag a state across the dotted line. Then tick the box and drag a word: the distance "
        "changes, and the vote does not.",
    )


def ring_network() -> dict[str, Array]:
    """A tied vanilla RNN of width 2, set by hand to predict each of six words from the last.

    The words lie round a ring. The input weights turn a word a sixth of the way round it, so that
    the state points at the next word.

    >>> ring_network()["vectors"].shape
    (6, 2)
    """
    vectors = np.array([(2.2, 0.5), (1.6, 1.6), (0.3, 1.5), (-0.4, 0.3), (0.2, -0.8), (1.5, -0.7)])
    cos, sin = np.cos(np.pi / 3), np.sin(np.pi / 3)
    turn = 1.5 * np.array([[cos, -sin], [sin, cos]])
    return {
        "vectors": vectors,
        "inputWeights": turn,
        "stateWeights": 0.3 * np.eye(2),
        "bias": -turn @ vectors.mean(axis=0),
    }


def shift() -> Widget:
    """All the words of `ring_network` to move by one constant. The browser runs it again.

    >>> "Moved 1.8 across: SCFM 0.00." in shift()
    True
    """
    words, network = ["the", "old", "grey", "cat", "sleeps", "here"], ring_network()
    vectors, paper = network["vectors"], np.array([(-3, -2), (4, 3)])
    limits = (paper - [vectors.min(axis=0), vectors.max(axis=0)]).T.round(1)
    states = np.zeros((len(words) + 1, 2))
    for step, vector in enumerate(vectors):
        drive = network["inputWeights"] @ vector + network["stateWeights"] @ states[step]
        states[step + 1] = np.tanh(drive + network["bias"])
    farthest = limits[0, 1]
    scfm = [
        memory_indicators([vectors + np.array([across, 0])], [states[1:]]).scfm[len(words)]
        for across in (0, farthest)
    ]
    state = {"across": 0, "up": 0, "matched": True}
    return _widget(
        "shift",
        {"words": words, "network": network, "paper": paper, "limits": limits, "state": state},
        _picture(vectors, words, states[1:])
        + _paragraphs(
            f"As drawn: SCFM {scfm[0]:.2f}. Moved {farthest} across: SCFM {scfm[1]:.2f}."
        ),
        "A vanilla RNN with two dimensions, its weights set by hand, reads “the old grey cat "
        "sleeps here”. Nothing is projected: these are its word vectors and its states. "
        "A word's probability is the one that the network gave it before reading it.",
        "Drag any word: all of them follow, and the network is run again. Dotted lines and ticks "
        "mark where things began. Which bars change? Then untick the box, and move them again.",
    )
