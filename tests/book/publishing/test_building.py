"""The builder, on a book of small chapters."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from memrnn_lib.book.chapter.display import read_outcomes
from memrnn_lib.book.publishing import execution, rendering, sources
from memrnn_lib.errors import InputError
from memrnn_lib.store import COMPUTED, RECORDED, lookup

ROOT = Path(__file__).parents[3]
HEADER = """\
# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Toy

# %% tags=["parameters"]
corpus = "ptb"  # the text
window = 3  # a length
word = "plain"  # any word

# %%
"""
# What `say` displays, without the seconds that it takes to import the library.
SHOW = 'display({"text/plain": word}, raw=True, metadata={"memrnn_outcomes": %s})'
SHARE = SHOW % '{"share": 1 / (window - 9)}'


@pytest.fixture(autouse=True)
def write_chapter(tmp_path, monkeypatch):
    bundled = tmp_path / "package/bundled"
    shutil.copytree(ROOT / "book", bundled / "book")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, bundled)
    (bundled / "notebooks").mkdir()
    monkeypatch.setattr(lookup, "_PACKAGE", bundled.parent)

    def write(code, name="01_toy"):
        (bundled / f"notebooks/{name}.py").write_text(HEADER + code + "\n", encoding="utf-8")

    write(SHARE)
    return write


@pytest.fixture
def no_sphinx(monkeypatch):
    def one_page(stage):
        (stage / "_build/html").mkdir(parents=True)
        (stage / "_build/html/index.html").write_text("new", encoding="utf-8")

    monkeypatch.setattr(rendering, "_run_jupyter_book", one_page)
    monkeypatch.setattr(rendering, "book_pages", lambda notebooks: {})


def put(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.slow
def test_build_skip_and_fail_without_loss(memrnn, write_chapter, tmp_path):
    say = 'say(f"The word is {literal(word)}.", share=1 / (window - 9))'
    write_chapter(f"from memrnn_lib.book.chapter import literal, say\n{say}")
    build = "chapter", "toy", "--out", "course [2026]", "-p", "word", "<i>$x$ `{a}`"
    code, output = memrnn(*build)
    assert code == 0, output
    assert output.strip().endswith(str(tmp_path / "course [2026]/html/index.html"))
    page = tmp_path / "course [2026]/html/notebooks/01_toy.html"
    assert "<i>$x$" not in page.read_text(encoding="utf-8")
    built = page.stat().st_mtime_ns

    assert "Running 0 of 1" in memrnn(*build)[1]
    write_chapter(SHARE)
    code, output = memrnn(*build, "-p", "window", 9)
    assert code == 1
    assert "01_toy failed in cell In [3]" in output
    assert "ZeroDivisionError" in output
    assert page.stat().st_mtime_ns == built


@pytest.mark.slow
def test_a_false_conclusion_fails_the_books_own_build_and_no_other(
    memrnn, write_chapter, no_sphinx
):
    write_chapter(
        "from memrnn_lib.book.chapter import conclusion, say\n"
        "with conclusion():\n    assert window > 5\n    say('It is long.')"
    )
    code, output = memrnn("chapter", "toy")
    assert code == 1 and "assert window > 5" in output
    code, output = memrnn("chapter", "toy", "-p", "window", 4, "--out", "other")
    assert code == 0, output
    *_, cell = json.loads(Path("other/executed/01_toy.ipynb").read_bytes())["cells"]
    (shown,) = cell["outputs"]
    assert "does not follow" in "".join(shown["data"]["text/markdown"])


@pytest.mark.slow
def test_a_build_runs_no_script_of_the_users_and_publishes_no_path_of_theirs(
    memrnn, write_chapter, text_file, tmp_path
):
    # Modules that Python needs to start, one that Sphinx imports, and one that the chapter does.
    scripts = "tokenize", "random", "yaml", "tabulate"
    put({f"{name}.py": "open('was-run', 'w').close()" for name in scripts})
    shutil.copy(text_file, "mine.txt")
    warn = "warnings.warn(os.getcwd())"
    write_chapter(f"import os, tabulate, warnings\n{warn}\nprint(corpus)\n{SHARE}")
    code, output = memrnn("chapter", "toy", "-p", "corpus", "mine.txt", "--out", "out")
    assert code == 0, output
    assert not Path("was-run").exists()
    assert "mine.txt" in Path("out/html/_sources/notebooks/01_toy.ipynb").read_text("utf-8")
    files = (file for file in Path("out/html").rglob("*.*") if file.is_file())
    assert [file for file in files if str(tmp_path).encode() in file.read_bytes()] == []


@pytest.mark.slow
def test_plain_papermill_takes_a_readers_own_parameter_and_its_numbers_are_collected():
    cells = [
        new_code_cell("window = 3\nmine = 1", metadata={"tags": ["parameters"]}),
        new_code_cell(
            "from memrnn_lib.book.chapter import RECORDED, checked, say\n"
            "say(product=checked(window=window).window * mine)\n"
            "say(source=RECORDED, fixed=0.5)"
        ),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), "toy.ipynb")
    papermill.execute_notebook("toy.ipynb", "run.ipynb", {"mine": 4}, progress_bar=False)
    assert read_outcomes(["run.ipynb"]).to_dict("list") == {
        "notebook": ["run", "run"],
        "mine": [4, 4],
        "outcome": ["product", "fixed"],
        "value": [12, 0.5],
        "source": [COMPUTED, RECORDED],
    }
    stopped = nbformat.read("run.ipynb", 4)
    stopped.metadata.papermill.exception = True
    nbformat.write(stopped, "stopped.ipynb")
    with pytest.raises(InputError, match="stopped at an error"):
        read_outcomes(["run.ipynb", "stopped.ipynb"])


@pytest.mark.slow
def test_a_grid_from_a_file_gives_one_table(memrnn, tmp_path, no_sphinx):
    (tmp_path / "p.yml").write_bytes(
        "word: 007\r\ngrid:\r\n  window: [10, 11]\r\n".encode("utf-16")
    )
    code, output = memrnn("chapter", "1", "-f", "p.yml", "--out", "out")
    assert code == 0, output
    table = pd.read_csv("out/outcomes.csv")
    assert table.to_dict("list") == {"window": [10, 11], "share": [1, 0.5]}
    (notebook,) = tmp_path.glob("out/window-10-*/executed/01_toy.ipynb")
    _, parameters, _ = json.loads(notebook.read_bytes())["cells"]
    assert parameters["source"][1:] == ["window = 10  # a length\n", "word = '007'  # any word"]


@pytest.mark.slow
def test_a_kernel_forgets_each_chapter_and_alone_is_told_of_the_results(
    memrnn, write_chapter, tmp_path, monkeypatch, no_sphinx
):
    monkeypatch.setattr(execution, "cores", lambda: 1)
    monkeypatch.setattr("memrnn_lib.book.publishing.site.unrecorded", lambda *_, store: [])
    seen = '{"pid": os.getpid(), "results": os.environ["MEMRNN_RESULTS"], "left": "left" in dir()}'
    for name in ("01_toy", "02_next"):
        write_chapter(f"import os\n{SHOW % seen}\nleft = 1", name)
    (tmp_path / "mine/results").mkdir(parents=True)
    before = dict(os.environ)
    code, output = memrnn("book", "--results", "mine")
    assert code == 0, output
    assert dict(os.environ) == before
    row = pd.read_csv("_build/outcomes.csv").iloc[0]
    assert row["01_toy.pid"] == row["02_next.pid"]
    assert not row["02_next.left"]
    assert row["02_next.results"] == str(tmp_path / "mine")
    assert not psutil.pid_exists(row["01_toy.pid"])


@pytest.mark.slow
def test_a_build_loses_nothing_that_it_did_not_record(memrnn, no_sphinx):
    in_the_way = {
        "html/.memrnn-stamp": "as release 1.0 left it",
        "html/index.html": "edited since",
        "executed/01_toy.ipynb": "{ half of someone's notebook",
        "outcomes.csv": "share\n1\n",
    }
    beside = {"stage-2/book/_static/book.css": "a copy", ".memrnn-stage-2/_toc.yml": "another"}
    put(in_the_way | beside)
    code, output = memrnn("chapter", "toy", "--out", ".")
    assert (code, output.count("Moved ")) == (0, 3), output
    assert Path("html/index.html").read_bytes() == b"new"
    kept = {f"set-aside-1/{name}": text for name, text in in_the_way.items()} | beside
    assert {name: Path(name).read_text(encoding="utf-8") for name in kept} == kept

    notebook = Path("executed/01_toy.ipynb")
    notebook.write_bytes(no_longer_json := notebook.read_bytes() + b"my note")
    code, output = memrnn("chapter", "toy", "--out", ".")
    assert (code, "was changed" in output, "Running" in output) == (1, True, False)
    assert notebook.read_bytes() == no_longer_json
    notebook.unlink()
    assert "Running 1 of 1" in memrnn("chapter", "toy", "--out", ".")[1]


@pytest.mark.parametrize(
    ("edited", "is_stale"),
    [
        ("book/findings/claims.py", True),
        ("book/experiments/plan.yml", True),
        ("book/figures/assets/frame.js", True),
        ("version.py", True),
        ("book/publishing/pdf.py", False),
        ("cli/books.py", False),
    ],
)
def test_which_edits_make_a_chapter_stale(tmp_path, monkeypatch, edited, is_stale):
    assert (sources._LIBRARY / edited).is_file()
    monkeypatch.setattr(sources, "_LIBRARY", tmp_path / "library")
    put({f"library/{edited}": "before"})
    before = execution._hash_inputs(sources.all_chapters(), {})
    put({f"library/{edited}": "after"})
    assert (execution._hash_inputs(sources.all_chapters(), {}) != before) == is_stale


def test_an_edit_to_the_publishing_code_rebuilds_the_site(tmp_path, monkeypatch, capsys, no_sphinx):
    code = "library/book/publishing/rendering.py"
    monkeypatch.setattr(rendering, "__file__", str(tmp_path / code))
    built = []
    for text in ("before", "before", "after"):
        put({code: text, "out/01_toy.ipynb": "{}"})
        rendering.render([Path("out/01_toy.ipynb")], rendering.Output(tmp_path / "out"))
        built.append("Building" in capsys.readouterr().out)
    assert built == [True, False, True]


@pytest.mark.slow
def test_a_chapters_progress_does_not_fill_a_log(memrnn, write_chapter, no_sphinx):
    write_chapter(
        "import itertools, tqdm.std\nfrom memrnn_lib.progress import progress\n"
        "tqdm.std.time = itertools.count().__next__  # each step takes a second\n"
        f"list(progress(range(300), 'reading'))\n{SHARE}"
    )
    code, output = memrnn("chapter", "toy", "--out", "out")
    assert (code, 3 <= output.count("reading:") <= 6) == (0, True), output
    assert "reading:" not in Path("out/executed/01_toy.ipynb").read_text(encoding="utf-8")


def test_another_seaborn_makes_a_chapter_stale(monkeypatch):
    before, version = execution._hash_inputs(sources.all_chapters(), {}), metadata.version
    monkeypatch.setattr(metadata, "version", lambda p: "99" if p == "seaborn" else version(p))
    assert execution._hash_inputs(sources.all_chapters(), {}) != before


@pytest.mark.slow
def test_a_text_saved_during_a_build_is_used_by_the_next(
    memrnn, write_chapter, text_file, no_sphinx
):
    shutil.copy(text_file, "mine.txt")
    save = 'open(corpus, "a").write("The hen clucks.\\n" * ("hen" not in open(corpus).read()))'
    write_chapter(f"{save}\n{SHARE}")
    outputs = [memrnn("chapter", "toy", "-p", "corpus", "mine.txt")[1] for _ in range(3)]
    assert "changed during this build" in outputs[0]
    assert ["Running 1 of 1" in output for output in outputs] == [True, True, False]


def test_a_full_disk_is_named_with_the_path(tmp_path, monkeypatch):
    said = f"Extension error: [Errno 28] {os.strerror(errno.ENOSPC)}\nPlease report this bug."
    failed = subprocess.CompletedProcess([], 1, "", said)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failed)
    put({"out/01_toy.ipynb": "{}"})
    with pytest.raises(rendering.MemrnnError, match="html was not built: No space left on device"):
        rendering.render([Path("out/01_toy.ipynb")], rendering.Output(tmp_path / "out"))
    assert [path.name for path in Path("out").iterdir()] == ["01_toy.ipynb"]


@pytest.mark.slow
def test_one_ctrl_c_stops_every_kernel(write_chapter, tmp_path):
    deaf = "import os, signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    for name in ("01_toy", "02_next"):
        write_chapter(f"{deaf}open(f'{{os.getpid()}}.pid', 'w').close()\ntime.sleep(600)", name)
    start = (
        "import pathlib, sys; from memrnn_lib import cli, store; "
        f"store.lookup._PACKAGE = pathlib.Path({str(tmp_path / 'package')!r}); "
        "sys.exit(cli.main())"
    )
    with subprocess.Popen([sys.executable, "-c", start, "book"]) as command:
        while len(list(Path().glob("*.pid"))) < min(2, lookup.cores()):
            assert command.poll() is None
            time.sleep(0.05)
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=60) == 130
    assert not any(psutil.pid_exists(int(path.stem)) for path in Path().glob("*.pid"))


@pytest.mark.slow
def test_plain_papermill_refuses_a_misspelt_name():
    command = [sys.executable, "-m", "papermill", ROOT / "notebooks/05_scrr.ipynb", "out.ipynb"]
    result = subprocess.run(
        [*command, "-p", "windw", "5"], capture_output=True, text=True, check=False
    )
    assert result.returncode != 0
    assert "Did you mean 'window'" in result.stderr
