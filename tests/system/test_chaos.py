"""A short form of `python -m benchmarks.chaos`."""

import pytest

from benchmarks.chaos.storm import run_storm


@pytest.mark.slow
@pytest.mark.timeout(300)
async def test_every_promise_holds_through_kills():
    summary, violations = await run_storm(seed=1, articles=18, kills=3, troubled=True)
    assert "Kills: 1 api, 1 temporal, 1 worker" in summary
    assert violations == []


@pytest.mark.timeout(300)
async def test_every_promise_holds_on_postgres_with_two_workers_and_two_apis(postgres):
    assert (await run_storm(seed=2, articles=18, kills=3, postgres=postgres))[1] == []


@pytest.mark.slow
async def test_the_checker_notices_a_gate_that_was_broken_on_purpose():
    _, violations = await run_storm(seed=1, articles=14, kills=0, break_gate=True)
    assert any(violation.startswith("File without a counted approval") for violation in violations)
