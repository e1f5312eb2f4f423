"""Running a project, whole or in parts."""

import html
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from tertulia._arguments import (
    Duration,
    PathLike,
    interval,
    optional_seconds,
    optional_whole,
    whole,
)
from tertulia._errors import Error
from tertulia._project import Project, program
from tertulia._state import SERIES, State

if TYPE_CHECKING:
    from pandas import DataFrame

Clock = Literal["simulated", "real"]


class Simulation(State):
    """One run of a project, ready for its first round. The same seed gives the same run.

    With `checkpoint`, it goes on from that file, which carries its program, settings and seed.
    Only the Python code is then taken from the project.

    `sample` is the interval of `series`. With `echo`, the output is also printed as it comes. By
    default, agents reason on all cores if the project has no Python code, and else on one thread.
    """

    def __init__(
        self,
        project: Project,
        *,
        seed: int = 0,
        parameters: Mapping[str, object] | None = None,
        checkpoint: PathLike | None = None,
        sample: Duration | None = None,
        threads: int | None = None,
        echo: bool = False,
    ) -> None:
        self._is_sampled, self._is_closed = sample is not None, False
        super().__init__(
            project,
            seed=seed,
            parameters=parameters,
            checkpoint=checkpoint,
            threads=threads,
            sample=interval(sample),
            debug=False,
            echo=echo,
        )

    def run(
        self,
        *,
        until: Duration | None = None,
        max_rounds: int | None = None,
        clock: Clock = "simulated",
        speed: float | None = None,
    ) -> bool:
        """Runs to the end, to a time on the run's clock, or until so many rounds are over in all.

        `clock` and `speed` are the command's ``--clock`` and ``--speed``. Returns whether the run
        has finished. If it has not, or if Ctrl-C came between two rounds, another call goes on.
        """
        if clock not in ("simulated", "real"):
            raise ValueError(f'the clock is "simulated" or "real", not {clock!r}')
        if clock == "real":
            self._obstacle = "followed the real clock"
        bounds = optional_seconds(until), optional_whole("max_rounds", max_rounds)
        self._exit_status = self._native.run(*bounds, clock == "real", speed)
        return self.finished

    def step(self, rounds: int = 1) -> bool:
        """Runs so many more rounds, and returns whether the run has finished."""
        return self.run(max_rounds=self.rounds + whole("rounds", rounds))

    @property
    def series(self) -> "DataFrame":
        """The metrics over time: a row for each sample, with ``time`` and each metric."""
        if not self._is_sampled:
            raise Error('this run has no series: give it an interval, such as sample="1s"')
        return self._table(SERIES)

    def report(self) -> str:
        """The web page that ``--report`` writes, for the run so far.

        It is made by running the project again with the same seed, so callbacks are called again.
        """
        if self._obstacle:
            raise Error(f"this run has no report, because it {self._obstacle}")
        if self._hosts and self._hosts[-1].is_live:
            raise Error("this run has no report, because its world takes input from outside")
        title = self._project.name or "Tertulia"
        return self._native.report(program(self._project), self._seed, title)

    def close(self) -> None:
        """Lets a world in Python, Java or another process finish. The results can still be read."""
        self._is_closed = True
        super().close()

    def _repr_html_(self) -> str | None:
        if not (self.finished or self._is_closed):
            return None
        try:
            page = html.escape(self.report())
        except Error as error:
            return f"<pre>{html.escape(repr(self))}\n{html.escape(str(error))}</pre>"
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def run(
    project: Project,
    *,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    until: Duration | None = None,
    max_rounds: int | None = None,
    sample: Duration | None = None,
    clock: Clock = "simulated",
    speed: float | None = None,
    threads: int | None = None,
    echo: bool = False,
) -> Simulation:
    """Runs a project as ``tertulia run`` does, and returns the closed run with its results.

    The arguments are those of `Simulation` and `Simulation.run`. A notebook shows the result as
    its report.
    """
    with Simulation(
        project, seed=seed, parameters=parameters, sample=sample, threads=threads, echo=echo
    ) as simulation:
        simulation.run(until=until, max_rounds=max_rounds, clock=clock, speed=speed)
    return simulation
