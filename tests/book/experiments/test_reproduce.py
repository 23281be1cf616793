import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from signal import SIGINT

import pandas as pd
import psutil
import pytest

from memrnn_lib.book.experiments import reproduction
from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.errors import InputError
from memrnn_lib.runs import runner
from memrnn_lib.runs.jobs import Work, training_job
from memrnn_lib.runs.workers import run_job
from memrnn_lib.store import Store, formats, read_record
from memrnn_lib.training.config import CELLS, TrainingConfig

# Waits in the second epoch for as long as the file "hold" exists, so a test can kill it there.
HELD_UNIT = """
    import os, pathlib, time
    HERE = pathlib.Path(__file__).parent

    class Unit(nn.GRU):
        def forward(self, x, h=None):
            cache = pathlib.Path(os.environ["MEMRNN_CACHE"])
            while (HERE / "hold").exists() and any(cache.rglob("checkpoints/*.safetensors")):
                (HERE / f"held-{os.getpid()}").touch()
                time.sleep(0.05)
            return super().forward(x, h)
"""


def wait_for(condition):
    deadline = time.monotonic() + 400
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


def held_process(folder):
    return int(wait_for(lambda: list(folder.glob("held-*")))[0].name.removeprefix("held-"))


@pytest.fixture
def plan(tmp_path, text_file):
    def write(settings, studies="[]"):
        (tmp_path / "plan.yml").write_text(
            f"format_version: 1\nexperiments:\n  toy:\n    corpus: {text_file}\n"
            f"    settings: {{epochs: 3, width: 8, {settings}}}\n    studies: {studies}\n",
            encoding="utf-8",
        )
        return tmp_path / "plan.yml"

    return write


@pytest.fixture
def start():
    """Starts Python modules as processes, and ends them with the test."""
    with ExitStack() as stack:

        def process(*arguments, stderr=None, **environment):
            command = [sys.executable, "-m", *map(str, arguments)]
            started = stack.enter_context(
                subprocess.Popen(command, env=os.environ | environment, stderr=stderr)
            )
            stack.callback(started.kill)
            return started

        yield process


def assert_same_as_a_plain_run(plan_file, folder, tmp_path):
    jobs, plain = load_plan(path=plan_file), Store(tmp_path / "plain")
    for job in jobs:
        run_job(job, plain)
        ours, theirs = (
            formats.read_arrays(root / job.model_file)[0] for root in (folder, plain.cache)
        )
        assert formats.arrays_digest(ours) == formats.arrays_digest(theirs)
    table = reproduction.against_shipped(jobs, Store(folder), plain)
    assert len(table) >= 2 * len(jobs)
    assert (table.difference == 0).all()


def test_the_books_plan():
    jobs = [job for job in load_plan() if not job.is_retired]
    assert len({job.name for job in jobs}) == len(jobs) >= 44
    assert len(load_plan(["bptt"])) == len(load_plan(["wikitext-2-bptt"])) == 21
    assert all(
        690 <= job.config.bptt * job.config.batch_size <= 710 for job in load_plan(["equal-tokens"])
    )
    assert [job.config.cell for job in load_plan(["ptb-*-bptt5-seed0"])] == ["lstm", "gru", "vrnn"]
    with pytest.raises(InputError, match="Did you mean 'seeds'"):
        load_plan(["sedes"])


def test_experiments_may_be_named_between_commas_or_spaces(memrnn):
    spaced, commas = (
        memrnn("reproduce", "--list", "--only", *only)
        for only in (["main", "seeds"], ["main,seeds"])
    )
    assert spaced == commas
    assert "9 of 9 jobs to run" in commas[1]


def test_a_plans_units_may_have_settings_of_their_own(plan):
    jobs = load_plan(path=plan("lr: 2, cell: [ngram(words=3), 'delta(size=4, lr=5)']"))
    own = [(job.config.cell_args, job.config.lr) for job in jobs]
    assert own == [({"words": 3}, 2), ({"size": 4}, 5)]


