import json
import sys
from pathlib import Path

import post_office
import pytest
from post_office import PostOffice
from support import command, project_of

import tertulia

ANA = """
    !go.
    +!go <- weigh("say \\"hi\\"", Grams); .print(Grams > 0);
            .findall(R, office.rate(_, R), Rates); .print(Rates);
            !try({weigh(3, _)}); !try({office.rate(moon, _)});
            post(card, 2); ?stamp(S); ?queue(N); .print(S, N);
            hire; .wait(100); sack(clerk).
    +!try(Step) <- Step.
    -!try(_)[error_msg(Why)] <- .print(Why).
    +bell(Same) <- .print(bell, Same); .wait(not open); shut.
    +heard <- .print(heard).
"""
CLERK = "+!work : desk(D) <- .send(ana, tell, heard); .print(desk, D); post(parcel, 60)."


def office(world):
    Path("ana.asl").write_text(ANA)
    Path("clerk.asl").write_text(CLERK)
    Path("tertulia.toml").write_text(f'[[agents]]\nsource = "ana.asl"\n[world]\n{world}')
    project = tertulia.Project.load(".")
    project.add_world("office", PostOffice)
    return project


def inside():
    return office('kind = "office"\nheaviest = 1000')


def as_process():
    return office(f"""
        kind = "process"
        command = {json.dumps([sys.executable, post_office.__file__])}
        timeout = 120
        exit_timeout = 120
        numbered = true
        internal_actions = ["office.rate/2"]
        filter_messages = true
        settings = {{ heaviest = 1000 }}
    """)


def pictures(result):
    recording = result.report().split('id="recording">')[1].split("</script>")[0]
    return [frame["it"]["changes"] for frame in json.loads(recording)["tracks"][0] if frame["it"]]


def test_a_world_in_this_process():
    result = tertulia.run(inside())
    said = [line for line in result.output if not line.startswith("[world]")]
    assert said[1] == "[ana] [1,2.5]"
    assert "not a letter" in said[2] and "too far" in said[3]
    assert said[4:] == ["[ana] card1", "[clerk] desk2", "[ana] belltrue"]
    assert "[world] [] [Atom('clerk')] False ['post']" in result.output
    assert "[world] [] [] True []" in result.output
    assert (result.metrics["posted"], result.world_report) == (1, "1 posted")
    assert (result.world.posted, result.world.finished, result.warnings) == (["card"], 1, [])


def test_the_same_class_gives_the_same_run_as_a_process():
    expected, served = tertulia.run(inside(), seed=7), tertulia.run(as_process(), seed=7)
    assert (served.output, served.metrics) == (expected.output, expected.metrics)
    assert pictures(served) == pictures(expected)
    assert "letter" in json.dumps(pictures(served))
    done = command("run", ".", "--seed=7")
    assert done.stdout.splitlines() == [*expected.output, "1 posted"]
    assert done.stderr == "the office opens\n"


def test_the_debugger_replays_a_world_without_calling_it():
    debugger = tertulia.Debugger(inside())
    debugger.run()
    last = debugger.rounds
    assert "percept" in debugger.why("ana", "stamp(card)")
    debugger.go_to(1)
    assert debugger.query("ana", "queue(N)") == [{"N": 0}]
    debugger.go_to(last)
    assert debugger.world.posted == ["card"]


def test_check_reads_the_vocabulary_and_builds_no_world():
    class Unbuildable(PostOffice):
        def __init__(self, setup):
            pytest.fail("the world was built")

    project = project_of("!go. +!go <- pots(a, 1).")
    project.set_world(Unbuildable)
    [found] = tertulia.check(project)
    assert "pots" in found.message


def test_a_built_in_world_takes_settings():
    project = project_of("")
    with pytest.raises(tertulia.Error, match="unknown setting `colours`"):
        project.set_world("grid", colours=3)
        tertulia.run(project)


def test_mistakes_with_a_world_are_named():
    class Hoarder(tertulia.World):
        def update(self, round, context):
            self.context = context

        def metrics(self, now):
            return {"mood": "fine"}

    project = project_of("")
    with pytest.raises(TypeError, match="a subclass of tertulia.World"):
        project.set_world(Hoarder(None))
    project.set_world(Hoarder)
    result = tertulia.run(project)
    with pytest.raises(RuntimeError, match="an update that is over"):
        result.world.context.stop()
    with pytest.raises(tertulia.Error, match="`Hoarder` raised ValueError"):
        _ = result.metrics
    with pytest.raises(tertulia.Error, match="cannot be saved"):
        result.save("run.checkpoint")
    assert list(tertulia.sweep(project, seeds=1)["status"]) == ["failed"]
