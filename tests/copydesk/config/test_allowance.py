from hypothesis import given
from hypothesis import strategies as st

from copydesk.config.budgets import MEASURES, Account, Allowance, Spend, allow
from copydesk.models.requests import Budget
from copydesk.models.settings import Price

AMOUNTS = {
    "steps": st.integers(0, 5),
    "tokens": st.integers(0, 9000),
    "cost": st.floats(0, 1),
    "seconds": st.floats(0, 99),
}
SPENDS = st.builds(Spend, **AMOUNTS) | st.just(Spend())
LIMITS = st.builds(Budget, **{name: st.none() | amount for name, amount in AMOUNTS.items()})
PRICES = st.builds(Price, input=st.integers(0, 100), output=st.integers(0, 100))


@given(
    st.builds(Allowance, st.integers(1, 3000), st.integers(1, 8000), st.floats(1, 600), PRICES),
    st.lists(st.builds(Account, st.just("run"), LIMITS, SPENDS, SPENDS), max_size=3),
)
def test_a_call_that_is_allowed_fits_every_budget_even_if_all_calls_use_their_most(wanted, accounts):
    granted = allow(wanted, accounts)
    if granted is None:
        assert any(account.held != Spend() for account in accounts)
    for account in accounts if isinstance(granted, Allowance) else ():
        assert 0 < granted.output_tokens <= wanted.output_tokens
        for measure in MEASURES:
            total = sum(getattr(spend, measure) for spend in (account.spent, account.held, granted.spend))
            assert (limit := getattr(account.limit, measure)) is None or total <= limit + 1e-9
