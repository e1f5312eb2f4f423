"""Projects, with the Python code that is added to them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tertulia import _native
from tertulia._arguments import PathLike, setting, to_json, whole
from tertulia._atom import Atom
from tertulia._errors import Diagnostic, Error
from tertulia._host import Host, require_world
from tertulia._native import Bidder
from tertulia._world import World


class NativeAction(NamedTuple):
    name: str
    arity: int
    function: Callable[..., object]
    returns: bool
    takes_call: bool


class NativeUtility(NamedTuple):
    view: str
    single: Callable[[Bidder, Any], float | None]
    pair: Callable[[Bidder, Any, Any], float | None] | None


class NativeWorld(NamedTuple):
    name: str
    host: Callable[[int, list[Atom], str], Host]
    percepts: Sequence[str] | None
    actions: Sequence[str] | None
    internal_actions: Sequence[str]
    filters_messages: bool


class Project:
    """A multi-agent program before it runs: its agents, parameters and world.

    ``Project()`` is empty. A project keeps the text of each file from when it first reads it, so
    load it again after editing one.
    """

    def __init__(self) -> None:
        self._native = _native.Project()
        self._actions: dict[str, NativeAction] = {}
        self._utilities: dict[str, NativeUtility] = {}
        self._worlds: dict[str, type[World]] = {}

    @staticmethod
    def load(path: PathLike, *more: PathLike) -> "Project":
        """Loads a folder, a ``.toml``, ``.mas2j`` or ``.jcm`` file, or ``.asl`` files."""
        return Project._of(_native.Project.load([path, *more]))

    @staticmethod
    def example(name: str) -> "Project":
        """Loads a built-in example, such as ``"bar"``."""
        return Project._of(_native.Project.example(name))

    @staticmethod
    def from_toml(text: str, files: Mapping[str, str] | None = None) -> "Project":
        """Reads the text of a ``tertulia.toml``. `files` has the text of its files, by name."""
        project = Project._of(_native.Project.from_toml(text))
        for name, source in (files or {}).items():
            project.add_text(name, source)
        return project

    @staticmethod
    def _of(native: _native.Project) -> "Project":
        project = Project()
        project._native = native
        return project

    @property
    def name(self) -> str:
        """The name in the project file, or else that of its folder or first file."""
        return self._native.name()

    @property
    def description(self) -> str:
        """The description in the project file."""
        return self._native.description()

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of each parameter's present value."""
        return self._native.settings()

    def set(self, name: str, value: object) -> None:
        """Sets a parameter, as ``--set`` does."""
        self._native.set(name, setting(value))

    def set_limit(self, name: str, value: int) -> None:
        """Sets a limit, as ``--limit`` does."""
        self._native.set_limit(name, whole(name, value))

    def add_agent(self, name: str, source: str) -> None:
        """Adds an agent with this AgentSpeak text. Diagnostics call the text ``NAME.asl``."""
        self._native.add_agent(name, source)

    def add_text(self, file: str, text: str) -> None:
        """Adds a file that is not on disk, for agents, includes, tables and worlds."""
        self._native.add_text(file, text)

    def add_action(
        self,
        name: str,
        function: Callable[..., object],
        *,
        returns: bool = True,
        arity: int | None = None,
    ) -> None:
        """Adds an internal action. A name without a dot gets a leading one.

        The function gets all arguments but the last, and returns the value of the last. None means
        that there is no answer, and an iterator gives one answer for each of its items.

        With ``returns=False`` the function gets every argument. The action then succeeds unless
        the function returns a false value other than None.

        `arity` is the number of arguments in AgentSpeak. By default it follows from the function's
        required parameters. A keyword-only parameter ``call`` gets a `Call`.
        """
        if not callable(function):
            raise TypeError(f"the action `{name}` needs a function, not {function!r}")
        if inspect.isgeneratorfunction(function) and not returns:
            raise TypeError(f"the action `{name}` yields values, so it needs returns=True")
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:
            parameters = [inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL)]
        if arity is None:
            if any(it.kind is it.VAR_POSITIONAL for it in parameters):
                raise TypeError(f"give the `arity` of `{name}`: its function does not tell")
            required = [it for it in parameters if it.default is it.empty]
            arity = sum(it.kind <= it.POSITIONAL_OR_KEYWORD for it in required) + returns
        takes_call = any(it.name == "call" and it.kind is it.KEYWORD_ONLY for it in parameters)
        arity = whole("arity", arity, least=int(returns))
        self._actions[name] = NativeAction(name, arity, function, returns, takes_call)

    def add_utility(
        self,
        view: str,
        function: Callable[[Bidder, Any], float | None],
        pair: Callable[[Bidder, Any, Any], float | None] | None = None,
    ) -> None:
        """Makes every agent bid in a MADeM view with a function, in place of its beliefs.

        ``function(bidder, assignment)`` gives the worth of one assignment, and
        ``pair(bidder, first, second)`` what two are worth on top of that. None counts as 0.
        """
        self._utilities[view] = NativeUtility(view, function, pair)

    def add_world(self, kind: str, world: type[World]) -> None:
        """Makes a class the world that ``kind`` names under ``[world]`` in the project file."""
        require_world(world)
        self._worlds[kind] = world

    def set_world(self, world: str | type[World], /, **settings: object) -> None:
        """Chooses the world: a subclass of `World`, or a kind such as ``"grid"``.

        The settings are those of ``[world]``: numbers, text, bools, lists and dictionaries.
        """
        if not isinstance(world, str):
            require_world(world)
            self.add_world(world.__name__, world)
            world = world.__name__
        self._native.set_world(world, to_json(settings))

    def __copy__(self) -> "Project":
        copy = Project._of(self._native.copy())
        copy._actions, copy._utilities = dict(self._actions), dict(self._utilities)
        copy._worlds = dict(self._worlds)
        return copy

    def __getstate__(self) -> tuple[str, bytes, dict[str, Any]]:
        code = {name: value for name, value in vars(self).items() if name != "_native"}
        return _native.VERSION, self._native.to_bytes(), code

    def __setstate__(self, state: tuple[str, bytes, dict[str, Any]]) -> None:
        version, data, code = state
        if version != _native.VERSION:
            raise Error(f"Tertulia {version} pickled this project, and this is {_native.VERSION}")
        vars(self).update(code, _native=_native.Project.from_bytes(data))

    def __repr__(self) -> str:
        return f"<tertulia.Project {self.name!r}>"


