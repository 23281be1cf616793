"""What ``memrnn assess`` says, and what it leaves alone."""

import os
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from memrnn_lib import TrainingConfig, assess, memory_capacity, train
from memrnn_lib.reports import assessing, report
from memrnn_lib.runs.lookup import save_run

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.normal(size=(2, 64, 20, 2))
LENGTHS = RANDOM.integers(6, 21, 64)
REAL = np.arange(20) < LENGTHS[:, None]
BOTH = "--measures", "capacity,hulls"


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of a small report's time, and these tests read only its words."""
    monkeypatch.setattr(report, "render", lambda _, report, **values: f"{report.title} {report}")


@pytest.mark.parametrize("marks", [{"lengths": LENGTHS}, {"mask": REAL.T}])
def test_padding_and_time_first_arrays(memrnn, without_figures, marks):
    x, h = ((part * REAL[..., None]).swapaxes(0, 1) for part in (X, NOISE))
    np.savez("a.npz", inputs=x, hidden=h, **marks)
    output = memrnn("assess", "a.npz", "--time-major", *BOTH)[1]
    assert "no memory in these states" in output
    assert "padded" not in output
    expected = assess(X, NOISE, lengths=LENGTHS).table
    pd.testing.assert_frame_equal(pd.read_csv("report/indicators.csv"), expected, atol=1e-5)


def test_arrays_that_look_padded_get_no_verdict(memrnn, without_figures, tmp_path):
    np.savez("a.npz", inputs=X * REAL[..., None], hidden=NOISE * REAL[..., None])
    output = memrnn("assess", "a.npz", *BOTH)[1]
    assert output.startswith("Caution: These arrays look padded")
    assert not (tmp_path / "report/summary.csv").exists()
    assert "No verdict" in output
    assert "capacity" not in output
    assert "SCFM" not in output


@pytest.mark.slow
def test_the_page_concludes_and_warns_of_tying_before_the_hulls(memrnn, tmp_path):
    np.savez("a.npz", inputs=X, hidden=np.roll(X, 3, axis=1), lengths=LENGTHS)
    assert memrnn("assess", "a.npz", *BOTH)[0] == 0
    page = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    places = [page.index(text) for text in ("from 3 steps ago", "need tied weights", "SCFM")]
    assert places == sorted(places)


def test_one_long_series_gets_the_read_out(memrnn, without_figures):
    series = RANDOM.normal(size=(1, 3_000, 2))
    np.savez("a.npz", inputs=series, hidden=np.roll(series, 7, axis=1))
    output = memrnn("assess", "a.npz", *BOTH)[1]
    assert "from 7 steps ago" in output
    assert "Hulls cannot be compared" in output
    assert "feed it only the last k steps" in output  # a forecaster cannot be wrapped


def test_long_work_on_hulls_is_announced(memrnn, without_figures, monkeypatch):
    monkeypatch.setattr(assessing, "WORTH_SAYING", -1)
    np.savez("a.npz", inputs=X, hidden=NOISE)
    assert "up to 5 in 64 sequences take about" in memrnn("assess", "a.npz", "--max-window", 5)[1]
    assert pd.read_csv("report/indicators.csv").window.max() == 5


@pytest.mark.parametrize("name", ["report.html", "context.csv"])
def test_a_users_file_is_set_aside(memrnn, without_figures, tmp_path, name):
    np.savez("a.npz", inputs=X, hidden=X)
    (tmp_path / name).write_text("mine")
    code, output = memrnn("assess", "a.npz", "--out", ".")
    assert (code, "set-aside-1" in output) == (0, True)
    assert (tmp_path / "set-aside-1" / name).read_text() == "mine"


