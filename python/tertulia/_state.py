"""What a simulation and a debugger share: asking a run, and changing it between rounds."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tertulia import _native
from tertulia._arguments import PathLike, whole
from tertulia._atom import Atom
from tertulia._host import Host
from tertulia._native import Term
from tertulia._project import Project, configured, has_python, program

if TYPE_CHECKING:
    from pandas import DataFrame
    from typing_extensions import Self

LOGGER = logging.getLogger("tertulia")
SERIES = "series"


class _Log:
    """Apart from its run, which would otherwise be in a cycle that Python cannot collect."""

    def __init__(self, echo: bool) -> None:
        self.lines: list[str] = []
        self.warnings: list[str] = []
        self.echo = echo

    def __call__(self, lines: list[str], warnings: list[str]) -> None:
        self.lines += lines
        self.warnings += warnings
        if self.echo and lines:
            print(*lines, sep="\n", flush=True)
        for warning in warnings:
            LOGGER.warning("%s", warning)


class State:
    """A run between two rounds."""

    def __init__(
        self,
        project: Project,
        *,
        seed: int,
        parameters: Mapping[str, object] | None,
        checkpoint: PathLike | None,
        threads: int | None,
        sample: float | None,
        debug: bool,
        echo: bool,
    ) -> None:
        if checkpoint is not None and (seed or parameters):
            raise ValueError("a checkpoint carries its own seed and parameters")
        project = configured(project, parameters)
        if threads is None:
            # Callbacks then come in the order of the agents, on the caller's thread.
            threads = 1 if has_python(project) else _native.cores()
        self._project, self._seed, self._log = project, whole("seed", seed), _Log(echo)
        self._hosts: list[Host] = []
        self._exit_status: int | None = None
        # Why a new run with the same seed would differ from this one.
        self._obstacle = None if checkpoint is None else "was opened from a checkpoint"
        self._native = _native.Simulation(
            program(project, self._hosts),
            self._seed,
            checkpoint,
            whole("threads", threads, least=1),
            sample,
            debug,
            self._log,
        )

    @property
    def output(self) -> list[str]:
        """What has been printed so far, each as ``"[agent] text"``."""
        return self._log.lines

    @property
    def warnings(self) -> list[str]:
        """The warnings so far. They also go to the logger ``tertulia``."""
        return self._log.warnings

    @property
    def metrics(self) -> dict[str, float]:
        """The metrics so far, as ``--metrics`` writes them."""
        return self._native.metrics()

    @property
    def records(self) -> "dict[str, DataFrame]":
        """A frame for each table of ``.record``, with the columns ``time``, ``agent`` and its own."""
        return {name: self._table(name) for name in self._native.table_names() if name != SERIES}

    def _table(self, name: str) -> "DataFrame":
        # The command and the workers of a sweep start faster without pandas.
        from pandas import DataFrame

        return DataFrame(self._native.table(name))

    @property
    def agents(self) -> list[Atom]:
        """The names of the living agents, oldest first."""
        return self._native.agents()

    @property
    def time(self) -> float:
        """The time on the run's clock, in seconds."""
        return self._native.counts()[0]

    @property
    def rounds(self) -> int:
        """The number of completed rounds."""
        return self._native.counts()[1]

    @property
    def failed_goals(self) -> int:
        """How many goals have failed with no handler."""
        return self._native.counts()[2]

    @property
    def finished(self) -> bool:
        """Whether the program has stopped, or has nothing left to do."""
        return self._exit_status is not None

    @property
    def exit_status(self) -> int | None:
        """The status that ``.stopMAS`` gave, or else 0. None until the run has finished."""
        return self._exit_status

    @property
    def world(self) -> Any:
        """This run's instance of the project's `World` class, or None if it has no such world."""
        return self._hosts[-1].world if self._hosts else None

    @property
    def world_report(self) -> str | None:
        """The text that the command prints at the end of the run, if the world has one."""
        return self._native.world_report()

    def query(self, agent: str, formula: str) -> list[dict[str, Any]]:
        """Every answer to a formula, as the values of its variables. It changes nothing.

        ``query("ana", "price(X, P) & P < 3")`` may give ``[{"X": Atom("tea"), "P": 2}]``.
        """
        return self._native.query(agent, formula)

    def add_belief(self, agent: str, belief: Term | str) -> None:
        """Does ``+belief`` in an agent."""
        self._native.add_belief(agent, belief)
        self._note_change()

    def remove_belief(self, agent: str, belief: Term | str) -> None:
        """Does ``-belief`` in an agent."""
        self._native.remove_belief(agent, belief)
        self._note_change()

    def add_goal(self, agent: str, goal: Term | str) -> None:
        """Gives an agent a goal, which is written without ``!``."""
        self._native.add_goal(agent, goal)
        self._note_change()

    def send(self, agent: str, performative: str, content: object, sender: str = "user") -> None:
        """Sends an agent a message, such as a ``"tell"``. A `str` content is the text of a term."""
        self._native.send(sender, agent, performative, content)
        self._note_change()

    def load(self, agent: str, source: str) -> None:
        """Adds the beliefs, rules, goals and plans of an AgentSpeak text to an agent."""
        self._native.load(agent, source)
        self._note_change()

    def add_agent(self, name: str, source: str) -> None:
        """Adds an agent with this AgentSpeak text."""
        self._native.add_agent(name, source)
        self._note_change()

    def _note_change(self) -> None:
        self._exit_status, self._obstacle = None, "was changed from Python"

    def save(self, path: PathLike) -> None:
        """Writes a checkpoint, as ``--save`` does."""
        self._native.save(path)

    def close(self) -> None:
        """Lets a world in Python, Java or another process finish. The results can still be read."""
        self._native.finish_world()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, kind: object, exception: object, traceback: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "finished" if self.finished else "paused"
        moment = f"after {self.rounds} rounds, at {self.time:g} s"
        return f"<tertulia.{type(self).__name__} {self._project.name!r}, {state} {moment}>"
