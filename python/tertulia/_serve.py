"""A world as a program of its own, which speaks the process protocol."""

import json
import math
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, redirect_stdout
from queue import SimpleQueue
from typing import Any

from tertulia import _native
from tertulia._atom import unchecked
from tertulia._errors import Error, Failure
from tertulia._feed import Change
from tertulia._host import Actions, Host, require_world
from tertulia._world import Effect, World

Json = dict[str, Any]

MOST_CHANGES = 10_000


def serve(world: type[World]) -> None:
    """Runs a world for a project whose ``[world]`` is a ``process``, until the run ends.

    What the world prints goes to standard error. An exception ends this program, and so the run.
    """
    require_world(world)
    answers, server = sys.stdout.buffer, _Server(world)
    with redirect_stdout(sys.stderr), closing(server):
        for answer in server.answers():
            answers.write(json.dumps(answer, default=_native.write).encode() + b"\n")
            answers.flush()


class _Inbox:
    """Tertulia's lines and the changes from the world's threads, in one queue."""

    def __init__(self) -> None:
        self._items: SimpleQueue[tuple[Json | Change | None, bool]] = SimpleQueue()
        self._room, self._taker = threading.Semaphore(MOST_CHANGES), threading.current_thread()
        self.is_closed = False

    def send(self, change: Change) -> None:
        # The thread that makes room must never wait for it.
        takes_room = threading.current_thread() is not self._taker
        while takes_room and not self.is_closed and not self._room.acquire(timeout=0.1):
            pass
        if self.is_closed:
            raise Error("the run is over, and its world takes no more changes")
        self._items.put((change, takes_room))

    def open_source(self) -> None:
        """A run waits for this program for as long as it lives."""

    def merged_with(self, questions: Iterator[Json]) -> Iterator[Json | Change]:
        def listen() -> None:
            try:
                for question in questions:
                    self._items.put((question, False))
            finally:
                self._items.put((None, False))

        threading.Thread(target=listen, daemon=True).start()
        while True:
            item, took_room = self._items.get()
            if item is None:
                return
            if took_room:
                self._room.release()
            yield item


def _questions() -> Iterator[Json]:
    # Python aborts if it exits while another thread is reading `sys.stdin` itself.
    with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
        yield from map(json.loads, lines)


def _numbered(answer: Json, question: Json) -> Json:
    return {**answer, "number": question["number"]} if "number" in question else answer


def _actions(listed: list[Json]) -> Actions:
    return [(it["id"], unchecked(it["agent"]), _native.read(it["text"])) for it in listed]


class _Server:
    def __init__(self, kind: type[World]) -> None:
        self._kind = kind
        self._host: Host | None = None
        self._inbox = _Inbox()
        self._scene: dict[str, Json] = {}

    def answers(self) -> Iterator[Json]:
        questions = _questions()
        if (start := next(questions, None)) is None:
            return
        agents, version = [unchecked(name) for name in start["agents"]], min(start["protocol"], 2)
        host = self._host = Host(self._kind, start["seed"], agents, json.dumps(start["settings"]))
        if host.is_live and version == 1:
            error = "a world with `connect` needs `protocol = 2` under `[world]`"
            yield _numbered({"error": error}, start)
            return
        host.connect(self._inbox)
        now = 0.0
        yield _numbered({"protocol": version, **self._reply(host, host.start(now), now)}, start)
        for item in self._inbox.merged_with(questions) if host.is_live else questions:
            if isinstance(item, dict):
                now = item["time"]
                yield _numbered(self._answer(host, item, now), item)
            else:
                yield self._reply(host, host.change(now, item), now)

    def _answer(self, host: Host, question: Json, now: float) -> Json:
        match question["type"]:
            case "update":
                effects = host.update(
                    now,
                    [unchecked(name) for name in question["joined"]],
                    [unchecked(name) for name in question["left"]],
                    _actions(question["actions"]),
                    _actions(question["deferred"]),
                    _actions(question["cancelled"]),
                    [_native.value_of(_native.read(tag)) for tag in question["timers"]],
                    question["idle"],
                )
                return self._reply(host, effects, now)
            case "query":
                agent, call = unchecked(question["agent"]), _native.read(question["text"])
                try:
                    return {"answers": host.query(agent, call, now)}
                except Failure as failure:
                    return {"error": str(failure)}
            case "message":
                sender, receiver = unchecked(question["from"]), unchecked(question["to"])
                return {"deliver": host.delivers(sender, receiver, now)}
            case other:
                raise ValueError(f"Tertulia has asked {other!r}, which this version does not know")

    def close(self) -> None:
        self._inbox.is_closed = True
        if self._host is not None:
            self._host.finish()

    def _reply(self, host: Host, effects: list[Effect], now: float) -> Json:
        reply: Json = {"effects": effects}
        if self._kind.metrics is not World.metrics:
            reply["metrics"] = {name: it for name, it in host.metrics(now) if math.isfinite(it)}
        if self._kind.report is not World.report:
            reply["report"] = host.report(now)
        if self._kind.scene is not World.scene:
            reply["scene"] = self._scene_changes(json.loads(host.scene()))
        return reply

    def _scene_changes(self, scene: list[Json]) -> list[Json]:
        before, self._scene = self._scene, {json.dumps(part): part for part in scene}
        gone = [part for key, part in before.items() if key not in self._scene]
        return [
            *({"remove": part["put"]["id"]} for part in gone if "put" in part),
            *({"unlink": part["link"]} for part in gone if "link" in part),
            *(part for key, part in self._scene.items() if key not in before),
        ]
