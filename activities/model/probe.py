"""The smallest request that shows whether an endpoint, a key and a model work together."""

import asyncio
from contextlib import aclosing

from activities.model.diagnosis import place_of
from activities.model.faults import QUIRK, Fault
from activities.model.provider import Provider, build_request
from activities.model.task import Reply
from copydesk.agents.loading import Agent
from copydesk.errors import Unavailable

_SECONDS = 60


async def probe(agent: Agent) -> None:
    messages, refused = [{"role": "user", "content": "Say OK."}], set[str]()
    async with aclosing(Provider()) as provider:
        while True:
            try:
                async with asyncio.timeout(_SECONDS):
                    return await provider.stream(agent, build_request(agent, messages, None, 16, refused), Reply())
            except TimeoutError:
                raise Unavailable("timeout", f"{place_of(agent)} did not answer within {_SECONDS} s.") from None
            except Fault as fault:
                quirk = fault.code.removeprefix(QUIRK)
                if quirk == fault.code or quirk in refused:
                    raise Unavailable(fault.code, fault.message) from None
                refused.add(quirk)