def test_a_log_hears_of_a_long_job_now_and_then(plan, tmp_path, monkeypatch, capsys):
    def run_until_spoken_of(work):
        work.on_epoch(7)
        wait_for(lambda: f"; {work.job.name} epoch 7" in capsys.readouterr().out)

    monkeypatch.setattr(runner, "SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(Work, "do", run_until_spoken_of)
    here = runner.Machines()
    assert runner.work_through(load_plan(path=plan("lr: 5")), Store(tmp_path), here) == []


def test_jobs_on_a_text_with_a_long_name_are_told_apart(corpus):
    text = replace(corpus, name="a very long name " * 5)
    jobs = [training_job(text, TrainingConfig(cell, seed=s)) for cell in CELLS for s in (0, 1)]
    assert len({job.name for job in jobs}) == len({job.key for job in jobs}) == 6


def test_a_mistake_in_a_plan_is_placed(plan):
    with pytest.raises(InputError, match=r"experiment 'toy'.*Did you mean 'bptt'"):
        load_plan(path=plan("btpp: 5"))


@pytest.mark.slow
def test_a_failed_job_spares_the_rest_and_finished_ones_are_skipped(plan, memrnn, tmp_path):
    arguments = (
        "reproduce",
        "--plan",
        plan("lr: [1.0e+30, 5]", "[direct]"),
        "--out",
        "out",
        "--jobs",
        1,
    )
    code, output = memrnn(*arguments)
    assert code == 1
    assert "2 of 2 jobs to run" in output
    assert "FAILED: Training lstm diverged" in output
    assert pd.read_csv(tmp_path / "out/results/perplexity.csv").lr.tolist() == [5]
    (row,) = pd.read_csv(tmp_path / "out/results/memory.csv").itertuples()
    assert (row.model, row.state_size, row.unit_parameters) == ("lstm(lr=5)", 16, 576)
    assert row.context >= 1
    assert row.capacity > 0
    assert "1 of 2 jobs to run" in memrnn(*arguments, "--list")[1]


def test_a_result_outside_its_tolerance_is_reported(plan, tmp_path):
    (job,), ours, theirs = (
        load_plan(path=plan("lr: 5")),
        Store(tmp_path / "a"),
        Store(tmp_path / "b"),
    )
    run_job(job, ours)
    record = formats.read_record(ours.cache / job.result_files["training"])
    record["valid_ppl"] *= 1.04
    record["test_ppl"] *= 1.02
    formats.write_record(theirs.cache / job.result_files["training"], record)
    assert reproduction.against_shipped([job], ours, theirs).matches.tolist() == [False, True]


@pytest.mark.slow
def test_a_killed_runner_is_survived_by_two_that_share_its_cache(
    plan, unit_module, start, cache, tmp_path
):
    plan_file = plan(f"lr: 5, cell: '{unit_module(HELD_UNIT)}:Unit', seed: [0, 1]")
    command = "memrnn_lib", "reproduce", "--plan", plan_file, "--jobs", 1
    (tmp_path / "hold").touch()
    first = start(*command)
    worker = psutil.Process(held_process(tmp_path))
    first.kill()
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    (tmp_path / "hold").unlink()
    assert [process.wait() for process in [start(*command), start(*command)]] == [0, 0]
    assert_same_as_a_plain_run(plan_file, cache / "reproduced", tmp_path)


@pytest.mark.slow
def test_a_dead_worker_costs_only_its_job(plan, unit_module, memrnn):
    source = """
        import multiprocessing, os

        class Unit(nn.GRU):
            def forward(self, *arguments):
                if multiprocessing.parent_process():
                    os._exit(7)
                return super().forward(*arguments)
    """
    module = unit_module(source)
    code, output = memrnn(
        "reproduce", "--plan", plan(f"lr: 5, cell: ['{module}:Unit', gru]"), "--jobs", 1
    )
    assert code == 1
    assert "ended with code 7" in output
    assert "gru-bptt35-seed0-lr5-epochs3-width8 done" in output


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def scheduler(start):
    """The address and the process of a Dask scheduler that has no workers."""
    pytest.importorskip("distributed")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = start("dask", "scheduler", "--port", port, *LOOPBACK)
    wait_for(lambda: is_listening(port))
    return f"tcp://127.0.0.1:{port}", process


@pytest.mark.slow
def test_a_scheduler_that_dies_is_reported_in_one_line(plan, start, scheduler):
    address, process = scheduler
    command = "reproduce", "--plan", plan("lr: 5"), "--scheduler", address
    client = start("memrnn_lib", *command, stderr=subprocess.PIPE)
    assert b"Waiting for workers" in client.stderr.readline()
    process.kill()
    line, *more = client.stderr.read().decode().splitlines()
    assert not more, "\n".join([line, *more])
    assert (client.wait(), f"scheduler at {address} has gone" in line) == (1, True)


@pytest.mark.slow
def test_dask_equals_the_local_run_after_no_workers_a_killed_one_and_an_edit(
    plan, unit_module, start, scheduler, memrnn, tmp_path
):
    cell = f"{unit_module(HELD_UNIT)}:Unit"
    plan_file = plan(f"lr: 5, cell: '{cell}', seed: [0, 1]", "[indicators]")
    address, _ = scheduler
    command = "reproduce", "--plan", plan_file, "--scheduler", address, "--out", "out"
    client = start("memrnn_lib", *command, stderr=subprocess.PIPE)
    assert any(b"--nworkers=-1 --nthreads 1" in line for line in client.stderr)

    (tmp_path / "hold").touch()
    worker = "dask", "worker", address, "--nthreads", 1, "--no-nanny", *LOOPBACK
    workers = [start(*worker, MEMRNN_CACHE=str(tmp_path / disk)) for disk in ("disk1", "disk2")]
    {worker.pid: worker for worker in workers}[held_process(tmp_path)].kill()
    (tmp_path / "hold").unlink()
    assert client.wait(600) == 0
    assert len(list(tmp_path.glob("out/projections/*"))) == 2
    assert_same_as_a_plain_run(plan_file, tmp_path / "out", tmp_path)

    unit_module(HELD_UNIT.replace("forward(x, h)", "forward(x / 2, h)"))
    plan(f"lr: 5, cell: '{cell}'")
    assert memrnn(*command)[0] == 0
    assert_same_as_a_plain_run(plan_file, tmp_path / "out", tmp_path)
    records = map(read_record, tmp_path.glob("out/results/runs/*"))
    assert len({record["valid_ppl"] for record in records}) == 3


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent there")
def test_ctrl_c_stops_the_runner_and_its_worker(plan, start):
    command = start("memrnn_lib", "reproduce", "--plan", plan("lr: 5"), stderr=subprocess.PIPE)
    family = psutil.Process(command.pid)
    wait_for(lambda: any("spawn_main" in str(child.cmdline()) for child in family.children()))
    for process in [*family.children(), family]:  # as a terminal does
        process.send_signal(SIGINT)
    assert command.wait(60) == 130
    assert b"Traceback" not in command.stderr.read()  # which ends only when the worker has


def test_workers_report_their_epochs(plan, tmp_path):
    (job,), heard = load_plan(path=plan("lr: 5")), []
    outcomes = runner.Machines().run([job], Store(tmp_path), lambda *news: heard.append(news))
    assert list(outcomes) == [(job, None)]
    assert heard == [(job, 1), (job, 2), (job, 3)]
