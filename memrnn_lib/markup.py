"""HTML for figures and tables, shared by the chapters and the report. All text is escaped."""

import base64
import re
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from .plots import label, png


def _caption(text: str, source: str | None) -> str:
    origin = (
        f' <span class="memrnn-source">{escape(source[0].upper() + source[1:])}.</span>'
        if source
        else ""
    )
    return escape(text) + origin


def figure_html(figure: Figure, caption: str, alt: str, source: str) -> str:
    image = base64.b64encode(png(figure)).decode()
    return (
        '<figure class="memrnn-figure tex2jax_ignore mathjax_ignore">'
        f'<img src="data:image/png;base64,{image}" alt="{escape(alt)}" style="max-width:100%">'
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )


def table_html(
    table: pd.DataFrame, caption: str, source: str | None = None, digits: int = 3
) -> str:
    """An unnamed index of row numbers is left out, and a missing value is a dash."""

    def cell(value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return '<td class="number">–</td>'
        if isinstance(value, float):
            return f'<td class="number">{value:z,.{digits}f}</td>'
        is_number = bool(re.fullmatch(r"[-+<>≥]? ?[\d.,]+%?", str(value)))
        return f"<td{' class=number' * is_number}>{escape(str(value))}</td>"

    numbered = pd.api.types.is_integer_dtype(table.index) and table.index.name is None
    names = [] if numbered else [name or "" for name in table.index.names]
    head = "".join(
        f'<th scope="col">{escape(label(name))}</th>' for name in [*names, *table.columns]
    )
    rows = []
    for key, *values in table.itertuples(name=None):
        keys = (key if isinstance(key, tuple) else (key,))[: len(names)]
        heads = "".join(f'<th scope="row">{escape(label(part))}</th>' for part in keys)
        rows.append(f"<tr>{heads}{''.join(map(cell, values))}</tr>")
    return (
        '<figure class="memrnn-table tex2jax_ignore mathjax_ignore"><div tabindex="0"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
        f"<figcaption>{_caption(caption, source)}</figcaption></figure>"
    )
