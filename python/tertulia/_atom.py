"""Names, as distinct from strings."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tertulia import _native

if TYPE_CHECKING:
    from typing_extensions import Self


class Atom(str):
    """An AgentSpeak name, such as ``tea``. Any other `str` stands for a string, ``"tea"``.

    In Python it is equal to its text, so ``drink == "tea"`` holds for both.
    """

    __slots__ = ()
    __module__ = "tertulia"

    def __new__(cls, name: str) -> "Self":
        _native.Term(name)
        return super().__new__(cls, name)

    def __repr__(self) -> str:
        return f"Atom({super().__repr__()})"

    def __reduce__(self) -> tuple[Callable[[str], "Atom"], tuple[str]]:
        return restore, (str(self),)


# For names that come from a run. An agent may be called anything.
unchecked: Callable[[str], Atom] = partial(str.__new__, Atom)


def restore(name: str) -> Atom:
    return unchecked(name)
