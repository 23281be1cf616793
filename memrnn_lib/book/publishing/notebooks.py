"""The chapters as notebooks to work in, without the markup that only the book understands."""

import copy
import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path

import nbformat
import pybtex.database
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from pybtex.richtext import Text

from ...store.lookup import sources_dir
from ...store.outputs import Output
from ...version import VERSION
from .sources import all_chapters, chapter_number

_FOLDED = {"hide-input", "remove-input"}
_ANSWERS = {"hide-cell", "answer"}  # to a guess: folded on the site, or in plain view
_FIRST_TO_TELL = 13  # from this chapter on, the text itself gives the guesses away
_OPTIONS = r"(?::[\w-]+:[^\n]*\n)*"
_SOLUTION_EDGE = re.compile(rf"^```\{{solution-(start|end)\}}[^\n]*\n{_OPTIONS}```$", re.M)
_DIRECTIVE = re.compile(rf"^([`:]{{3,}})\{{([\w-]+)\}} ?([^\n]*)\n{_OPTIONS}(.*?)^\1$", re.M | re.S)
_ROLE = re.compile(r"(?<!`)\{([a-z:]+)\}`([^`]+)`")
_LINK_INTO_THE_SITE = re.compile(r"\[([^\]]*)\]\((?:\.\./book/|#)[^)]*\)")

_NEEDS = (
    f"> **To run this notebook** you need Python 3.11 or newer and release {VERSION} of the book's "
    "library; `memrnn_lib.__version__` says which you have."
)
_FROM_A_FOLDER = (
    "In that release's folder, run `make install EXTRAS=lab`, then `.venv/bin/jupyter lab`. In a "
    "Jupyter of your own, run `%pip install /path/to/that/folder` in a cell and restart the kernel."
)
_FROM_GITHUB = """\
import sys
from importlib.util import find_spec

if not find_spec("memrnn_lib"):
    %pip install --quiet "git+{repository}"
    # The kernel may hold an older chardet than the one that was just installed.
    for name in [name for name in sys.modules if name.partition(".")[0] == "chardet"]:
        del sys.modules[name]"""


@cache
def _references() -> dict[str, tuple[str, str]]:
    """The authors and the year of each entry of the bibliography."""
    entries = pybtex.database.parse_file(sources_dir() / "book/references.bib", encoding="utf-8")
    found = {}
    for key, entry in entries.entries.items():
        people = entry.persons.get("author", [])
        names = [str(Text.from_latex(" ".join(p.prelast_names + p.last_names))) for p in people]
        authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        found[key] = authors or key, entry.fields.get("year", "")
    return found


def _role(found: re.Match[str]) -> str:
    role, content = found.groups()
    if role.startswith("cite"):
        keys = re.sub(r"\{[^}]*\}", "", content).split(",")
        works = [_references().get(key.strip(), (key, "")) for key in keys]
        if role.startswith("cite:t"):
            return ", ".join(f"{authors} ({year})" for authors, year in works)
        return "(" + "; ".join(f"{authors}, {year}" for authors, year in works) + ")"
    text = re.sub(r"\s+<.*>$", "", content, flags=re.S)
    if role in ("term", "ref", "doc"):
        return text
    return f"`{text.rpartition('.')[2] if text.startswith('~') else text}`"


def plain_markdown(text: str, exercise_numbers: Iterator[str] | None = None) -> str:
    """MyST's directives, roles and links to the site's pages, as ordinary Markdown.

    >>> plain_markdown("A {term}`hull <convex hull>`, after {cite:t}`zhang2020`.")
    'A hull, after Zhang et al. (2020).'
    """

    def directive(found: re.Match[str]) -> str:
        _, name, title, body = found.groups()
        body = _DIRECTIVE.sub(directive, body).strip()
        if name == "exercise":
            number = f" {next(exercise_numbers)}" if exercise_numbers else ""
            return f"### Exercise{number}{f': {title}' if title else ''}\n\n{body}"
        if name == "container":
            return body
        lines = [f"**{title}**", ""] if name == "admonition" else [f"**{name.title()}.** {title}"]
        return "\n".join(f"> {line}".rstrip() for line in [*lines, *body.splitlines()])

    text = _ROLE.sub(_role, _DIRECTIVE.sub(directive, text))
    text = re.sub(r"^\([\w-]+\)=\n", "", _LINK_INTO_THE_SITE.sub(r"\1", text), flags=re.M)
    return re.sub(r"(\.ipynb)#[\w-]+\)", r"\1)", text).strip()


