"""Tertulia runs multi-agent programs that are written in AgentSpeak.

>>> import tertulia
>>> project = tertulia.Project()
>>> project.add_agent("ana", '!greet. +!greet <- .print("Hello").')
>>> tertulia.run(project).output
['[ana] Hello']
"""

from tertulia._atom import Atom
from tertulia._debugger import Debugger, Hit
from tertulia._errors import Diagnostic, Error, Failure
from tertulia._feed import Feed, Source
from tertulia._native import VERSION, Bidder, Call, Term
from tertulia._project import Project, check
from tertulia._serve import serve
from tertulia._simulation import Simulation, run
from tertulia._sweep import read_records, sweep
from tertulia._world import Action, Context, Round, Setup, World

__version__ = VERSION

__all__ = [
    "Action",
    "Atom",
    "Bidder",
    "Call",
    "Context",
    "Debugger",
    "Diagnostic",
    "Error",
    "Failure",
    "Feed",
    "Hit",
    "Project",
    "Round",
    "Setup",
    "Simulation",
    "Source",
    "Term",
    "World",
    "check",
    "read_records",
    "run",
    "serve",
    "sweep",
]
