"""A greenhouse in which plants dry out at random and a gardener waters them."""

import json
import random
import sys
from typing import Any

Json = dict[str, Any]
LITRES = {"fern": 2, "basil": 1, "tomato": 3}
dry: set[str] = set()
metrics = {"litres": 0}


def start(message: Json) -> Json:
    random.seed(message["seed"])
    timers = [{"do": "set_timer", "delay": random.randint(1, 60), "tag": p} for p in LITRES]
    return {"protocol": 1, "effects": timers}


def update(message: Json) -> Json:
    effects: list[Json] = []
    dry.update(message["timers"])
    for action in message["actions"]:
        match action["name"], action["args"]:
            case "water", [str(plant), int(litres)] if plant in dry:
                effects.append({"do": "defer", "id": action["id"], "delay": 2 * abs(litres)})
            case _:
                effects.append({"do": "fail", "id": action["id"], "reason": "not a dry plant"})
    for action in message["deferred"]:
        plant, litres = action["args"]
        dry.discard(plant)
        metrics["litres"] += litres
        effects.append({"do": "print", "text": f"{plant} is watered at {message['time']:.0f} s"})
        effects.append({"do": "succeed", "id": action["id"]})
    percepts = [f"dry({plant})" for plant in sorted(dry)]
    effects.append({"do": "set_percepts", "name": "dry", "percepts": percepts})
    return {"effects": effects, "metrics": metrics}


def query(message: Json) -> Json:
    return {"answers": [f"garden.needs({plant}, {litres})" for plant, litres in LITRES.items()]}


ANSWER = {"start": start, "update": update, "query": query}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(ANSWER[request["type"]](request)), flush=True)
