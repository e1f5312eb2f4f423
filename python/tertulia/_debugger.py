"""Breakpoints, going back, and explanations."""

from collections.abc import Mapping
from dataclasses import dataclass

from tertulia._arguments import PathLike, optional_whole, whole
from tertulia._project import Project
from tertulia._state import State


@dataclass(frozen=True)
class Hit:
    """What an agent did or is about to do, at which the debugger has stopped."""

    breakpoint: int | None
    agent: str
    description: str
    """Worded to follow the agent's name. The wording may change."""
    file: str | None
    line: int | None


class Debugger(State):
    """A run that can stop at breakpoints, go back and explain itself, as in ``tertulia repl``.

    The arguments are those of `Simulation`. A change, such as `add_belief`, counts as a round and
    discards any later rounds. Going back and explaining replay rounds, which prints nothing but
    calls Python's actions and utilities again.
    """

    def __init__(
        self,
        project: Project,
        *,
        seed: int = 0,
        parameters: Mapping[str, object] | None = None,
        checkpoint: PathLike | None = None,
        echo: bool = False,
    ) -> None:
        super().__init__(
            project,
            seed=seed,
            parameters=parameters,
            checkpoint=checkpoint,
            threads=1,
            sample=None,
            debug=True,
            echo=echo,
        )

    def add_breakpoint(self, text: str) -> int:
        """Sets a breakpoint, written as after ``:break``, and returns its number."""
        return self._native.add_breakpoint(text)

    def remove_breakpoint(self, number: int) -> bool:
        """Removes a breakpoint, and returns whether there was one with this number."""
        return self._native.remove_breakpoint(number)

    def run(self, *, max_rounds: int | None = None) -> list[Hit]:
        """Runs to a breakpoint, the end or a round, and returns the breakpoints that were hit."""
        hits, self._exit_status = self._native.debug(optional_whole("max_rounds", max_rounds), True)
        return [Hit(*hit) for hit in hits]

    def run_backwards(self) -> list[Hit]:
        """Runs back to the latest breakpoint, or else to the start."""
        self._exit_status = None
        return [Hit(*hit) for hit in self._native.run_backwards()]

    def go_to(self, round: int) -> None:
        """Goes back or forwards to the moment when so many rounds are over, past any breakpoint."""
        _, self._exit_status = self._native.debug(whole("round", round), False)

    def why(self, agent: str, subject: str) -> str:
        """Explains a goal, belief, action, message, failure or decision, as ``:why`` does.

        The text is for people, and its wording may change.
        """
        return "\n".join(self._native.why(agent, subject))
