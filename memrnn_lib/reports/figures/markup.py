"""HTML for figures and tables, shared by the chapters and the report. All text is escaped."""

import base64
import re
from collections.abc import Mapping
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from ...errors import check_choice
from ...store.formats import csv_text
from .style import NARROW, label, narrow, svg, table_of

TONES = ("good", "mixed", "bad", "open")

_NUMBER = re.compile(r"–?|[-+−<>≤≥✓]? ?[\d.,]+%?")
_ENDS = re.compile(r"\([^\s()]+ to [^\s()]+\)")  # of an interval, which a line should not break
_PIXELS = 96  # to the inch
_PHONE = "(max-width: 600px)"


def _caption(text: str, source: str | None) -> str:
    origin = (
        f' <span class="memrnn-source">{escape(source[0].upper() + source[1:])}.</span>'
        if source
        else ""
    )
    return escape(text) + origin


def _embedded(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def _size(figure: Figure) -> str:
    width, height = (round(_PIXELS * inches) for inches in figure.get_size_inches())
    return f'width="{width}" height="{height}"'


def figure_html(figure: Figure, caption: str, alt: str, source: str, name: str = "") -> str:
    """A figure that needs no other file: its picture at both widths, and the table that it shows.

    The table is saved as `name`.csv, or else under the first words of the caption.
    """
    small, table = narrow(figure), table_of(figure)
    for_phone = for_saving = ""
    if small is not None:
        picture = _embedded("image/svg+xml", svg(small))
        for_phone = f'<source media="{_PHONE}" srcset="{picture}" {_size(small)}>'
    if table is not None:
        name = "-".join(re.findall(r"[a-z0-9]+", (name or caption).lower())[:8]) or "figure"
        data = _embedded("text/csv", csv_text(table))
        for_saving = f' <a class="memrnn-save" download="{name}.csv" href="{data}">CSV</a>'
    size = " small" if figure.get_figwidth() <= NARROW else ""
    return (
        f'<figure class="memrnn-figure{size} tex2jax_ignore mathjax_ignore">'
        f'<picture>{for_phone}<img src="{_embedded("image/svg+xml", svg(figure))}" '
        f'alt="{escape(alt)}" {_size(figure)} style="max-width:100%;height:auto;background:white">'
        f"</picture><figcaption>{_caption(caption, source)}{for_saving}</figcaption></figure>"
    )


def _holds_numbers(cells: list[str]) -> bool:
    """Most cells are numbers, and any other is a single word, such as "diverged"."""
    others = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
    return 2 * len(others) < len(cells) and all(cell.isalpha() for cell in others)


def table_html(
    table: pd.DataFrame,
    caption: str,
    source: str | None = None,
    digits: int = 3,
    *,
    tones: Mapping[str, str] | None = None,
    folded: str | None = None,
) -> str:
    """An unnamed index of row numbers is left out, and a missing value is a dash.

    `tones` colours the cells that start with each of its keys as one of `TONES`. With `folded`,
    the table is hidden under that line until the reader opens it.
    """
    starts = {start: check_choice("A tone", tone, TONES) for start, tone in (tones or {}).items()}

    def text(value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return "–"
        return f"{value:z,.{digits}f}" if isinstance(value, float) else str(value)

    def marked(cell: str) -> str:
        start = max(filter(cell.startswith, starts), key=len, default=None)
        if start is None:
            return _ENDS.sub(r'<span class="ends">\g<0></span>', escape(cell))
        rest = escape(cell.removeprefix(start))
        return f'<span class="tone {starts[start]}">{escape(start)}</span>{rest}'

    texts = [[text(value) for value in row] for row in table.itertuples(index=False, name=None)]
    styles = [
        ' class="number"' if _holds_numbers([row[column] for row in texts]) else ""
        for column in range(table.shape[1])
    ]
    numbered = pd.api.types.is_integer_dtype(table.index) and table.index.name is None
    names = [] if numbered else [name or "" for name in table.index.names]
    columns = zip([*names, *table.columns], [""] * len(names) + styles, strict=True)
    head = "".join(f'<th scope="col"{style}>{escape(label(name))}</th>' for name, style in columns)
    rows = []
    for key, row in zip(table.index, texts, strict=True):
        keys = (key if isinstance(key, tuple) else (key,))[: len(names)]
        heads = "".join(f'<th scope="row">{escape(label(part))}</th>' for part in keys)
        cells = (f"<td{style}>{marked(cell)}</td>" for cell, style in zip(row, styles, strict=True))
        rows.append(f"<tr>{heads}{''.join(cells)}</tr>")
    html = (
        '<figure class="memrnn-table tex2jax_ignore mathjax_ignore"><div tabindex="0"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )
    if folded:
        summary = f'<summary class="tex2jax_ignore mathjax_ignore">{escape(folded)}</summary>'
        return f'<details class="memrnn-fold">{summary}{html}</details>'
    return html


def literal(text: object) -> str:
    """Someone's words in Markdown, shown as they are and never read as markup or maths."""
    words = " ".join(str(text).split())
    fence = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
    padding = " " * ("`" in words)
    return f"{fence}{padding}{words}{padding}{fence}"
