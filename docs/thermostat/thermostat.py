"""Tells the agent `house` a temperature, and prints its answer. Needs `pip install nats-py`."""

import asyncio
import json
import sys

import nats


async def main(url: str) -> None:
    client = await nats.connect(url)
    orders = await client.subscribe("tertulia.main.out.kitchen")
    message = {
        "version": 1,
        "from": "kitchen",
        "to": "house",
        "performative": "tell",
        "content": "temperature(16.5)",
    }
    await client.jetstream().publish("tertulia.main.in.home", json.dumps(message).encode())
    order = json.loads((await orders.next_msg(timeout=60)).data)
    print(order["from"], "says", order["performative"], order["content"])
    await client.close()


asyncio.run(main(sys.argv[1]))
