"""The people of one article. They race each other, repeat themselves, and try again when the desk is down."""

import asyncio
import math
import random
from contextlib import suppress
from itertools import count

import httpx2
from temporalio.service import RPCError

_WRITE_ACTIONS = ["approve"] * 6 + ["edit", "edit", "reject"]


class People:
    def __init__(self, number, seed, http, temporal, output, witness):
        self._number, self._http, self._temporal, self._output, self._witness = number, http, temporal, output, witness
        self._random = random.Random(f"{seed}/{number}")
        self._notes = count()
        self._write_actions = ["reject"] if number % 10 == 3 else _WRITE_ACTIONS  # Some nobody wants.

    async def see_it_through(self, blog=None):
        hurried = self._random.random() < 0.15  # Its deadlines fall among the outages.
        request = {"brief": f"Article no. {self._number}", "expires_in": 3 if hurried else 3600, "replans": 2}
        request |= blog.package_of(self._number, self._random) if blog else {}
        response = await self._send("POST", "/v1/runs", json=request, headers={"Idempotency-Key": str(self._number)})
        run = self._witness.runs[self._number] = response.json()["id"]
        answered = None
        while True:
            seen = (await self._send("GET", f"/v1/runs/{run}", params={"wait": 5})).json()
            is_a_new_halt = seen["status"] == "halted" and seen["gate"]["id"] != answered
            lost_too_many_answers = is_a_new_halt and seen["error"]["params"].get("why") == "down"
            if is_a_new_halt and not lost_too_many_answers and not self._was_given_up_by_the_earlier_release():
                self._witness.surprises.append(f"{run} halted: {seen['error']}")
            if seen["status"] in ("waiting", "halted"):
                await asyncio.sleep(self._random.uniform(0, 3.5 if hurried else 1))
                # After a 202 they only watch. If the desk then lost their decisions, the run would stay stuck.
                if answered != (answered := seen["gate"]["id"]):
                    await self._answer(run, seen["gate"])
            elif seen["status"] == "scheduled":
                await asyncio.sleep(2)
            elif seen["status"] != "working":
                return

    def _was_given_up_by_the_earlier_release(self):
        """It halts after a few refusals."""
        return self._witness.last_troubled.get(self._number, math.inf) < self._witness.upgraded_at

    async def _answer(self, run, gate):
        if gate["kind"] == "write":
            self._witness.shown[gate["id"]] = gate
            if self._random.random() < 0.08:
                self._plant(gate["path"])
        decisions = [self._decision(gate, name) for name in ("ann", "bo", "cy")[: self._random.randint(1, 3)]]
        sends = [self._decide(run, decision) for decision in decisions for _ in range(self._random.randint(1, 2))]
        if self._random.random() < 0.25:
            sends.append(self._signal(run, self._decision(gate, "di")))
        if self._random.random() < 0.05:
            sends.append(self._send("POST", f"/v1/runs/{run}/cancel"))
        self._random.shuffle(sends)
        await asyncio.gather(*sends)

    def _plant(self, path):
        (self._output / path).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (self._output / path).open("xb") as file:
            self._witness.planted[path] = f"Not from copydesk: {path}".encode()
            file.write(self._witness.planted[path])

    def _decision(self, gate, approver):
        note = f"{self._number}.{next(self._notes)}"  # Unique, so that the checker can find it in the audit.
        if gate["kind"] == "title":
            answer = {"action": "pick", "choice": self._random.randint(1, 5)}
        elif gate["kind"] == "resume":
            answer = {"action": "approve"}
        elif (action := self._random.choice(self._write_actions)) == "edit":
            answer = {"action": action, "content": f"Edit {note}\n" * 1000}
        else:
            answer = {"action": action}
        return {"gate": gate["id"], "approver": approver, "reason": note, **answer}

    async def _decide(self, run, decision):
        response = await self._send("POST", f"/v1/runs/{run}/decisions", json=decision)
        self._witness.acknowledged.append((run, decision, response.status_code))

    async def _signal(self, run, decision):
        with suppress(RPCError):  # The run has closed, or Temporal is down: nothing was acknowledged.
            await self._temporal.get_workflow_handle(run).signal("decide", decision)
            self._witness.acknowledged.append((run, decision, "signal"))

    async def _send(self, method, path, **request):
        while True:
            with suppress(httpx2.TransportError):
                response = await self._http.request(method, path, **request)
                if response.status_code in (200, 201, 202, 409):
                    return response
                if response.status_code == 500 and self._witness.upgraded_at == math.inf:
                    self._witness.errors_of_the_release += 1  # 0.1.0 answers its open requests so when it is stopped.
                elif response.status_code != 503:
                    self._witness.surprises.append(f"{method} {path} gave {response.status_code}: {response.text}")
            await asyncio.sleep(0.3)
