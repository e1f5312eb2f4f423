import json
import sys

import pytest
import sensor
from support import project_of

import tertulia

# More than a feed holds, so that the sender has to wait.
READINGS = 10_500

# Ana's action ends only after Bo has seen every reading in order.
ANA = "!go. +!go <- slow(X); .print(X); {end}."
BO = f"""
    next(0).
    @[atomic] +reading(N) : next(N) <- -+next(N + 1); if (N == {READINGS - 1}) {{ release }}.
    +reading(N) <- .print(out_of_order, N); .stopMAS.
"""


def served(protocol):
    project = project_of(ANA.format(end=".stopMAS"), bo=BO)
    command = [sys.executable, sensor.__file__]
    patience = {"timeout": 120, "exit_timeout": 120}
    settings = {"readings": READINGS}
    project.set_world("process", command=command, protocol=protocol, settings=settings, **patience)
    return project


def test_a_world_pushes_percepts_and_finishes_an_action_later():
    project = project_of(ANA.format(end="true"), bo=BO)
    project.set_world(sensor.Sensor, readings=READINGS)
    result = tertulia.run(project, clock="real")
    assert (result.output, result.finished) == (["[ana] late"], True)
    with pytest.raises(tertulia.Error, match="the run is over"):
        result.world.feed.send(lambda context: None)


def test_so_does_a_served_world():
    assert tertulia.run(served(2), clock="real").output == ["[ana] late"]
    with pytest.raises(tertulia.Error, match="needs `protocol = 2`"):
        tertulia.run(served(1))


def test_an_exception_in_a_change_ends_the_run():
    class Broken(sensor.Sensor):
        def read(self):
            self.feed.send(lambda context: json.loads("{"))

    project = project_of("")
    project.set_world(Broken)
    with pytest.raises(tertulia.Error, match="`Broken` raised JSONDecodeError"):
        tertulia.run(project)