def test_an_edited_report_is_refused_before_any_work(memrnn, without_figures, tmp_path):
    np.savez("a.npz", inputs=X, hidden=X)
    memrnn("assess", "a.npz")
    (tmp_path / "report/read_out.csv").write_text("mine")
    code, output = memrnn("assess", "a.npz")
    assert (code, "read_out.csv was changed" in output, "How far" in output) == (1, True, False)
    assert (tmp_path / "report/read_out.csv").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_not_utf_8(memrnn, without_figures, tmp_path):
    name = os.fsdecode(b"caf\xe9.npz")
    np.savez(name, inputs=X, hidden=X)
    assert memrnn("assess", name)[0] == 0
    assert "caf\ufffd.npz" in (tmp_path / "report/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_only_a_new_projection_is_announced(memrnn, run, tmp_path, without_figures, monkeypatch):
    monkeypatch.setattr(assessing, "WORTH_SAYING", 0)
    save_run(run, tmp_path / "run.safetensors")
    command = "assess", "run.safetensors", "--sequences", 3, "--positions", 5
    first, second = memrnn(*command)[1], memrnn(*command)[1]
    assert first.index("What next?") < first.index("new t-SNE")
    assert "new t-SNE" not in second


def test_arrays_get_hulls_only_on_request_and_no_measure_that_needs_the_model(
    memrnn, without_figures, tmp_path
):
    np.savez("a.npz", inputs=X, hidden=X)
    assert "SCFM" not in memrnn("assess", "a.npz")[1]
    assert not (tmp_path / "report/indicators.csv").exists()
    assert "needs the model" in memrnn("assess", "a.npz", "--measures", "price")[1]
    assert "Did you mean 'price'" in memrnn("assess", "a.npz", "--measures", "prise")[1]


@pytest.mark.filterwarnings("ignore::memrnn_lib.SampleWarning")
def test_a_small_sample_leaves_the_interval_open_as_in_python(memrnn, without_figures):
    inputs = RANDOM.normal(size=(6, 20, 2))
    hidden = np.dstack([np.roll(inputs, 1, axis=1), RANDOM.normal(size=(6, 20, 18))])
    np.savez("a.npz", inputs=inputs, hidden=hidden)
    assert "or more)" in memrnn("assess", "a.npz")[1]
    written = pd.read_csv("report/summary.csv").capacity_high[0]
    assert written == memory_capacity(inputs, hidden).high == np.inf


def test_the_users_plot_settings_do_not_reach_the_page(memrnn, tmp_path):
    np.savez("a.npz", inputs=X, hidden=np.roll(X, 1, axis=1))
    memrnn("assess", "a.npz", "--out", "usual")
    with mpl.rc_context({"text.usetex": True, "lines.linewidth": 9, "svg.fonttype": "none"}):
        assert memrnn("assess", "a.npz", "--out", "theirs")[0] == 0
    assert len({page.read_bytes() for page in tmp_path.glob("*/report.html")}) == 1


def test_each_answer_is_told_before_the_next_is_measured(run, corpus, tmp_path, monkeypatch):
    events, real = [], assessing.profile_of

    def watched(*arguments, on_measure, **options):
        def note(name, profile):
            events.append(name)
            on_measure(name, profile)

        return real(*arguments, on_measure=note, **options)

    monkeypatch.setattr(assessing, "profile_of", watched)
    probing = {"max_context": 8, "positions": 40}
    assessor = assessing.Assessor(
        ["gradient", "price"], probing, 0, "pca", None, None, events.append
    )
    found = assessor.of_run(run, corpus, tmp_path)
    assert events[:2] == ["price", found.conclusion]
    assert events[-2] == "gradient"
    assert [event for event in events if " " in event] == found.paragraphs()
    assert (found.profile.measures, found.hulls) == (["price", "gradient"], None)


def test_a_network_that_has_not_learnt_gets_no_advice_on_relying_on_it(
    memrnn, corpus, tmp_path, without_figures
):
    save_run(
        train(corpus, TrainingConfig(lr=1e-3, min_lr=1e-4, epochs=1, width=4)),
        tmp_path / "r.safetensors",
    )
    output = memrnn("assess", "r.safetensors", "--measures", "price", "--positions", 40)[1]
    assert "This network has not learnt the text" in output
    assert "What next? Train it again" in output
