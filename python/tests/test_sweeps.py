import multiprocessing
import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import command, market, project_of

import tertulia

GRID = {"sellers": np.arange(1, 3), "mood": ["calm", "a, b"]}


def files(folder):
    found = (path for path in Path(folder).rglob("*") if path.suffix in (".csv", ".svg"))
    return {path.relative_to(folder): path.read_bytes() for path in found}


class Counting(Executor):
    """Does each job at once, and breaks after some of them."""

    def __init__(self, most=1000):
        self.most, self.jobs = most, 0

    def submit(self, function, /, *arguments):
        future = Future()
        self.jobs += 1
        if self.jobs > self.most:
            future.set_exception(OSError("the cluster is gone"))
        else:
            future.set_result(function(*arguments))
        return future


def test_a_sweep_gives_the_commands_rows_and_files():
    market()
    project = tertulia.Project.load("market")
    options = ["--set=sellers=1,2", '--set=mood=calm,"a, b"', "--seeds=3", "--sample=1s"]
    command("sweep", "market", *options, "--out=theirs")
    runs = tertulia.sweep(project, parameters=GRID, seeds=3, sample=1, folder="ours")
    pd.testing.assert_frame_equal(runs, pd.read_csv("theirs/runs.csv"))
    assert files("ours") == files("theirs")
    assert runs.equals(tertulia.sweep(project, parameters=GRID, seeds=3))
    records = tertulia.read_records("ours")
    assert len(records["sales"]) == 3 * runs["sellers"].sum()
    assert list(records) == ["sales", "series"]
    assert (
        "12 of 12 runs were done before"
        in command("sweep", "market", *options, "--out=ours").stderr
    )


def test_cases_seeds_and_named_experiments():
    cases = [{"sellers": 1, "mood": "calm"}, {"sellers": 3, "mood": "NA"}]
    runs = tertulia.sweep(market(), cases=cases, seeds=[7, 3], until=1.5)
    rows = runs[["sellers", "mood", "seed"]].to_numpy().tolist()
    assert rows == [[1, "calm", 7], [1, "calm", 3], [3, "NA", 7], [3, "NA", 3]]
    assert set(runs["status"]) == {"stopped"}

    Path("market/experiments.toml").write_text(
        "seeds = 2\n[experiments.size]\ngrid.sellers = [4, 5]"
    )
    project = tertulia.Project.load("market")
    assert list(tertulia.sweep(project, experiment="size")["sellers"]) == [4, 4, 5, 5]
    with pytest.raises(tertulia.Error, match="the experiments are: size"):
        tertulia.sweep(project, experiment="sizes")


def test_a_sweep_that_cannot_start_raises():
    with pytest.raises(tertulia.Error, match="ana.asl:1"):
        tertulia.sweep(project_of("+!go <- ("))
    with pytest.raises(tertulia.Error, match="no values to try"):
        tertulia.sweep(market(), parameters={"sellers": []})
    with pytest.raises(tertulia.Error, match="no seeds"):
        tertulia.sweep(market(), seeds=0)


def test_a_broken_executor_loses_no_finished_run():
    with pytest.raises(OSError, match="the cluster is gone"):
        tertulia.sweep(market(), seeds=8, folder="out", executor=Counting(most=5))
    executor = Counting()
    runs = tertulia.sweep(market(), seeds=8, folder="out", executor=executor)
    assert executor.jobs == 3
    assert runs.equals(tertulia.sweep(market(), seeds=8))
    tertulia.sweep(market(), seeds=8, folder="out", fresh=True, executor=executor)
    assert executor.jobs == 3 + 8


def invert(number):
    return 1 / round(number)


def test_an_exception_fails_only_its_run_in_another_process(caplog):
    project = project_of("!go.\n+!go <- my.invert(math.random, X); .metric_set(x, X).")
    project.add_action("my.invert", invert)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        runs = tertulia.sweep(project, seeds=8, executor=executor)
    assert set(runs["status"]) == {"finished", "failed"}
    for error in runs["error"].dropna():
        assert error.startswith("ana.asl:2") and "ZeroDivisionError" in error
    assert "return 1 / round(number)" in caplog.text
    assert runs.equals(tertulia.sweep(project, seeds=8))


def test_dask_loses_and_doubles_no_row_when_a_worker_is_killed(tmp_path):
    from distributed import Client, LocalCluster

    calls, death = tmp_path / "calls", tmp_path / "death"
    calls.mkdir()
    parent = os.getpid()

    def work(number):
        if os.getpid() != parent:
            (calls / f"{os.getpid()}-{number}").touch()
            if len(list(calls.iterdir())) > 10:
                try:
                    death.touch(exist_ok=False)
                except FileExistsError:
                    return number
                os.kill(os.getpid(), 9)
        return number

    source = "!go. +!go <- my.work(math.random, X); .metric_set(x, X); .record(draws, [x(X)])."
    project = project_of(source)
    project.add_action("my.work", work)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster, timeout=120) as client:
        runs = tertulia.sweep(project, seeds=40, folder="out", executor=client.get_executor())
    assert death.exists()
    assert runs.equals(tertulia.sweep(project, seeds=40))
    assert list(tertulia.read_records("out")["draws"]["seed"]) == list(range(40))
    assert Path("out/journal.jsonl").read_text().count('{"run":') == 40
