"""The real chapters' sources, and their parameters."""

import inspect
import re
from pathlib import Path

import jupytext
import nbformat
import pytest
import yaml

from memrnn_lib.book import chapter as cells
from memrnn_lib.book.chapter.parameters import READERS, checked, read_parameters
from memrnn_lib.book.publishing import notebooks
from memrnn_lib.book.publishing.execution import notice
from memrnn_lib.book.publishing.notebooks import plain_markdown, plain_notebook
from memrnn_lib.book.publishing.sources import all_chapters, find_chapter
from memrnn_lib.errors import InputError
from memrnn_lib.version import VERSION

ROOT = Path(__file__).parents[3]
WITHOUT_EXERCISES = ("00_introduction", "findings")
each_chapter = pytest.mark.parametrize("chapter", all_chapters(), ids=lambda chapter: chapter.name)


def content(notebook):
    return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in notebook.cells]


@each_chapter
def test_the_pair_is_in_sync_and_has_no_outputs(chapter):
    paired = nbformat.read(chapter.path.with_suffix(".ipynb"), 4)
    assert content(paired) == content(chapter.notebook()), "run 'make sync'"
    assert not any(cell.get("outputs") for cell in paired.cells)


@each_chapter
def test_each_parameter_is_explained_checked_and_used(chapter):
    assert read_parameters(chapter.defaults, READERS) == chapter.defaults
    comments = re.findall("#.*", chapter.parameters_cell)
    assert len(comments) == len(chapter.defaults)
    assert "=" not in "".join(comments)  # papermill misreads it
    # A chapter may hand all its parameters to a helper, which then has to use them.
    helpers = re.findall(r"^(\w+)\(.*, p[,)]", chapter.text, re.MULTILINE)
    uses = chapter.text + "".join(inspect.getsource(getattr(cells, name)) for name in helpers)
    for name in chapter.defaults:
        assert f"{name}={name}" in chapter.text
        assert re.search(rf"\bp\.{name}\b", uses)


@each_chapter
def test_notebooks_to_take_away_are_plain_and_a_students_lacks_only_the_answers(chapter):
    exercises = chapter.text.count("```{exercise}")
    assert exercises >= 2 or chapter.name in WITHOUT_EXERCISES
    unsolved = re.sub(r"(?s)\{solution-start\}.*?\{solution-end\}", "", chapter.text)
    unsolved = re.sub(r'(?ms)^# %%[^\n]*"(hide-cell|answer)".*?(?=^# %%|\Z)', "", unsolved)
    whole = plain_notebook(chapter.notebook(), chapter.name)
    students = plain_notebook(chapter.notebook(), chapter.name, solutions=False)
    for notebook, text in ((whole, chapter.text), (students, unsolved)):
        nbformat.validate(notebook)
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        assert [source for source in code if source != "# Your answer"] == [
            c.source for c in jupytext.reads(text, "py:percent").cells if c.cell_type == "code"
        ]
        assert code.count("# Your answer") == exercises
        assert "make install" in notebook.cells[1].source  # `make lab` would open the answers
        assert f"release {VERSION}" in notebook.cells[1].source
        for cell in notebook.cells:
            assert not re.search(
                r"(```|:::)\{|\{(term|cite|func|class|ref)[:a-z]*\}+`", cell.source
            )


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("{term}`hulls\n<convex hull>` {cite:p}`zhang2020`", "hulls (Zhang et al., 2020)"),
        (
            "{func}`~memrnn_lib.assess`, in [the manual](../book/api.md#a)",
            "`assess`, in the manual",
        ),
        ("[it](08_ecior.ipynb#equation-15), $\\text{a}$", "[it](08_ecior.ipynb), $\\text{a}$"),
        (":::{admonition} Why\n:class: dropdown\nSo.\n:::", "> **Why**\n>\n> So."),
        ("````{exercise} Try\n:label: a\n```\nx\n```\n````", "### Exercise: Try\n\n```\nx\n```"),
    ],
)
def test_myst_becomes_plain_markdown(myst, plain):
    assert plain_markdown(myst) == plain


@pytest.mark.slow
def test_exporting_never_overwrites_answers(tmp_path):
    first = notebooks.export(tmp_path)[1]
    notebooks.export(tmp_path, "https://github.com/owner/name")
    assert "git+https://github.com/owner/name" in first.read_text(encoding="utf-8")
    first.write_text("answers", encoding="utf-8")
    with pytest.raises(InputError, match=f"{first.name} was changed"):
        notebooks.export(tmp_path)
    assert notebooks.export_for_reader(tmp_path) == [first]
    assert first.read_text(encoding="utf-8") == "answers"


