"""The chapters as their source files declare them."""

import ast
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode

from ..errors import InputError, nearest_choice
from ..places import sources_dir

_LIBRARY = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Chapter:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    def notebook(self) -> NotebookNode:
        """A fresh copy, cut loose from the pairing so that nothing can sync it back."""
        notebook = jupytext.reads(self.text, "py:percent")
        notebook.metadata.pop("jupytext", None)
        notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
        return notebook

    @cached_property
    def parameters_cell(self) -> str:
        cells = self.notebook().cells
        return next(c.source for c in cells if "parameters" in c.metadata.get("tags", []))

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {
            ast.unparse(node.targets[0]): ast.literal_eval(node.value)
            for node in ast.parse(self.parameters_cell).body
            if isinstance(node, ast.Assign)
        }

    def library_files(self) -> list[Path]:
        """The library's files that can change this chapter's output."""
        found, waiting = set(), list(_imports(self.path))
        while waiting:
            if (module := waiting.pop()) not in found:
                found.add(module)
                waiting += _imports(module)
        return sorted([*found, _LIBRARY / "plan.yml", *_LIBRARY.glob("assets/explorer*")])


@cache
def _imports(file: Path) -> tuple[Path, ...]:
    """The library's modules that a file imports with ``from``, as all of ours do."""
    candidates = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1] if node.level else _LIBRARY.parent
            module = base.joinpath(*(node.module or "").split("."))
            candidates += [module, *(module / alias.name for alias in node.names)]
    files = (file for c in candidates for file in (c.with_suffix(".py"), c / "__init__.py"))
    return tuple(file for file in files if file.is_file() and _LIBRARY in file.parents)


def all_chapters() -> list[Chapter]:
    return [Chapter(path) for path in sorted((sources_dir() / "notebooks").glob("[0-9]*.py"))]


def find_chapter(name: str) -> Chapter:
    """The chapter that ``scrr``, ``5``, ``05_scrr`` or ``notebooks/05_scrr.py`` names."""
    wanted, chapters = Path(name).stem.lower().replace("-", "_"), all_chapters()
    for chapter in chapters:
        if wanted.zfill(2) in (chapter.name, *chapter.name.split("_", 1)):
            return chapter
    names = [chapter.name.split("_", 1)[1] for chapter in chapters]
    raise InputError(f"There is no chapter {name!r}. {nearest_choice(wanted, names)}")
