"""A boiler with a sensor that reports by itself, and a valve that takes a second."""

import itertools
import json
import sys
import threading
import time

lock = threading.Lock()


def write(reply: object) -> None:
    with lock:
        print(json.dumps(reply), flush=True)


def sense() -> None:
    for degrees in itertools.count(60, 10):
        write({"effects": [{"do": "set_percept", "percept": f"temperature({degrees})"}]})
        time.sleep(0.2)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        write({"protocol": 2})
        threading.Thread(target=sense, daemon=True).start()
    for action in message.get("actions", []):
        threading.Timer(1, write, [{"effects": [{"do": "succeed", "id": action["id"]}]}]).start()
lock.acquire()  # The sensor must not be writing while Python exits.