def configured(project: Project, parameters: Mapping[str, object] | None) -> Project:
    """A copy with these settings, which later changes to the project leave alone."""
    if not isinstance(project, Project):
        raise TypeError(f"give a tertulia.Project, such as Project.load(path), not {project!r}")
    copy = project.__copy__()
    for name, value in (parameters or {}).items():
        copy.set(name, value)
    return copy


def has_python(project: Project) -> bool:
    return bool(project._actions or project._utilities or project._worlds)


def program(project: Project, hosts: list[Host] | None = None) -> _native.Program:
    """The project with its Python code, for one run. Each world's host is added to `hosts`."""

    def native(name: str, kind: type[World]) -> NativeWorld:
        def host(seed: int, agents: list[Atom], settings: str) -> Host:
            made = Host(kind, seed, agents, settings)
            if hosts is not None:
                hosts.append(made)
            return made

        filters = kind.delivers is not World.delivers
        return NativeWorld(name, host, kind.percepts, kind.actions, kind.internal_actions, filters)

    worlds = [native(name, kind) for name, kind in project._worlds.items()]
    actions, utilities = list(project._actions.values()), list(project._utilities.values())
    return _native.Program(project._native, actions, utilities, worlds)


def check(project: Project, *, parameters: Mapping[str, object] | None = None) -> list[Diagnostic]:
    """The errors and likely mistakes that ``tertulia check`` finds. Nothing is run."""
    return [Diagnostic(*found) for found in program(configured(project, parameters)).check()]
