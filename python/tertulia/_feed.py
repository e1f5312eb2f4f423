"""How a world's own threads reach a run while it goes on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from typing_extensions import Self

    from tertulia._world import Context

Change = Callable[["Context"], object]


class Channel(Protocol):
    def send(self, change: Change) -> None: ...

    def open_source(self) -> object: ...


class Source:
    """Until this is closed or dropped, a run with nothing to do waits for input."""

    def __init__(self, held: object) -> None:
        self._held = held

    def close(self) -> None:
        """Says that nothing more will come from this source."""
        self._held = None

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, kind: object, exception: object, traceback: object) -> None:
        self.close()


class Feed:
    """A handle through which any thread can change a world. `World.connect` gets it."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def send(self, change: Change) -> None:
        """Has the run call ``change(context)`` between two rounds, on the thread that runs it.

        Changes are made in the order of the calls. While 10,000 are waiting, this waits too. It
        raises `Error` if the world has finished.
        """
        if not callable(change):
            raise TypeError(f"a change is a function of the context, not {change!r}")
        self._channel.send(change)

    def open_source(self) -> Source:
        """Announces that more changes may come."""
        return Source(self._channel.open_source())
