"""The pace against simulated providers, on a clock of the test's own."""

import math
import random
from functools import partial

import pytest

from activities.model.faults import Fault
from activities.model.pace import Pace
from tests.support.rate_limits import FixedWindow, SlidingWindow, TokenBucket

LIMITS = [SlidingWindow, FixedWindow, TokenBucket, partial(TokenBucket, burst=1)]


def simulate(limit, calls, *, says_when=False, code="rate_limited", pace=None, start=0):
    """The share of requests that were refused, and the seconds that all the calls took."""
    pace, chance, now, refused, left = pace or Pace(), random.Random(1), start, 0, calls
    while left:
        sent_at = max(now, pace.not_before)
        pace.sent(sent_at)
        now = sent_at + chance.uniform(0.005, 0.05)
        if wait := limit(now):
            refused += 1
            pace.refused(Fault(code, "", math.ceil(wait) if says_when else None), sent_at, now)
        else:
            left -= 1
            pace.accepted(sent_at)
    return refused / (refused + calls), now - start


@pytest.mark.parametrize("says_when", [True, False])
@pytest.mark.parametrize(("requests", "seconds"), [(60, 60), (6, 60), (20, 10)])
@pytest.mark.parametrize("limit", LIMITS)
def test_few_requests_are_refused_and_most_of_the_limit_is_used(limit, requests, seconds, says_when):
    refused, took = simulate(limit(requests, seconds), 900, says_when=says_when)
    assert refused < 0.15
    assert took < 1.4 * 900 * seconds / requests


@pytest.mark.parametrize("code", ["rate_limited", "provider_down"])
def test_an_outage_costs_few_requests_and_ends_soon_after_the_provider_is_back(code):
    refused, took = simulate(lambda now: now < 300, 900, code=code)
    assert refused < 0.03
    assert took < 300 + (50 if code == "provider_down" else 120)


@pytest.mark.parametrize("says_when", [True, False])
@pytest.mark.parametrize("code", ["rate_limited", "provider_down"])
def test_refusals_that_come_at_any_rate_do_not_slow_it_to_a_crawl(code, says_when):
    chance = random.Random(2)
    _, took = simulate(lambda _: chance.random() < 0.2, 900, code=code, says_when=says_when)
    assert took < 900 * 3


def test_a_limit_is_forgotten_on_a_quiet_desk():
    pace = Pace()
    _, took = simulate(SlidingWindow(6, 60), 30, pace=pace)
    assert pace.gap > 5
    assert simulate(lambda _: 0, 3, pace=pace, start=took + 600)[1] < 1


def test_a_slow_answer_to_an_earlier_request_does_not_end_a_pause():
    pace = Pace()
    pace.refused(Fault("rate_limited", "", 30), sent_at=2, now=3)
    pace.accepted(sent_at=1)
    assert (pace.not_before, pace.paused_since) == (33, 3)