@pytest.mark.slow
def test_the_notebooks_that_come_before_the_guesses_give_none_away(tmp_path):
    asks, tells = set(), set()
    for file in notebooks.export(tmp_path, in_two_folders=True):
        text = "\n".join(cell.source for cell in nbformat.read(file, 4).cells)
        if "## Guess first: the wrong text" in text:
            asks.add(file.parent.name)
        before = text.partition("## Guess first")[0]
        if re.search(r"wrong text|wrong_text\(|\.chance", before, re.I):
            tells.add(file.parent.name)
    assert (asks, tells) == ({"before-the-guesses"}, {"after-the-guesses"})


def test_ci_changes_every_parameter_that_needs_no_training():
    other = yaml.safe_load((ROOT / ".ci/other-parameters.yml").read_bytes())
    assert set(READERS) - set(other) == {"corpus", "model_seed"}


def test_the_map_covers_the_papers_equations():
    page = (ROOT / "book/paper-map.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+) \|.*notebooks/(\w+)\.ipynb", page, re.MULTILINE)
    assert [int(number) for number, _ in rows] == list(range(1, 20))
    assert all(rf"\tag{{{number}}}" in find_chapter(name).text for number, name in rows)


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("reset", "false", False), ("reset", "True", True), ("reset", 0, False),
        ("bptts", "[5,15]", [5, 15]), ("bptts", "5, 15", [5, 15]), ("bptts", 5, [5]),
        ("cell", "LSTM", "lstm"), ("cells", "['GRU', \"a.b:C\"]", ["gru", "a.b:C"]),
        ("corpus", "WikiText-2", "wikitext-2"), ("window", "7", 7), ("tokens", "1e4", 10_000),
        ("lr", "1e-1", 0.1), ("sequences", "ALL", "all"), ("word", 1990, "1990"),
    ],
)  # fmt: skip
def test_values_mean_what_the_user_meant(name, given, meant):
    assert read_parameters({name: given}, READERS) == {name: meant}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["book", "-p", "windw", "5"], "Did you mean 'window'"),
        (["book", "-p", "window", "99"], "nearest valid value is 35"),
        (["book", "-p", "window", "wide"], "whole number"),
        (["book", "-p", "cell", "lsmt"], "Did you mean 'lstm'"),
        (["book", "-p", "cell", "nowhere_at_all:Unit"], "cannot be imported"),
        (["book", "-p", "corpus", "pbt"], "Did you mean 'ptb'"),
        (["book", "-p", "reset", "flase"], "Did you mean 'false'"),
        (["book", "-p", "perplexity", "5000"], "live_sequences"),
        (["book", "-p", "sentence", "hello"], "3 to 60 words"),
        (["book", "--grid", "seed", "0,x"], "whole number"),
        (["book", "--results", "nowhere"], "holds no results"),
        (["chapter", "scrrr"], "Did you mean 'scrr'"),
        (["chapter", "scrr", "-p", "epochs", "2"], "no parameter 'epochs'"),
    ],
)
def test_a_bad_request_fails_before_any_work(memrnn, tmp_path, arguments, message):
    code, output = memrnn(*arguments)
    assert code == 1
    assert message in output
    assert not (tmp_path / "_build").exists()


def test_a_text_too_short_for_the_book_fails_before_any_work(memrnn, tmp_path):
    (tmp_path / "short.txt").write_text("one two three four\n" * 400, encoding="utf-8")
    code, output = memrnn("book", "-p", "corpus", "short.txt")
    assert code == 1
    assert "has 200 tokens and needs 350" in output
    assert not (tmp_path / "_build").exists()


def test_results_without_the_main_runs_fail_before_any_work(memrnn, tmp_path):
    (tmp_path / "my results/results").mkdir(parents=True)
    code, output = memrnn("book", "--results", "my results")
    assert code == 1
    assert "memrnn reproduce --only main --out 'my results'" in output
    assert not (tmp_path / "_build").exists()


@pytest.mark.slow
def test_long_training_is_announced_and_the_default_book_needs_none():
    assert notice(all_chapters(), [{}]) is None
    assert "training: gru on ptb, seed 7" in notice(
        [find_chapter("5")], [{"cell": "gru", "model_seed": 7}]
    )


def test_a_parameter_that_a_reader_added_is_a_literal_or_text():
    given = {"mine": "3", "rates": "[0.1, 1]", "who": "an otter"}
    assert read_parameters(given, given) == {"mine": 3, "rates": [0.1, 1], "who": "an otter"}


def test_a_name_that_no_chapter_has_is_explained():
    with pytest.raises(InputError, match="only the book's parameters, and 'width' is not one"):
        checked(window=3, width=3)


@each_chapter
def test_a_chapter_declares_what_it_needs(chapter):
    needs = set(re.findall(r'\bstudy\(\s*"([\w-]+)"', chapter.text))
    needs |= {"weights"} if "network(" in chapter.text else set()
    needs |= {"projection"} if re.search(r"\.(plane|window)\(", chapter.text) else set()
    assert needs <= set(chapter.needs)
    assert chapter.trains or not re.search(r"\btrain\(", chapter.text)
