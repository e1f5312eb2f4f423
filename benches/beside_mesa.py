"""Times the standard agent-based models beside Mesa's, and compares their outcomes.

Mesa's programs are those of the repository JuliaDynamics/ABMFrameworksComparison. Its time is that
of making a model and stepping it, and ours that of the whole process, on one thread.
"""

import argparse
import importlib
import json
import math
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Outcome = dict[str, float]


@dataclass
class Case:
    title: str
    example: str
    settings: dict[str, float]
    mesa: Callable[[int], Outcome]
    outcome: Callable[[Outcome], Outcome]


def mesa_class(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def schelling(side: int, agents: int, radius: int, needed: int) -> Case:
    make = mesa_class("Schelling", "SchellingModel")

    def mesa(seed: int) -> Outcome:
        model = make(seed, side, side, needed, radius, agents / side**2)
        for _ in range(19):
            model.step()
        before = [(agent, agent.cell) for agent in model.agents]
        model.step()
        return {"share happy": sum(agent.cell is cell for agent, cell in before) / len(before)}

    settings: Outcome = {"side": side, "agents": agents, "radius": radius, "needed": needed}
    return Case(
        "Schelling", "schelling", settings, mesa, lambda it: {"share happy": it["happy"] / agents}
    )


def wolves(side: int, sheep: int, pack: int, births: float, delay: int, regrows: bool) -> Case:
    """Mesa's grass regrows only under its simulator, which its own benchmark does not run."""
    make = mesa_class("WolfSheep", "WolfSheep")

    def mesa(seed: int) -> Outcome:
        model = make(seed, side, side, sheep, pack, births, births / 2, delay)
        if regrows:
            model.simulator.run_for(100)
        else:
            for _ in range(100):
                model.step()
        counts = {kind.__name__: len(agents) for kind, agents in model.agents_by_type.items()}
        return {"sheep": counts["Sheep"], "wolves": counts["Wolf"]}

    settings: Outcome = {"side": side, "sheep": sheep, "wolves": pack, "sheep_births": births}
    # Mesa's animals walk in four directions, though the rules say eight.
    settings |= {"wolf_births": births / 2, "regrowth": regrows / delay, "directions": 4}
    title = "Wolves and sheep" + ("" if regrows else ", no regrowth")
    return Case(
        title, "wolf_sheep", settings, mesa, lambda it: {"sheep": it["flock"], "wolves": it["pack"]}
    )


def flocking(side: int, birds: int, vision: int) -> Case:
    make = mesa_class("Flocking", "BoidFlockers")

    def mesa(seed: int) -> Outcome:
        model = make(seed, birds, side, side, vision)
        for _ in range(100):
            model.step()
        heading: Any = sum(bird.direction for bird in model.agents)
        return {"alignment": math.hypot(*heading) / birds}

    def outcome(metrics: Outcome) -> Outcome:
        return {"alignment": math.hypot(metrics["heading_x"], metrics["heading_y"])}

    settings: Outcome = {"side": side, "birds": birds, "vision": vision}
    return Case("Flocking", "flocking", settings, mesa, outcome)


def cases(size: str) -> list[Case]:
    if size == "small":
        animals = [wolves(25, 60, 40, 0.2, 20, regrows) for regrows in (True, False)]
        return [schelling(40, 1000, 1, 3), *animals, flocking(100, 200, 5)]
    animals = [wolves(100, 1000, 500, 0.4, 10, regrows) for regrows in (True, False)]
    return [schelling(100, 8000, 2, 8), *animals, flocking(150, 400, 15)]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_ours(binary: str, case: Case, seed: int) -> tuple[float, Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        metrics = Path(folder, "metrics.json")
        command = [binary, "run", "--example", case.example, "--strict", "--threads", "1"]
        command += [f"--seed={seed}", f"--metrics={metrics}"]
        command += [f"--set={key}={value}" for key, value in case.settings.items()]
        start = children_seconds()
        subprocess.run(command, check=True)
        return children_seconds() - start, case.outcome(json.loads(metrics.read_text()))


def run_mesa(case: Case, seed: int) -> tuple[float, Outcome]:
    start = time.process_time()
    outcome = case.mesa(seed)
    return time.process_time() - start, outcome


def estimate(values: list[float]) -> str:
    """The mean and its standard error."""
    error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan
    return f"{statistics.mean(values):.4g} ± {error:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tertulia", help="a release build")
    parser.add_argument("comparison", type=Path, help="the folder of Mesa's programs")
    parser.add_argument("--size", choices=["small", "large"], default="large")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--only", default="", help="a part of a model's name")
    arguments = parser.parse_args()
    for model in ["Schelling", "WolfSheep", "Flocking"]:
        sys.path.append(str(arguments.comparison / model / "Mesa"))
    print("| model | our CPU seconds | Mesa's | ratio | outcome: ours; Mesa's |")
    print("|---|---|---|---|---|")
    for case in (case for case in cases(arguments.size) if arguments.only in case.title):
        seeds = range(1, arguments.seeds + 1)
        runs = [(run_ours(arguments.tertulia, case, seed), run_mesa(case, seed)) for seed in seeds]
        ours, mesa = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
        outcomes = "<br>".join(
            f"{name}: " + "; ".join(estimate([run[i][1][name] for run in runs]) for i in (0, 1))
            for name in runs[0][0][1]
        )
        print(f"| {case.title} | {ours:.3f} | {mesa:.3f} | {mesa / ours:.1f} | {outcomes} |")


if __name__ == "__main__":
    main()
