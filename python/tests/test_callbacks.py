import math
import traceback

import pytest
from support import project_of

import tertulia
from tertulia import Term


def output(body, **actions):
    project = project_of(f"!go. +!go <- {body}. -!go[error_msg(Why)] <- .print(failed, Why).")
    for name, (function, options) in actions.items():
        project.add_action(f"my.{name}", function, **options)
    return [line.removeprefix("[ana] ") for line in tertulia.run(project).output]


def refuse(_):
    raise tertulia.Failure(" for a reason")


def test_the_forms_of_an_action():
    assert output("my.up(tea, X); .print([X])", up=(str.upper, {})) == ['["TEA"]']
    assert output("my.log(1, X); .print(X)", log=(math.log, {"arity": 2})) == ["0"]
    each = (lambda count: iter(range(count)), {})
    assert output(".findall(X, my.each(3, X), L); .print(L)", each=each) == ["[0,1,2]"]
    assert output(".count(my.no(_), N); .print(N)", no=(lambda: None, {})) == ["0"]
    odd = (lambda number: number % 2 == 1, {"returns": False})
    assert output(".findall(X, .range(X, 1, 4) & my.odd(X), L); .print(L)", odd=odd) == ["[1,3]"]
    seen = []
    assert (
        output(
            "my.note(f(X), X)", note=(lambda *it: seen.append(it), {"returns": False, "arity": 2})
        )
        == []
    )
    assert [(term.name, free) for term, free in seen] == [("f", None)]
    assert "for a reason" in output("my.refuse(1, _)", refuse=(refuse, {}))[0]


def test_a_call_draws_from_its_agents_stream():
    def draw(*, call):
        assert call.agent == "ana"
        return call.random()

    printing = "; .print(A, B, C)"
    own = output(".random(A); .random(B); .random(C)" + printing)
    assert output("my.draw(A); .random(B); my.draw(C)" + printing, draw=(draw, {})) == own


def test_an_action_that_cannot_be_called_is_refused():
    project = tertulia.Project()
    with pytest.raises(TypeError, match="give the `arity`"):
        project.add_action("my.any", lambda *anything: 1)
    with pytest.raises(TypeError, match="needs a function"):
        project.add_action("my.three", 3)


def test_utilities_read_their_bidders_beliefs():
    source = "likes(tea, 1). !go. +!go <- .madem_decide([[tea], [jam], [jam, bun]], all, [taste], W); .print(W)."
    project, kept = project_of(source, bo="likes(jam, 2)."), []

    def taste(bidder, food):
        kept.append(bidder)
        answer = bidder.ask(Term("likes", food, None))
        return answer and answer.args[1]

    project.add_utility("taste", taste)
    assert tertulia.run(project).output == ["[ana] [jam]"]
    project.add_utility("taste", taste, pair=lambda bidder, first, second: 0.5)
    assert tertulia.run(project).output == ["[ana] [jam,bun]"]
    assert {(it.name, it.auctioneer) for it in kept} == {("ana", "ana"), ("bo", "ana")}
    with pytest.raises(RuntimeError, match="only while it is bidding"):
        kept[0].ask("likes(_, _)")


def divide(*_):
    return 1 / 0


class Faulty(tertulia.World):
    internal_actions = ("world.ask/1",)

    def update(self, round, context):
        if round.actions:
            divide()

    query = divide


@pytest.mark.parametrize(
    "step", ["my.divide(X)", ".madem_decide([a], all, [view], _)", "jump", "world.ask(X)"]
)
def test_an_exception_comes_back_with_its_traceback_and_the_step(step):
    project = project_of(f"!go.\n+!go <-\n    {step}.\n-!go <- .print(hidden).")
    project.add_action("my.divide", divide, arity=1)
    project.add_utility("view", divide)
    project.set_world(Faulty)
    with pytest.raises(tertulia.Error) as raised:
        tertulia.run(project)
    assert "ana.asl:3" in str(raised.value)
    assert "raised ZeroDivisionError" in str(raised.value)
    assert "return 1 / 0" in "".join(traceback.format_exception(raised.value.__cause__))


def test_a_value_that_agentspeak_lacks_is_an_error_at_the_step():
    with pytest.raises(tertulia.Error, match=r"(?s)AgentSpeak has no set.*my\.set"):
        output("my.set(X)", set=(lambda: {1}, {}))


def test_a_callback_cannot_use_its_own_run():
    project = project_of("!go. +!go <- my.peek(_).")
    project.add_action("my.peek", lambda: run.metrics)
    run = tertulia.Simulation(project)
    with pytest.raises(tertulia.Error, match="this run is busy"):
        run.run()


def test_callbacks_work_on_several_threads():
    manifest = '[[agents]]\nsource = "a.asl"\ncount = 600'
    source = "!go. +!go <- my.draw(X); .metric_add(sum, X)."
    project = tertulia.Project.from_toml(manifest, {"a.asl": source})
    project.add_action("my.draw", lambda *, call: call.random())
    assert tertulia.run(project, threads=3).metrics == tertulia.run(project).metrics