def _how_to_install(repository: str) -> list[NotebookNode]:
    if not repository:
        return [new_markdown_cell(f"{_NEEDS} {_FROM_A_FOLDER}")]
    return [
        new_markdown_cell(f"{_NEEDS} The next cell installs the library if it is missing."),
        new_code_cell(_FROM_GITHUB.format(repository=repository)),
    ]


def _plain_outputs(outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
    """A figure becomes its PNG and its caption, which are smaller and which any viewer shows."""
    for output in outputs:
        if output.get("name") == "stderr":  # a warning names files of the machine that built it
            continue
        data = output.get("data", {})
        if "text/markdown" in data:
            data["text/markdown"] = plain_markdown(data["text/markdown"])
        yield output
        if "image/png" in data and "text/html" in data:
            caption = re.search(r"<figcaption>([^<]*)", data.pop("text/html"))
            html = f'<p class="tex2jax_ignore"><em>{caption[1] if caption else ""}</em></p>'
            yield new_output("display_data", {"text/html": html})


def plain_notebook(
    chapter: NotebookNode, name: str, repository: str = "", solutions: bool = True
) -> NotebookNode:
    """A copy of a chapter that says what to install, with its solutions folded or left out."""
    notebook, cells, in_solution = copy.deepcopy(chapter), [], False
    numbers = (f"{chapter_number(name)}.{number}" for number in count(1))
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", []))
        if tags & _ANSWERS and not solutions:
            cells.append(new_markdown_cell("*Your teacher has the answer, and so has the book.*"))
            continue
        if cell.cell_type != "markdown":
            is_answer = in_solution or "hide-cell" in tags
            cell.outputs = [] if is_answer else list(_plain_outputs(cell.get("outputs", [])))
            if in_solution or tags & _FOLDED:
                cell.metadata["jupyter"] = {"source_hidden": True}
            cells += [cell] if solutions or not in_solution else []
            continue
        for index, part in enumerate(_SOLUTION_EDGE.split(cell.source)):
            if index % 2:
                in_solution = part == "start"
                cells += [new_code_cell("# Your answer")] if in_solution else []
            elif part.strip() and (solutions or not in_solution):
                text = plain_markdown(part, numbers)
                folded = f"<details><summary>Solution</summary>\n\n{text}\n\n</details>"
                cells.append(new_markdown_cell(folded if in_solution else text))
    cells[1:1] = _how_to_install(repository)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # the same on every export
    notebook.cells = cells
    return notebook


def export(out: Path, repository: str = "", in_two_folders: bool = False) -> list[Path]:
    """Write the chapters to `out`, unless someone has answered in an earlier export there."""
    notebooks = {}
    for chapter in all_chapters():
        name = chapter.name
        when = "before" if (chapter_number(name) or 0) < _FIRST_TO_TELL else "after"
        file = f"{when}-the-guesses/{name}.ipynb" if in_two_folders else f"{name}.ipynb"
        if name != "findings":  # which is all answers
            notebooks[file] = plain_notebook(chapter.notebook(), name, repository, solutions=False)
    with Output(out).claim(*notebooks) as output:
        return [output.write(name, nbformat.writes(book)) for name, book in notebooks.items()]


def export_for_reader(out: Path) -> list[Path]:
    """Write every chapter with its solutions, and return those left as the reader changed them."""
    kept = []
    with Output(out).claim() as output:
        for chapter in all_chapters():
            name = f"{chapter.name}.ipynb"
            if output.owns(name):
                output.write(name, nbformat.writes(plain_notebook(chapter.notebook(), name)))
            else:
                kept.append(out / name)
    return kept
