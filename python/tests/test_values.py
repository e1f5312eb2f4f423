import pickle
import random

import numpy as np
import pytest
from support import project_of

import tertulia
from tertulia import Atom, Term


def random_value(draw, depth=3):
    match draw.randrange(7 if depth else 5):
        case 0:
            return draw.randint(-(2**52), 2**52)
        case 1:
            return draw.uniform(-1, 1) * 10 ** draw.randint(-30, 10)
        case 2:
            return "".join(draw.choices("a\"'\\\n\t\0 é😀(),.X_", k=draw.randrange(6)))
        case 3:
            return Atom(draw.choice(["tea", "a_1", "niño"]))
        case 4:
            return draw.random() < 0.5
        case 5:
            return [random_value(draw, depth - 1) for _ in range(draw.randrange(4))]
        case _:
            return Term("f", *(random_value(draw, depth - 1) for _ in range(1 + draw.randrange(3))))


def test_any_value_comes_back_from_an_agent_and_from_a_pickle():
    draw, run = random.Random(0), tertulia.Simulation(project_of(""))
    for number in range(300):
        value = random_value(draw)
        run.add_belief("ana", Term("holds", number, value))
        [answer] = run.query("ana", f"holds({number}, X)")
        for copy in answer["X"], pickle.loads(pickle.dumps(value)):
            assert (copy, repr(copy)) == (value, repr(value))


def test_queries_give_python_values():
    run = tertulia.Simulation(project_of("pair(1, 2.5)."))
    assert run.query("ana", "pair(1, _)") == [{}]
    assert run.query("ana", "pair(2, _)") == []
    formula = "pair(A, B) & .map.create(M) & .map.put(M, k, [A]) & T = [A | _] & Free = _"
    [answer] = run.query("ana", formula)
    assert list(answer) == ["A", "B", "M", "T", "Free"]
    assert isinstance(answer.pop("T"), Term)
    assert answer == {"A": 1, "B": 2.5, "M": [["k", [1]]], "Free": None}


def test_terms_have_parts_and_match():
    term = Term.parse("~at(ana, [1, 2])[source(bo)]")
    assert (term.negated, term.annotation("source").args) == (True, ("bo",))
    match term:
        case Term("at", [who, [_, y]]):
            assert (who, y) == ("ana", 2)
        case _:
            pytest.fail("the term did not match")
    assert Term("a", 1).annotated("by(me)") == Term.parse("a(1)[by(me)]")
    assert {Term("at", np.int64(1), np.array([0.5]))} == {Term.parse("at(1, [0.5])")}


def test_each_none_is_a_variable_of_its_own():
    run = tertulia.Simulation(project_of("pair(1, 2)."))
    run.remove_belief("ana", Term("pair", None, None))
    assert run.query("ana", "pair(_, _)") == []


def test_what_agentspeak_cannot_hold_is_refused():
    endless = []
    endless.append(endless)
    for make, kind, text in [
        (lambda: Term("at(1)"), ValueError, "is not a name"),
        (lambda: Atom("Tea"), ValueError, "is not a name"),
        (lambda: Term("f", {1: 2}), TypeError, "AgentSpeak has no dict"),
        (lambda: Term("f", endless), ValueError, "nested"),
        (lambda: Term.parse("f("), tertulia.Error, "error"),
    ]:
        with pytest.raises(kind, match=text):
            make()


def test_a_very_deep_list_does_not_overflow_the_stack():
    source = "nest(0, []). nest(N, [L]) :- N > 0 & nest(N - 1, L)."
    [answer] = tertulia.Simulation(project_of(source)).query("ana", "nest(50000, L)")
    value = answer["L"]
    while isinstance(value, list):
        [value] = value
    assert str(value).startswith("[[[")
