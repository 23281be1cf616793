"""The files in data/ are of format version 1, so these also show that it still opens."""

import math
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from shapely_oracle import shapely_indicators

import memrnn_lib
from memrnn_lib import (
    TrainingConfig,
    get_projection,
    get_run,
    load_corpus,
    load_run,
    memory_indicators,
)
from memrnn_lib.book.experiments.plan import load_jobs, load_plan
from memrnn_lib.book.experiments.results import find_study
from memrnn_lib.runs.tables import perplexity_table
from memrnn_lib.store import Store, read_record
from memrnn_lib.training.config import CELLS
from memrnn_lib.training.loop import mean_loss, next_rate

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("cell", CELLS)
def test_shipped_weights_and_positions_give_the_recorded_numbers(cell):
    corpus, config = load_corpus("ptb"), TrainingConfig(cell)
    run = get_run(corpus, config)
    plane = get_projection(run, corpus)
    assert run.source == plane.source == "read from a recorded run"
    assert math.exp(mean_loss(run.model, corpus.valid)) == pytest.approx(run.valid_ppl, rel=1e-3)
    assert plane.hidden.shape == (len(corpus.valid) // 35, 35, 2)
    recorded = find_study("indicators", "ptb", config)["indicators"].set_index("window")
    np.testing.assert_allclose(memory_indicators(plane.inputs, plane.hidden), recorded, atol=1e-6)
    x, h = plane.inputs[:10].astype(float), plane.hidden[:10].astype(float)
    expected = shapely_indicators(x, h, range(1, 36))
    np.testing.assert_allclose(memory_indicators(x, h)[list(expected)], expected, atol=1e-9)


def test_every_shipped_model_opens_and_was_trained_to_the_stopping_rule():
    runs = [load_run(path) for path in ROOT.glob("data/models/*.safetensors")]
    assert len(runs) >= 3
    assert all(next_rate(run.record["history"], run.config) is None for run in runs)


def test_every_planned_result_is_recorded():
    shipped = Store(ROOT / "data")
    assert not [job.name for job in load_jobs() if job.missing_steps(shipped)], "run 'make record'"


def test_every_recorded_run_was_trained_to_the_stopping_rule():
    shipped = Store(ROOT / "data")
    for job in load_plan():
        if found := shipped.find(job.result_files["training"]):
            record = read_record(found[0])
            assert "diverged" in record or not next_rate(record["history"], job.config), job.name


def test_the_data_is_small_and_all_of_it_is_planned():
    planned = {name for job in load_jobs(optional=True) for name in job.readable_files}
    assert {
        p.relative_to(ROOT / "data").as_posix() for p in ROOT.glob("data/results/*/*")
    } <= planned
    assert sum(path.stat().st_size for path in ROOT.glob("data/**/*.*")) < 50e6
    shipped = pd.read_csv(ROOT / "data/results/perplexity.csv").fillna({"cell_args": ""})
    expected = perplexity_table(load_plan(optional=True))
    pd.testing.assert_frame_equal(shipped, expected, check_dtype=False)


def test_the_recorded_capacities_count_every_direction_and_so_compare():
    assert pd.read_csv(ROOT / "data/results/memory.csv").capacity_directions.isna().all()


def test_the_readme_gives_the_first_pages_findings_with_links_that_work():
    script = runpy.run_path(str(ROOT / "scripts/update_readme.py"))
    (block,) = script["BLOCK"].findall((ROOT / "README.md").read_text(encoding="utf-8"))
    assert block == script["findings"](), "run 'python scripts/update_readme.py'"
    links = re.findall(r"\]\(([^#)]+)", block)
    assert len(links) >= 5 and all((ROOT / link).exists() for link in links)


def test_the_public_names_exist_and_are_documented():
    page = (ROOT / "book/api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"auto\w+:: (\w+)", page)) == sorted(memrnn_lib.__all__)
    for name in memrnn_lib.__all__:
        assert ">>> " in getattr(memrnn_lib, name).__doc__, f"{name} needs an example"
