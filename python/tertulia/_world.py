"""Worlds that are written in Python."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from tertulia._arguments import Duration, seconds
from tertulia._atom import Atom
from tertulia._feed import Feed
from tertulia._native import Term, term_of

Effect = dict[str, Any]


@dataclass
class Setup:
    """What a world is built from."""

    seed: int
    agents: list[Atom]
    """The project's agents, in order."""
    settings: dict[str, Any]
    random: random.Random
    """Random numbers that follow from the seed."""


@dataclass(slots=True)
class Action:
    """Something that an agent does. Its intention waits until the world answers."""

    id: int
    agent: Atom
    term: Term

    @property
    def name(self) -> str:
        """The action's name."""
        return self.term.name

    @property
    def args(self) -> tuple[Any, ...]:
        """Its arguments, with None for a free variable."""
        return self.term.args


@dataclass(slots=True)
class Round:
    """All that has happened to a world since its last update."""

    now: float
    """The time on the run's clock, in seconds."""
    joined: list[Atom]
    """New agents. In the first update these are the project's."""
    left: list[Atom]
    actions: list[Action]
    """The new actions, in the order of the agents."""
    deferred: list[Action]
    """Actions that were postponed with `Context.defer`, and are now due."""
    cancelled: list[Action]
    """Unanswered actions whose intention was dropped. They need no answer."""
    timers: list[Any]
    """The tags of the timers that are due."""
    idle: bool
    """Whether this is the update that `Context.wake_when_idle` asked for."""


def _all(terms: Iterable[Term | str]) -> list[Term]:
    if isinstance(terms, str):
        raise TypeError(f"give a list of terms, not the text {terms!r}")
    return [term_of(term, True) for term in terms]


class Context:
    """Collects what a world does in an update. It all happens together, when the update returns.

    A percept, an event or a result is a `Term` or its text. Without `agent`, a percept or an event
    is for all agents, including those that join later.
    """

    __slots__ = ("_effects", "now")

    def __init__(self, now: float, effects: list[Effect]) -> None:
        self.now = now
        """The time on the run's clock, in seconds."""
        self._effects = effects

    def add_percept(self, percept: Term | str, agent: str | None = None) -> None:
        """Makes a ground literal perceived until it is removed."""
        self._add({"do": "add_percept", "percept": term_of(percept, True), "agent": agent})

    def remove_percept(self, percept: Term | str, agent: str | None = None) -> None:
        """Removes a percept that was added for the same agent, or for all."""
        self._add({"do": "remove_percept", "percept": term_of(percept, True), "agent": agent})

    def set_percept(self, percept: Term | str, agent: str | None = None) -> None:
        """Replaces the percepts of the same name with this one."""
        self._add({"do": "set_percept", "percept": term_of(percept, True), "agent": agent})

    def set_percepts(
        self, name: str, percepts: Iterable[Term | str], agent: str | None = None
    ) -> None:
        """Replaces the percepts called `name` with these. Agents notice only the differences."""
        self._add({"do": "set_percepts", "name": name, "percepts": _all(percepts), "agent": agent})

    def signal(self, event: Term | str, agent: str | None = None) -> None:
        """Raises the event ``+event``, and leaves no belief."""
        self._add({"do": "signal", "event": term_of(event, True), "agent": agent})

    def succeed(self, action: Action, result: Term | str | None = None) -> None:
        """Completes an action. The result ``take(tea)`` binds the ``X`` of ``take(X)``."""
        term = None if result is None else term_of(result, True)
        self._add({"do": "succeed", "id": action.id, "result": term})

    def fail(self, action: Action, reason: str) -> None:
        """Fails an action. A ``-!goal`` plan finds the reason in ``error_msg``."""
        self._add({"do": "fail", "id": action.id, "reason": str(reason)})

    def defer(self, action: Action, delay: Duration) -> None:
        """Gives the action back in `Round.deferred` after a delay, unless it is cancelled."""
        self._add({"do": "defer", "id": action.id, "delay": seconds(delay)})

    def set_timer(self, delay: Duration, tag: object) -> None:
        """Gives the tag back in `Round.timers` after a delay. It replaces a timer with that tag."""
        self._add({"do": "set_timer", "delay": seconds(delay), "tag": term_of(tag, False)})

    def cancel_timer(self, tag: object) -> None:
        """Cancels the timer with this tag, if there is one."""
        self._add({"do": "cancel_timer", "tag": term_of(tag, False)})

    def wake_when_idle(self) -> None:
        """Asks for one update as soon as no agent has anything to do, before the clock jumps."""
        self._add({"do": "wake_when_idle"})

    def create_agent(
        self,
        name: str,
        source: str,
        beliefs: Iterable[Term | str] = (),
        goals: Iterable[Term | str] = (),
    ) -> None:
        """Creates an agent from the project's file `source`. It joins in the next update."""
        agent = {"name": name, "source": source, "beliefs": _all(beliefs), "goals": _all(goals)}
        self._add({"do": "create_agent", **agent})

    def remove_agent(self, name: str) -> None:
        """Kills an agent. It leaves in the next update."""
        self._add({"do": "remove_agent", "name": name})

    def print(self, text: object, name: str = "world") -> None:
        """Adds ``[name] text`` to the run's output."""
        self._add({"do": "print", "name": name, "text": str(text)})

    def say(self, name: str, text: object) -> None:
        """Shows text as the speech of an object in the scene."""
        self._add({"do": "say", "name": name, "text": str(text)})

    def stop(self) -> None:
        """Ends the run."""
        self._add({"do": "stop"})

    def _add(self, effect: Effect) -> None:
        if self._effects is SPENT:
            raise RuntimeError("this context belongs to an update that is over")
        self._effects.append(effect)


SPENT: list[Effect] = []


class World:
    """The base of worlds. Each run makes its own instance, and only `update` must be written.

    Give the class to `Project.set_world`, or to `serve` in a program of its own.
    """

    percepts: ClassVar[Sequence[str] | None] = None
    """Every percept and event, such as ``"at/2"``, for `check`."""
    actions: ClassVar[Sequence[str] | None] = None
    """Every action, such as ``"go/1"``. If they are listed, any other fails."""
    internal_actions: ClassVar[Sequence[str]] = ()
    """The internal actions that `query` answers. Their names have a dot."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def connect(self, feed: Feed) -> None:
        """Lets the world's own threads change it at any moment. It is called before `start`."""

    def start(self, context: Context) -> None:
        """Sets the first percepts and timers. An update follows, in which the agents join."""

    def update(self, round: Round, context: Context) -> None:
        """Responds to one round. It is called only if something has happened to the world."""
        raise NotImplementedError(f"{type(self).__name__} has no method `update`")

    def query(self, agent: Atom, call: Term, now: float) -> Iterable[Term | str]:
        """Gives the terms that a call of an internal action is unified with, in turn.

        It must change nothing. Raise `Failure` to make the call fail with a reason.
        """
        return ()

    def delivers(self, sender: Atom, receiver: Atom, now: float) -> bool:
        """Whether a message gets from one agent to another."""
        return True

    def metrics(self, now: float) -> Mapping[str, float]:
        """The world's metrics so far."""
        return {}

    def scene(self) -> Iterable[Mapping[str, Any]]:
        """The whole scene, as the `space`, `put` and `link` changes of the scene stream."""
        return ()

    def report(self, now: float) -> str | None:
        """Text for the end of the run."""
        return None

    def finish(self) -> None:
        """Closes what the world has opened. `metrics` and `report` may still be called."""
