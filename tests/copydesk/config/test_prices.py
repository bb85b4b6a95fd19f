"""List prices are compared with the library's own, so that a new edition of it breaks nothing here."""

from datetime import UTC, datetime, timedelta

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from copydesk.config.agent import check_priced
from copydesk.config.budgets import TokenCounts
from copydesk.config.presets import PRESETS
from copydesk.config.prices import pricing_of
from copydesk.desk import Desk
from copydesk.errors import Invalid, Unavailable
from copydesk.models.requests import Budget
from copydesk.models.settings import Settings, parse_settings

NOW = datetime(2026, 12, 1, tzinfo=UTC)
OPENAI, GATEWAY = "https://api.openai.com/v1", "http://127.0.0.1:4000/v1"
USED = TokenCounts(input=1000, output=100, cached=800)
OWN = "[prices.mine]\ninput = 10\ncached_input = 1\noutput = 20\n"
PRICED = [preset for preset in PRESETS if preset.hosted and preset.name != "DashScope"]


def cost(toml, url, model):
    pricing = pricing_of(parse_settings(toml, "the test"), url, model)
    return pricing and pricing.cost(USED, NOW)


def in_dollars(model):
    used = Usage(input_tokens=1000, output_tokens=100, cache_read_tokens=800)
    return float(calc_price(used, model, genai_request_timestamp=NOW).total_price)


@given(
    st.sampled_from(PRICED),
    st.lists(st.integers(0, 400_000), min_size=4, max_size=4),
    st.integers(0, 24 * 60),
)
def test_no_call_costs_more_than_was_reserved_for_it(preset, counts, minute):
    fresh, cached, written, output = counts
    tokens, start = TokenCounts(fresh + cached + written, output, cached, written), NOW + timedelta(minutes=minute)
    pricing = pricing_of(Settings(), preset.url, preset.model)
    assert pricing.cost(tokens, start) <= pricing.ceiling(start, 600).of(tokens.input, tokens.output) + 1e-9


def test_cached_input_is_cheaper_by_the_list_and_by_a_desks_own_figure():
    listed = pricing_of(Settings(), OPENAI, "gpt-6-luna")
    assert in_dollars("gpt-6-luna") == listed.cost(USED, NOW) < listed.cost(TokenCounts(1000, 100), NOW)
    assert cost(OWN, OPENAI, "mine") == pytest.approx(0.0048)
    assert cost(OWN.replace("cached_input = 1\n", ""), OPENAI, "mine") == pytest.approx(0.012)


def test_a_desks_own_figures_win():
    assert cost(OWN.replace("mine", "gpt-6-luna"), OPENAI, "gpt-6-luna") == pytest.approx(0.0048)


def test_dollars_join_a_desks_own_figures_only_at_a_rate_that_it_gives():
    assert cost(OWN, OPENAI, "gpt-6-luna") is None
    assert cost(f"usd_rate = 7\n{OWN}", OPENAI, "gpt-6-luna") == pytest.approx(7 * in_dollars("gpt-6-luna"))


@pytest.mark.parametrize("url", [GATEWAY, "https://models.example.com/v1"])
def test_at_an_unknown_address_only_a_model_that_cannot_be_self_hosted_has_a_list_price(url):
    for closed in ("gpt-6-luna", "claude-sonnet-5", "gemini-3.8-flash"):
        assert cost("", url, closed) == in_dollars(closed)
    for other in ("gpt-oss-120b", "deepseek-v4-pro", "kimi-k3", "mistral-small", "gemini-2.5-pro-distill-qwen", "mock"):
        assert cost("", url, other) is None


def test_a_price_for_cached_input_cannot_undo_the_reservation():
    with pytest.raises(Unavailable, match="cached_input may not be more than input"):
        parse_settings(OWN.replace("cached_input = 1", "cached_input = 11"), "the test")


def test_a_cost_budget_takes_a_list_price_and_names_the_rate_where_that_is_missing(tmp_path):
    desk = Desk(tmp_path, {"OPENAI_BASE_URL": "https://api.moonshot.ai/v1", "COPYDESK_MODEL": "kimi-k3"})
    check_priced(desk, Budget(cost=1))
    (tmp_path / "copydesk.toml").write_text(OWN)
    with pytest.raises(Invalid, match="set usd_rate"):
        check_priced(desk, Budget(cost=1))
