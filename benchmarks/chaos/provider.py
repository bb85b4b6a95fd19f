"""A provider that limits its rate, fails at random, breaks off replies, and is down now and then."""

import math
import random
import threading
import time

from benchmarks.chaos.witness import article_of
from tests.support.mock_model import delta, fails, streams
from tests.support.rate_limits import SlidingWindow

_OUTAGE_SECONDS, _OUTAGE_EVERY = 20, 180


class TroubledProvider:
    def __init__(self, seed, witness):
        self._chance, self._witness = random.Random(seed), witness
        self._limit, self._lock, self._began = SlidingWindow(20, 5), threading.Lock(), time.monotonic()
        self._broken_off = set()

    def __call__(self, exchange):
        with self._lock:
            name, reply = self._trouble((article_of(exchange), exchange.agent))
            if name:
                self._witness.troubles[name] += 1
                self._witness.last_troubled[article_of(exchange)] = time.monotonic()
        reply(exchange)

    def _trouble(self, call):
        now, chance = time.monotonic() - self._began, self._chance.random()
        if now % _OUTAGE_EVERY > _OUTAGE_EVERY - _OUTAGE_SECONDS:
            return "503", fails(503, "Service unavailable")
        if wait := self._limit(now):
            return "429", fails(429, "Slow down", {"Retry-After": math.ceil(wait)} if chance < 0.5 else {})
        if chance < 0.04:
            return "500", fails(500, "Internal error")
        if chance < 0.06 and call not in self._broken_off:  # Only once, since four in a row rightly halt a run.
            self._broken_off.add(call)
            return "broken off", streams(delta("Half of a"))
        return None, self._witness.answer_as_the_model
