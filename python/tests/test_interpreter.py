"""What a run does to the Python around it."""

import logging
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import COMMAND, command, market, project_of

import tertulia

ENDLESS = "!go. +!go <- .print(started); !loop. +!loop <- !loop."

on_unix = pytest.mark.skipif(os.name != "posix", reason="it sends a signal")


class OnWarning(logging.Handler):
    """Calls a function on another thread once a run has warned, and so is under way."""

    def __init__(self, function):
        super().__init__()
        self.thread = threading.Thread(target=function)

    def emit(self, record):
        if "failed" in record.getMessage():
            self.thread.start()

    def __enter__(self):
        logging.getLogger("tertulia").addHandler(self)

    def __exit__(self, *_):
        logging.getLogger("tertulia").removeHandler(self)
        self.thread.join()


@pytest.mark.parametrize("kind", [tertulia.Simulation, tertulia.Debugger])
def test_other_threads_go_on_and_ctrl_c_pauses_a_run(kind):
    run = kind(project_of("!fail. +!fail <- .fail. " + ENDLESS))
    with OnWarning(lambda: signal.raise_signal(signal.SIGINT)), pytest.raises(KeyboardInterrupt):
        run.run()
    rounds = run.rounds
    run.run(max_rounds=rounds + 5)
    assert (run.output, run.rounds) == (["[ana] started"], rounds + 5)


def test_ctrl_c_wakes_a_run_that_sleeps_on_the_real_clock():
    run = tertulia.Simulation(project_of("!fail. +!fail <- .fail. !go. +!go <- .wait(1e9)."))
    with OnWarning(lambda: signal.raise_signal(signal.SIGINT)), pytest.raises(KeyboardInterrupt):
        run.run(clock="real")


def test_the_gil_is_free_while_one_long_step_runs():
    run = tertulia.Simulation(project_of(""))
    thread = threading.Thread(target=run.query, args=("ana", ".range(X, 1, 1000000) & X < 0"))
    thread.start()
    with pytest.raises(tertulia.Error, match="this run is busy"):
        while thread.is_alive():
            _ = run.rounds
    thread.join()


def test_ctrl_c_inside_a_callback_is_raised_as_it_is():
    project = project_of("!go. +!go <- my.wait.")
    project.add_action("my.wait", lambda: signal.raise_signal(signal.SIGINT), returns=False)
    for start in tertulia.run, tertulia.sweep:
        with pytest.raises(KeyboardInterrupt):
            start(project)


def interrupted(*arguments):
    """Sends Ctrl-C to a process after its first line."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        return process.communicate()[1], process.returncode


@on_unix
def test_ctrl_c_stops_the_endless_runs_of_a_sweep():
    script = f"""if True:
        import threading
        from concurrent.futures import ThreadPoolExecutor
        import tertulia

        class Announcing(ThreadPoolExecutor):
            def submit(self, function, *arguments):
                # An interrupt while the executor starts its thread can hang Python itself.
                future = super().submit(function, *arguments)
                threading.Timer(0.2, lambda: print(flush=True)).start()
                return future

        project = tertulia.Project()
        project.add_agent("ana", {ENDLESS!r})
        with Announcing(1) as executor:
            tertulia.sweep(project, executor=executor)
    """
    assert interrupted(sys.executable, "-c", script)[0].endswith("KeyboardInterrupt\n")


@on_unix
def test_the_command_handles_ctrl_c_itself():
    Path("ana.asl").write_text(ENDLESS)
    errors, status = interrupted(COMMAND, "run", "ana.asl", "--save=run.checkpoint")
    assert (status, errors.split()[0], errors.count("\n")) == (130, "interrupted", 1)
    assert Path("run.checkpoint").exists()


def test_the_commands_workers_import_nothing_from_the_project():
    market()
    for module in "random", "tertulia", "signal":
        Path(f"{module}.py").write_text("raise SystemExit(9)")
    assert "2 runs are in" in command("sweep", "market", "--seeds=2").stderr
    assert command("--version").stdout == f"tertulia {tertulia.__version__}\n"


def test_a_panic_loses_only_its_run():
    run = tertulia.Simulation(market())
    with pytest.raises(tertulia.Error, match="Tertulia itself failed: this panic"):
        run._native.panic()
    with pytest.raises(tertulia.Error, match="has failed in this run"):
        run.run()
    assert tertulia.run(market()).finished
