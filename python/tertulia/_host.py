"""One world, as both the native module and the process protocol call it."""

import json
import random
from collections.abc import Callable
from functools import cached_property
from typing import Any

from tertulia._arguments import to_json
from tertulia._atom import Atom
from tertulia._feed import Change, Channel, Feed
from tertulia._native import Term, term_of
from tertulia._world import SPENT, Action, Context, Effect, Round, Setup, World

Actions = list[tuple[int, Atom, Term]]


def require_world(kind: type[World]) -> None:
    if not (isinstance(kind, type) and issubclass(kind, World)):
        raise TypeError(
            f"give a subclass of tertulia.World, of which each run makes its own, not {kind!r}"
        )


class Host:
    def __init__(self, kind: type[World], seed: int, agents: list[Atom], settings: str) -> None:
        self._kind = kind
        self._setup = Setup(seed, agents, json.loads(settings), random.Random(seed))
        self._is_finished = False

    @cached_property
    def world(self) -> World:
        # `check` makes a host too, and must start nothing.
        return self._kind(self._setup)

    @property
    def is_live(self) -> bool:
        return self._kind.connect is not World.connect

    def connect(self, channel: Channel) -> None:
        self.world.connect(Feed(channel))

    def change(self, now: float, change: Change) -> list[Effect]:
        return self._collect(now, change)

    def start(self, now: float) -> list[Effect]:
        return self._collect(now, self.world.start)

    def update(
        self,
        now: float,
        joined: list[Atom],
        left: list[Atom],
        actions: Actions,
        deferred: Actions,
        cancelled: Actions,
        timers: list[Any],
        idle: bool,
    ) -> list[Effect]:
        new = [Action(*action) for action in actions]
        due = [Action(*action) for action in deferred] if deferred else []
        dropped = [Action(*action) for action in cancelled] if cancelled else []
        news = Round(now, joined, left, new, due, dropped, timers, idle)
        return self._collect(now, self.world.update, news)

    def _collect(self, now: float, method: Callable[..., object], *news: Round) -> list[Effect]:
        if self._is_finished:
            raise RuntimeError("the run is closed, and its world has finished")
        effects: list[Effect] = []
        context = Context(now, effects)
        method(*news, context)
        context._effects = SPENT
        return effects

    def query(self, agent: Atom, call: Term, now: float) -> list[Term]:
        answers = self.world.query(agent, call, now)
        if isinstance(answers, str | Term):
            raise TypeError(f"`query` must give a list of answers, not {answers!r}")
        return [term_of(answer, True) for answer in answers]

    def delivers(self, sender: Atom, receiver: Atom, now: float) -> bool:
        return bool(self.world.delivers(sender, receiver, now))

    def metrics(self, now: float) -> list[tuple[str, float]]:
        return [(name, float(value)) for name, value in self.world.metrics(now).items()]

    def scene(self) -> str:
        return to_json(list(self.world.scene()))

    def report(self, now: float) -> str | None:
        return self.world.report(now)

    def finish(self) -> None:
        was_running = not self._is_finished and "world" in vars(self)
        self._is_finished = True
        if was_running:
            self.world.finish()
