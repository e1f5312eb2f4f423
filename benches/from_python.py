"""Times runs from Python beside the command's, and a Python world beside the same one as a process.

It needs a release build of the package. The runs are interleaved, and their results compared.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tertulia

PROGRAMS = Path(__file__).parent / "programs"
ACTIONS = 20_000

Metrics = dict[str, float]


class Counter(tertulia.World):
    count = 0

    def update(self, round: tertulia.Round, context: tertulia.Context) -> None:
        for action in round.actions:
            self.count += action.args[0]
            context.set_percept(tertulia.Term("count", self.count))
            context.succeed(action)


def counting(as_process: bool) -> Metrics:
    project = tertulia.Project()
    loop = f"for (.range(_, 1, {ACTIONS})) {{ add(1) }}; ?count(N); .metric_set(count, N)"
    project.add_agent("ana", f"!go. +!go <- {loop}.")
    if as_process:
        project.set_world("process", command=[sys.executable, __file__, "--serve"])
    else:
        project.set_world(Counter)
    return tertulia.run(project).metrics


def by_command(command: str, *arguments: str) -> Metrics:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "metrics.json")
        line = [command, "run", *arguments, "--threads=1", f"--metrics={file}"]
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
        metrics: Metrics = json.loads(file.read_text())
    return metrics


def by_python(load: Callable[[], tertulia.Project], **parameters: int) -> Metrics:
    return tertulia.run(load(), parameters=parameters, threads=1).metrics


def clocks() -> tuple[float, float]:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime


def compare(title: str, repeats: int, *runs: Callable[[], Metrics]) -> None:
    """Prints the median times of two runs, and the first's as a multiple of the second's."""
    times: list[list[list[float]]] = [[], []]
    for _ in range(repeats):
        results = []
        for run, own in zip(runs, times, strict=True):
            before = clocks()
            results.append(run())
            own.append([end - start for start, end in zip(before, clocks(), strict=True)])
        if results[0] != results[1]:
            sys.exit(f"error: the results of {title} differ: {results}")
    for index, clock in enumerate(["wall", "CPU"]):
        first, second = (statistics.median(it[index] for it in own) for own in times)
        print(f"{title:28} {clock:4} {first:7.3f} s {second:7.3f} s {first / second:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tertulia", default="tertulia", help="the command to compare with")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        return tertulia.serve(Counter)
    command = partial(by_command, options.tertulia)
    print("Python, the command, and their ratio")
    bar = partial(by_python, partial(tertulia.Project.example, "bar"), customers=1000)
    compare("bar", options.repeats, bar, partial(command, "--example=bar", "--set=customers=1000"))
    for folder in sorted(PROGRAMS.iterdir()):
        ours = partial(by_python, partial(tertulia.Project.load, folder))
        compare(folder.name, options.repeats, ours, partial(command, str(folder)))
    print("A world as a process, in this process, and their ratio")
    worlds = partial(counting, True), partial(counting, False)
    compare(f"{ACTIONS:,} actions", options.repeats, *worlds)


if __name__ == "__main__":
    main()
