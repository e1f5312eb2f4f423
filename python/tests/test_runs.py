import html
import json
import pickle
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest
from support import command, market, project_of

import tertulia
from tertulia import Atom, Term


@pytest.mark.parametrize("until", [None, "20s"])
def test_the_bar_gives_the_commands_results(until):
    settings = {"waiters": 4, "customers": 10}
    result = tertulia.run(tertulia.Project.example("bar"), seed=3, parameters=settings, until=until)
    options = [f"--set={key}={value}" for key, value in settings.items()]
    options += [f"--until={until}"] if until else []
    done = command("run", "--example=bar", "--seed=3", "--metrics=m.json", *options)
    assert done.stdout == "\n".join([*result.output, result.world_report.rstrip()]) + "\n"
    assert result.metrics == json.loads(Path("m.json").read_text())
    assert result.finished == (until is None)
    assert result.time == result.metrics["simulated_seconds"]


def test_frames_are_the_commands_files():
    result = tertulia.run(market(), seed=5, sample=timedelta(seconds=1))
    command("run", "market", "--seed=5", "--records=out", "--sample=1s")
    for name, frame in {"sales": result.records["sales"], "series": result.series}.items():
        written = pd.read_csv(f"out/{name}.csv")
        pd.testing.assert_frame_equal(frame, written, check_dtype=False, check_like=True)
    assert list(result.records) == ["sales"]
    assert len(result.records["sales"]) == 6


def test_a_project_that_does_not_load_raises_the_commands_diagnostic():
    Path("ana.asl").write_text("+!go <- .print(a.\n")
    with pytest.raises(tertulia.Error) as raised:
        tertulia.run(tertulia.Project.load("ana.asl"))
    assert str(raised.value) == command("run", "ana.asl", status=2).stderr.rstrip("\n")
    with pytest.raises(tertulia.Error, match="cannot find `nobody.asl`"):
        tertulia.Project.load("nobody.asl")


@pytest.mark.parametrize(
    ("arguments", "kind", "text"),
    [
        ({"parameters": {"seller": 1}}, tertulia.Error, "did you mean `sellers`"),
        ({"parameters": {"sellers": 1.5}}, tertulia.Error, "a whole number"),
        ({"parameters": {"sellers": object()}}, TypeError, "is not a number"),
        ({"seed": -1}, ValueError, "`seed` must be"),
        ({"until": "soon"}, tertulia.Error, "is not a duration"),
        ({"until": float("nan")}, ValueError, "not a number of seconds"),
        ({"sample": 0}, ValueError, "at least a microsecond"),
        ({"speed": 0}, tertulia.Error, "above 0"),
        ({"clock": "wall"}, ValueError, "the clock is"),
    ],
)
def test_bad_arguments_are_named(arguments, kind, text):
    with pytest.raises(kind, match=text):
        tertulia.run(market(), **arguments)


def test_settings_of_a_run_leave_the_project_alone():
    project = market()
    assert len(tertulia.run(project, parameters={"sellers": 3}).agents) == 3
    assert project.parameters == {"mood": "calm", "sellers": 2}


def test_a_limit_ends_the_run():
    project = project_of("!grow(0). +!grow(N) <- +seen(N); !grow(N + 1).")
    project.set_limit("beliefs", 50)
    with pytest.raises(tertulia.Error, match="the limit `beliefs`"):
        tertulia.run(project)


def test_warnings_are_kept_and_logged(caplog):
    result = tertulia.run(project_of("!go. !stay. +!go <- .fail. +!stay <- .wait(never)."))
    assert result.failed_goals == 1
    assert "is still blocked" in result.warnings[-1]
    assert caplog.messages == result.warnings


def test_echo_and_the_exit_status(capsys):
    result = tertulia.run(project_of("!go. +!go <- .print(bye); .stopMAS(0, 3)."), echo=True)
    assert (capsys.readouterr().out, result.exit_status) == ("[ana] bye\n", 3)


def test_check_gives_findings_with_their_places():
    [found] = tertulia.check(project_of("!greet.\n+!greet <- .prnt(hello)."))
    assert (found.file, found.line, found.column) == ("ana.asl", 2, 12)
    assert ".print" in str(found)


def test_a_stepped_run_is_the_whole_run():
    whole, stepped = tertulia.run(market(), seed=1), tertulia.Simulation(market(), seed=1)
    stepped.run(until=1.5)
    assert stepped.time == 1.5
    while not stepped.step():
        pass
    assert stepped.metrics == whole.metrics
    assert stepped.records["sales"].equals(whole.records["sales"])


