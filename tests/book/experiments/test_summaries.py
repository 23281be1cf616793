import shutil
from pathlib import Path

import pandas as pd
import pytest

from memrnn_lib import load_run
from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.book.experiments.reproduction import against_shipped
from memrnn_lib.runs.tables import perplexity_table
from memrnn_lib.runs.workers import run_job
from memrnn_lib.store import Store, read_record, recorded_dir


@pytest.fixture
def plan(text_file):
    """Writes a plan and runs its jobs in this process, which leaves the command its summaries."""

    def made(entry, name="toy", run=True):
        path = Path(f"{name}.yml")
        path.write_text(
            f"format_version: 1\nexperiments:\n  {name}: {{corpus: {text_file}, {entry}}}\n",
            encoding="utf-8",
        )
        for job in load_plan(path=path) if run else []:
            run_job(job, Store(Path("out")))
        return path

    return made


def test_every_setting_that_varies_has_a_column(plan, memrnn):
    path = plan("settings: {width: [4, 6], epochs: [1, 2], lr: 5, clip: 0.5}")
    assert memrnn("reproduce", "--plan", path, "--out", "out")[0] == 0
    table = pd.read_csv("out/results/perplexity.csv")
    assert table[["width", "max_epochs"]].values.tolist() == [[4, 1], [4, 2], [6, 1], [6, 2]]
    assert "clip" not in table


def test_two_texts_of_one_name_are_told_apart(plan):
    jobs = [
        job
        for cap in (10, 12)
        for job in load_plan(path=plan(f"max_vocabulary: {cap}, settings: {{epochs: 1, lr: 5}}"))
    ]
    assert perplexity_table(jobs, Store(Path("out"))).corpus_sha256.nunique() == 2


def test_an_export_keeps_the_rows_of_other_plans(plan, memrnn):
    shutil.copytree(recorded_dir() / "results", "data/results")
    files = "data/results/perplexity.csv", "data/results/indicators.csv"
    shipped = [pd.read_csv(file).dropna(axis="columns", how="all") for file in files]
    command = "reproduce", "--plan", plan("settings: {epochs: 1, width: 4, lr: 5}"), "--out", "out"
    for _ in range(2):
        assert memrnn(*command, "--export", "data")[0] == 0
    perplexity, indicators = map(pd.read_csv, files)
    pd.testing.assert_frame_equal(perplexity[shipped[0].columns][:-1], shipped[0])
    pd.testing.assert_frame_equal(indicators[shipped[1].columns], shipped[1])
    assert perplexity.width.tolist() == [50] * len(shipped[0]) + [4]


@pytest.mark.parametrize("flag", ["--out", "--export"])
@pytest.mark.parametrize("content", [b"corpus,mine\n1,2,3\n", b"", "caf\xe9".encode("utf-16")])
def test_a_users_table_is_set_aside(plan, memrnn, flag, content):
    command = "reproduce", "--plan", plan("settings: {epochs: 1, width: 4, lr: 5}"), "--out", "out"
    folder = Path("out" if flag == "--out" else "data")
    (folder / "results").mkdir(parents=True, exist_ok=True)
    (folder / "results/perplexity.csv").write_bytes(content)
    code, output = memrnn(*command, flag, folder)
    assert (code, "set-aside-1" in output) == (0, True)
    assert (folder / "set-aside-1/results/perplexity.csv").read_bytes() == content


def test_edits_to_a_summary_and_to_an_exported_record_are_kept(plan, memrnn):
    path = plan("settings: {epochs: 1, width: 4, lr: 5}")
    command = "reproduce", "--plan", path, "--out", "out", "--export", "data"
    assert memrnn(*command)[0] == 0
    files = [Path("data/results/perplexity.csv"), *Path("data").glob("results/runs/*.json")]
    written = [file.read_bytes() for file in files]
    for file in files:
        file.write_bytes(file.read_bytes() + b"a note\n")
    assert memrnn(*command)[0] == 0
    assert [file.read_bytes() for file in files] == written
    kept = [Path("data/set-aside-1", *file.parts[1:]).read_bytes() for file in files]
    assert kept == [content + b"a note\n" for content in written]


def test_an_export_names_the_text_as_the_plan_does(plan, memrnn, text_file):
    entry = "keep_weights: true, settings: {epochs: 1, width: 4, lr: 5}"
    path = plan(entry)  # whose run is stored with the text's absolute path
    shutil.copy(text_file, text_file.name)
    path.write_text(path.read_text().replace(str(text_file), text_file.name))
    assert memrnn("reproduce", "--plan", path, "--out", "out", "--export", "data")[0] == 0
    (weights,), (record,) = (Path("data").glob(name) for name in ("models/*", "results/runs/*"))
    for exported in (load_run(weights).record, read_record(record)):
        assert exported["corpus_origin"]["source"] == text_file.name
    files = [file.read_bytes() for file in Path("data").rglob("*") if file.is_file()]
    assert not any(text_file.parent.name.encode() in content for content in files)


def test_a_run_that_may_diverge_is_recorded(plan, memrnn):
    path = plan("may_diverge: true, studies: [direct], settings: {epochs: 1, lr: 1.0e+30}")
    code, output = memrnn("reproduce", "--plan", path, "--out", "out")
    assert (code, "0 of 1 jobs to run" in output) == (0, True)
    assert pd.read_csv("out/results/perplexity.csv").valid_ppl.isna().tolist() == [True]
    out = Store(Path("out"))
    assert against_shipped(load_plan(path=path), out, out).matches.tolist() == [True]


def test_a_job_trains_on_the_text_that_it_was_named_after(text_file, tmp_path):
    shutil.copy(text_file, "text.txt")
    Path("plan.yml").write_bytes(
        b"format_version: 1\nexperiments:\n  toy: {corpus: text.txt, settings: {epochs: 1, lr: 5}}"
    )
    (job,) = load_plan(path=Path("plan.yml"))
    Path("text.txt").write_bytes(b"saved again since\n" * 500)
    run_job(job, Store(tmp_path))
    assert read_record(tmp_path / job.result_files["training"])["words"] == job.corpus.words > 10
