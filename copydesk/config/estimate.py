"""What articles will cost, before any call is made: with no revision, no retry and nothing served from a cache."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk.common.clock import now
from copydesk.config.agent import Agent, load_agent, outside_endpoints
from copydesk.config.budgets import TokenCounts, estimate_tokens
from copydesk.config.prices import pricing_of
from copydesk.desk import Desk

_USUAL_LENGTH = 800
_TOKENS_FOR_A_WORD = 1.5
_OF_A_PROMPT = 250  # Besides the instruction, the brief and the sources.
_TITLES, _OUTLINE, _FINDINGS = 150, 500, 400
_WORDS_IN_A_CALL_FOR_CLAIMS = 800
_WORDS_IN_A_SECTION = 600


@dataclass(frozen=True)
class Wanted:
    brief: str
    length: int | None
    source_tokens: int
    has_a_title: bool
    is_reviewed: bool


@dataclass(frozen=True)
class Estimate:
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None  # None if a model has no price.


def estimate(desk: Desk, articles: Sequence[Wanted]) -> Estimate | None:
    """None with the local model, which costs nothing."""
    if None in outside_endpoints(desk).values():
        return None
    names = ["title", "outline", "article"]
    names += ["reviewer-facts", "reviewer-style", "reviewer-rules"] * any(each.is_reviewed for each in articles)
    agents = {name: load_agent(desk, name) for name in names}
    calls = Counter(call for each in articles for call in _calls_for(each, agents))
    settings = desk.settings()
    prices = {name: pricing_of(settings, each.endpoint.base_url, each.endpoint.model) for name, each in agents.items()}
    costs = [
        price.cost(TokenCounts(sent, received, 0, 0), now()) * times
        for (name, sent, received), times in calls.items()
        if (price := prices[name])
    ]
    return Estimate(
        calls=calls.total(),
        input_tokens=sum(sent for _, sent, _ in calls.elements()),
        output_tokens=sum(received for _, _, received in calls.elements()),
        cost=sum(costs) if len(costs) == len(calls) else None,
    )


def _calls_for(wanted: Wanted, agents: dict[str, Agent]) -> Iterator[tuple[str, int, int]]:
    """Each call's agent, and its tokens in and out."""

    def call(name: str, also_sent: int, received: int, *, with_sources: bool = True) -> tuple[str, int, int]:
        settings = agents[name].settings
        material = min(wanted.source_tokens, settings.source_tokens) if with_sources else 0
        return (
            name,
            estimate_tokens(settings.instruction + wanted.brief) + _OF_A_PROMPT + material + also_sent,
            received,
        )

    length = wanted.length or _USUAL_LENGTH
    draft = round(length * _TOKENS_FOR_A_WORD)
    if not wanted.has_a_title:
        yield call("title", 0, _TITLES)
    yield call("outline", 0, _OUTLINE)
    sections = 1 if length <= agents["article"].settings.one_call_length else max(length // _WORDS_IN_A_SECTION, 3)
    yield from (call("article", _OUTLINE + draft * done // sections, draft // sections) for done in range(sections))
    if wanted.is_reviewed:
        yield from (call(name, draft, _FINDINGS, with_sources=False) for name in ("reviewer-style", "reviewer-rules"))
        parts = math.ceil(length / _WORDS_IN_A_CALL_FOR_CLAIMS) if wanted.source_tokens else 1
        yield from (call("reviewer-facts", draft + draft // parts, _FINDINGS + draft // parts) for _ in range(parts))