def test_beliefs_goals_and_messages_go_in():
    source = """
        +price(X, _)[source(S)] <- .print(X, " from ", S).
        -price(X, _) <- .print(X, " is gone").
        +!greet(Who) <- .print("hello ", Who).
    """
    run = tertulia.Simulation(project_of(source))
    for change, arguments, line in [
        (run.add_belief, ("ana", Term("price", Atom("tea"), 2)), "[ana] tea from self"),
        (run.send, ("ana", "tell", "price(jam, 1)", "bo"), "[ana] jam from bo"),
        (run.remove_belief, ("ana", "price(tea, _)"), "[ana] tea is gone"),
        (run.add_goal, ("ana", Term("greet", '"); .stopMAS')), '[ana] hello "); .stopMAS'),
        (run.load, ("ana", "!new. +!new <- .print(loaded)."), "[ana] loaded"),
        (run.add_agent, ("cy", "!hi. +!hi <- .print(hi)."), "[cy] hi"),
    ]:
        change(*arguments)
        assert not run.finished
        assert run.run()
        assert run.output[-1] == line
    assert run.query("ana", "price(X, _)[source(S)]") == [{"X": "jam", "S": "bo"}]
    with pytest.raises(tertulia.Error, match="unknown agent `anna`"):
        run.add_goal("anna", "greet(x)")
    with pytest.raises(tertulia.Error, match="cannot be a belief"):
        run.add_belief("ana", "3")


def test_checkpoints_pass_between_python_and_the_command():
    whole = tertulia.run(market(), seed=2).metrics
    tertulia.run(market(), seed=2, until=1.5).save("python.checkpoint")
    command("run", "--resume=python.checkpoint", "--metrics=m.json")
    assert json.loads(Path("m.json").read_text()) == whole

    command("run", "market", "--seed=2", "--until=1.5s", "--save=command.checkpoint")
    resumed = tertulia.Simulation(tertulia.Project(), checkpoint="command.checkpoint")
    resumed.run()
    assert resumed.metrics == whole


def test_the_debugger_stops_explains_and_goes_back():
    source = "stock(2).\n!sell.\n+!sell : stock(N) & N >= 0 <- -+stock(N - 1); !sell.\n+!sell."
    debugger = tertulia.Debugger(project_of(source))
    number = debugger.add_breakpoint("+stock(N) if N < 0")
    [hit] = debugger.run()
    assert (hit.breakpoint, hit.agent) == (number, "ana")
    assert "ana.asl:3" in debugger.why("ana", "stock(N)")
    assert debugger.run() == [] and debugger.finished
    assert debugger.run_backwards() == [hit]
    debugger.go_to(0)
    assert debugger.query("ana", "stock(N)") == [{"N": 2}]
    debugger.remove_belief("ana", "stock(_)")
    assert debugger.run() == []
    assert debugger.query("ana", "stock(_)") == []


def test_the_report_is_the_commands_and_stays_inside_its_frame():
    text = '</iframe><script>alert(\\"x\\")</script>'
    Path("ana.asl").write_text(f'!go. +!go <- .wait(5); .print("{text}"); .wait(5000).')
    result = tertulia.run(tertulia.Project.load("ana.asl"), until=2)
    command("run", "ana.asl", "--until=2s", "--report=report.html")
    assert result.report() == Path("report.html").read_text(encoding="utf-8")
    shown = result._repr_html_()
    assert shown.count("<") == 2
    assert html.escape(result.report()) in shown


def test_a_run_that_cannot_be_repeated_says_why_it_has_no_report():
    project, counts = project_of("!go. +!go <- my.count(N); .metric_set(n, N)."), iter(range(9))
    project.add_action("my.count", lambda: next(counts))
    result = tertulia.run(project)
    assert "did not repeat" in result._repr_html_()
    result.add_goal("ana", "go")
    with pytest.raises(tertulia.Error, match="changed from Python"):
        result.report()


def test_a_pickled_project_carries_its_files():
    market()
    project = tertulia.Project.load("market")
    expected = tertulia.run(project).metrics
    pickled = pickle.dumps(project)
    Path("market").rename("elsewhere")
    assert tertulia.run(pickle.loads(pickled)).metrics == expected
