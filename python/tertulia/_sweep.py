"""Sweeps, on threads or on any executor."""

import io
import os
import queue
import traceback
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tertulia import _native
from tertulia._arguments import (
    Duration,
    PathLike,
    interval,
    optional_seconds,
    optional_whole,
    setting,
    whole,
)
from tertulia._errors import Error
from tertulia._project import Project, configured, has_python, program
from tertulia._state import LOGGER

if TYPE_CHECKING:
    from pandas import DataFrame

# A run's result, and the traceback of the callback that made it fail.
Outcome = tuple[bytes, str | None]

# Enough to keep a cluster busy, and few enough for its scheduler.
MOST_SUBMITTED = 4096
# One more than a sweep may have.
TOO_MANY_SEEDS = 10_000_001

# The sweeps of this process that have ended while runs were under way, which must then stop too.
_abandoned: set[bytes] = set()


class Design(NamedTuple):
    experiment: str | None
    grid: list[tuple[str, list[str]]]
    cases: list[list[tuple[str, str]]]
    seeds: list[int] | None
    until: float | None
    max_rounds: int | None
    sample: float | None
    strict: bool


def sweep(
    project: Project,
    *,
    parameters: Mapping[str, object] | None = None,
    cases: Sequence[Mapping[str, object]] = (),
    seeds: int | Iterable[int] | None = None,
    experiment: str | None = None,
    until: Duration | None = None,
    max_rounds: int | None = None,
    strict: bool = False,
    sample: Duration | None = None,
    folder: PathLike | None = None,
    fresh: bool = False,
    executor: Executor | None = None,
) -> "DataFrame":
    """Runs every combination of settings with every seed, and returns the rows of ``runs.csv``.

    `parameters` has a value, or the values to try, for each parameter. `cases` lists settings that
    change together, each of which is run with that whole grid. `seeds` is a count from 0 or the
    seeds themselves, and is 10 by default. `experiment` names one of the project's own, which the
    other arguments then override.

    With `folder`, the journal, tables, records and plots are written as by ``tertulia sweep``. The
    runs that it already holds are not done again, unless they failed or `fresh` is true.

    `executor` is any `concurrent.futures.Executor`. By default the runs use a thread for each
    core, or only this thread if the project has Python code. A run that fails is a row with the
    status ``failed``. An exception of the executor ends the sweep.
    """
    if folder is None and (sample is not None or fresh):
        raise ValueError("`sample` and `fresh` need a `folder` for the sweep's files")
    project = configured(project, None)
    design = Design(
        experiment,
        [(name, _values(values)) for name, values in (parameters or {}).items()],
        [[(name, setting(value)) for name, value in case.items()] for case in cases],
        _seeds(seeds),
        optional_seconds(until),
        optional_whole("max_rounds", max_rounds),
        interval(sample),
        strict,
    )
    tracebacks: list[str] = []

    with ExitStack() as stack:
        if executor is None and not has_python(project):
            executor = stack.enter_context(ThreadPoolExecutor(_native.cores()))

        def execute(warnings: list[str], jobs: list[bytes]) -> Iterator[bytes]:
            for warning in warnings:
                LOGGER.warning("%s", warning)
            outcomes = stack.enter_context(closing(_outcomes(project, jobs, executor)))
            for result, cause in outcomes:
                if cause and not tracebacks:
                    tracebacks.append(cause)
                yield result

        table = _native.sweep(program(project), design, folder, fresh, execute)

    runs = _read(io.StringIO(table))
    _warn_of_failures(runs, tracebacks)
    return runs


def read_records(folder: PathLike) -> "dict[str, DataFrame]":
    """A frame for each table that the runs of a sweep have recorded in its folder.

    Each has ``seed`` and the parameters as its first columns. With `sample`, one is ``series``.
    """
    if not Path(folder, "runs.csv").is_file():
        raise Error(f"`{folder}` holds no finished sweep")
    return {path.stem: _read(path) for path in sorted(Path(folder, "records").glob("*.csv"))}


def _read(table: Path | io.StringIO) -> "DataFrame":
    import pandas

    # Older versions can read a number one bit off, unless they are told not to.
    is_old = tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1)
    exact: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
    # Only an empty cell is missing: "NA" may be a name.
    frame: DataFrame = pandas.read_csv(table, keep_default_na=False, na_values=[""], **exact)
    return frame


def _values(values: object) -> list[str]:
    if isinstance(values, set | frozenset | Mapping):
        raise TypeError(f"give the values to try as a list, in their order, not {values!r}")
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [setting(value) for value in values]
    return [setting(values)]


def _seeds(seeds: int | Iterable[int] | None) -> list[int] | None:
    if seeds is None:
        return None
    listed = seeds if isinstance(seeds, Iterable) else range(whole("seeds", seeds))
    return [whole("seed", seed) for seed in islice(listed, TOO_MANY_SEEDS)]


def _warn_of_failures(runs: "DataFrame", tracebacks: list[str]) -> None:
    errors = runs["error"][runs["status"] == "failed"]
    if len(errors):
        cause = "".join(f"\n{it}" for it in tracebacks).rstrip()
        message = "%d of %d runs failed; the first: %s%s"
        LOGGER.warning(message, len(errors), len(runs), errors.iloc[0], cause)
    if troubled := int((runs["failed_goals"] > 0).sum()):
        LOGGER.warning("in %d of %d runs a goal failed with no handler", troubled, len(runs))


def _run(project: Project, job: bytes, sweep_id: bytes) -> Outcome:
    def check() -> None:
        if sweep_id in _abandoned:
            raise Error("the sweep has ended")

    result, exception = _native.run_job(program(project), job, check)
    return result, None if exception is None else "".join(traceback.format_exception(exception))


def _outcomes(
    project: Project, jobs: list[bytes], executor: Executor | None
) -> Generator[Outcome, None, None]:
    # It also keeps an executor that remembers results, as Dask does, from reusing older ones.
    sweep_id = os.urandom(16)
    if executor is None:
        yield from (_run(project, job, sweep_id) for job in jobs)
        return
    waiting = iter(jobs)
    submitted: set[Future[Outcome]] = set()
    done: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
    try:
        while True:
            for job in islice(waiting, MOST_SUBMITTED - len(submitted)):
                future = executor.submit(_run, project, job, sweep_id)
                submitted.add(future)
                future.add_done_callback(done.put)
            if not submitted:
                return
            finished = None
            # On Windows, Ctrl-C cannot end a wait that has no timeout.
            with suppress(queue.Empty):
                finished = done.get(timeout=0.2)
            if finished is not None:
                submitted.discard(finished)
                yield finished.result()
    except BaseException:
        _abandoned.add(sweep_id)
        for future in submitted:
            future.cancel()
        raise
