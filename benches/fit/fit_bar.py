"""Fits the bar's open parameters to Table 2 of the MADeM paper, and prints them.

Usage: python3 benches/fit/fit_bar.py TERTULIA [GENERATIONS]

The search is the cross-entropy method. Each generation runs on seeds of its own, from 1001 up.
"""

import json
import math
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BAR = Path(__file__).resolve().parents[2] / "agents" / "bar"

# Tasks per second, chats per waiter, and the deviation of tasks per waiter.
TABLE_2: dict[str, tuple[float, ...]] = {
    "coordinated": (0.91, 5, 6.73),
    "social": (0.65, 29.4, 4.37),
    "egalitarian": (0.62, 6.6, 2.74),
    "self_interested": (0.17,),
}
METRICS = ("tasks_per_second", "chats_per_waiter", "tasks_sd")
# The rates are what the default setting misses most.
WEIGHTS = (4, 1, 1)

# The least and greatest value, and the decimals. The search is on a logarithmic scale.
RANGES: dict[str, tuple[float, float, int]] = {
    "order_gap": (0.05, 3, 2),
    "waiter_friendship": (0.25, 1, 2),
    "chat_seconds": (1, 10, 0),
    "speed": (0.8, 3, 1),
    "earshot": (2, 10, 1),
    "order_time": (1, 4, 0),
    "handling_time": (1, 3, 0),
    "juice_share": (0.01, 0.3, 3),
    "coffee_share": (0.1, 0.9, 2),
    "coffee_time": (3, 120, 0),
    "sandwich_time": (3, 120, 0),
    "quick_time": (1, 20, 0),
    "capacity": (2, 40, 0),
}
CANDIDATES, ELITE, SEEDS = 20, 5, 2

# Where customers sit does not affect the waiters, so these leave at once.
CUSTOMER = "+wants(Product) <- order(Product); go_home.\n"


def values_at(point: list[float]) -> dict[str, float]:
    """The parameters for a point of the unit cube."""
    return {
        name: round(low * (high / low) ** at, decimals)
        for (name, (low, high, decimals)), at in zip(RANGES.items(), point, strict=True)
    }


def ontology(values: dict[str, float]) -> str:
    """The bar's ontology with these values. A juice takes the paper's two minutes."""
    # The other four products keep their proportions.
    rest = (1 - values["juice_share"]) * (1 - values["coffee_share"]) / 0.45
    changes = {
        ("waiter", "speed"): values["speed"],
        ("waiter", "earshot"): values["earshot"],
        ("waiter", "order_time"): values["order_time"],
        ("waiter", "(pick_up|hand_over)_time"): values["handling_time"],
        ("juice", "breakfast"): values["juice_share"],
        ("coffee", "breakfast"): (1 - values["juice_share"]) * values["coffee_share"],
        ("sandwich", "breakfast"): 0.2 * rest,
        ("drink", "breakfast"): 0.15 * rest,
        ("(snack|pastry)", "breakfast"): 0.05 * rest,
        ("juicer", "use_time"): 120,
        ("coffee_machine", "use_time"): values["coffee_time"],
        ("grill", "use_time"): values["sandwich_time"],
        ("(shelf|fridge|larder)", "use_time"): values["quick_time"],
        (r"\w+", "capacity"): values["capacity"],
    }
    text = (BAR / "ontology.asl").read_text()
    for (subject, name), value in changes.items():
        text = re.sub(rf"(property\({subject}, {name}, )[\d.]+", rf"\g<1>{value:.3g}", text)
    return text


def loss(binary: str, folder: Path, values: dict[str, float], seeds: range) -> float:
    """The weighted sum of squared logarithms of our means over the paper's figures."""
    (folder / "ontology.asl").write_text(ontology(values))
    waiter = (BAR / "waiter.asl").read_text()
    chat = f"60000, {values['chat_seconds'] * 1000:.0f}"
    (folder / "waiter.asl").write_text(waiter.replace("60000, 5000", chat))
    total = 0.0
    for kind, targets in TABLE_2.items():
        settings = {name: values[name] for name in ("order_gap", "waiter_friendship")}
        command = [binary, "run", str(folder), "--metrics", str(folder / "metrics.json")]
        for name, value in {**settings, "waiter": kind, "story": "none"}.items():
            command += ["--set", f"{name}={value}"]
        runs = []
        for seed in seeds:
            subprocess.run([*command, "--set=customer_friends=0", f"--seed={seed}"], check=True)
            runs.append(json.loads((folder / "metrics.json").read_text()))
        for metric, weight, target in zip(METRICS, WEIGHTS, targets, strict=False):
            mean = statistics.fmean(run[metric] for run in runs)
            total += weight * math.log(max(mean, target / 100) / target) ** 2
    return total


def fit(binary: str, folder: Path, generations: int) -> None:
    """Prints the centre of the search after each generation. The last is the result."""
    draw = random.Random(0)
    centre, spread = [0.5] * len(RANGES), [0.3] * len(RANGES)
    for generation in range(generations):
        seeds = range(1001 + SEEDS * generation, 1001 + SEEDS * (generation + 1))
        points = [
            [min(1.0, max(0.0, draw.gauss(*axis))) for axis in zip(centre, spread, strict=True)]
            for _ in range(CANDIDATES)
        ]
        ranked = sorted((loss(binary, folder, values_at(at), seeds), at) for at in points)
        for axis, best in enumerate(zip(*(at for _, at in ranked[:ELITE]), strict=True)):
            steps = math.sqrt(statistics.fmean((at - centre[axis]) ** 2 for at in best))
            spread[axis] = 0.7 * spread[axis] + 0.3 * steps
            centre[axis] = 0.3 * centre[axis] + 0.7 * statistics.fmean(best)
        print(generation + 1, f"{ranked[0][0]:.2f}", values_at(centre), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(BAR, Path(scratch) / "bar"))
        (project / "customer.asl").write_text(CUSTOMER)
        fit(sys.argv[1], project, int(sys.argv[2]) if len(sys.argv) > 2 else 26)
