"""A chat of 500 turns, each with a tool call: its history, its prompt and its time per turn should stay flat."""

import asyncio
import statistics
import sys
import time

from benchmarks.harness import http_client, rested, scratch_desk
from copydesk.temporal import connection
from tests.support.mock_model import calls, says
from tests.support.prose import prose

TURNS = 500
SPAN = 100


def coordinator(exchange):
    (says(prose(100)) if exchange.results else calls(("read_file", {"path": "output/"})))(exchange)


async def main():
    async with scratch_desk() as (commands, model):
        model.usual["coordinator"] = coordinator
        _, desk = await commands.serve("up", "--port", 0)
        client = await connection.connect(commands.desk, connection.target_of(commands.desk))
        async with http_client(desk.address) as http:
            chat = await rested(http, (await http.post("/v1/chats", json={"message": "Hello"})).json())
            medians = []
            for first in range(0, TURNS, SPAN):
                seconds, events = [], []
                for _ in range(SPAN):
                    began = time.perf_counter()
                    await http.post(f"/v1/chats/{chat['id']}/messages", json={"message": prose(30)})
                    assert (await rested(http, chat))["reply"]
                    seconds.append(time.perf_counter() - began)
                    events.append((await client.get_workflow_handle(chat["id"]).describe()).history_length)
                medians.append(statistics.median(seconds))
                print(
                    f"Turns {first + 1} to {first + SPAN}: median {medians[-1]:.3f} s, at most {max(events)} events "
                    f"in history, last prompt {len(model.requests[-1].prompt):,} characters",
                    flush=True,
                )
    return medians[-1] < 1.25 * medians[1]  # The first span's context is still filling.


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
