"""What a model's tokens cost: the desk's own figures, else the list that genai-prices ships. Nothing is fetched."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from copydesk.config.budgets import TokenCounts
from copydesk.errors import Invalid
from copydesk.models.settings import Price, Settings

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# Only their makers serve these models, so any other address that offers one is a gateway to that maker.
# A model with open weights may be running on the desk's own machines, where its maker's price means nothing.
_CLOSED_MODELS = {
    "openai": re.compile(r"(gpt-\d|o\d)[\w.-]*"),
    "anthropic": re.compile(r"claude-[a-z]+-[\d.-]+"),
    "google": re.compile(r"gemini-[\w.-]+"),
    "deepseek": re.compile(r"deepseek-flash"),
}
_IMITATION = re.compile(r"distill|gguf|awq|gptq|mlx")


class Pricing(Protocol):
    def ceiling(self, start: datetime, seconds: float) -> Price:
        """The highest price that can apply to a call that begins at `start` and lasts at most `seconds`."""

    def cost(self, tokens: TokenCounts, start: datetime) -> float: ...


@dataclass(frozen=True)
class _OwnPricing:
    price: Price

    def ceiling(self, start: datetime, seconds: float) -> Price:
        return self.price

    def cost(self, tokens: TokenCounts, start: datetime) -> float:
        return self.price.of(tokens.input, tokens.output, tokens.cached)


@dataclass(frozen=True)
class _ListPricing:
    """A list price can depend on the hour and on the prompt's size, and writing to the cache can cost extra."""

    model: "ModelInfo"
    usd_rate: float

    def ceiling(self, start: datetime, seconds: float) -> Price:
        in_force = [self.model.get_prices(moment) for moment in (start, start + timedelta(seconds=seconds))]
        return Price(
            input=_highest(in_force, "input_mtok", "cache_read_mtok", "cache_write_mtok") * self.usd_rate,
            output=_highest(in_force, "output_mtok") * self.usd_rate,
        )

    def cost(self, tokens: TokenCounts, start: datetime) -> float:
        from genai_prices import Usage

        used = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cached,
            cache_write_tokens=tokens.cache_written,
        )
        return float(self.model.get_prices(start).calc_price(used)["total_price"]) * self.usd_rate


def pricing_of(settings: Settings, base_url: str, model: str) -> Pricing | None:
    if model in settings.prices:
        return _OwnPricing(settings.prices[model])
    if (rate := usd_rate(settings)) is not None and (listed := _listed(base_url, model)):
        return _ListPricing(listed, rate)
    return None


def usd_rate(settings: Settings) -> float | None:
    """Returns None if the desk has its own prices and no rate, since they may be in another currency."""
    if settings.usd_rate is None and not settings.prices:
        return 1
    return settings.usd_rate


def no_price(settings: Settings, model: str) -> Invalid:
    fix = f'add [prices."{model}"] with input and output to copydesk.toml'
    if usd_rate(settings) is None:
        fix += ", or, to use its list price if it has one, set usd_rate to a US dollar in the currency of your prices"
    return Invalid("no_price", f'A cost budget is set, and the model "{model}" has no price; {fix}.', model=model)


@lru_cache(maxsize=64)
def _listed(base_url: str, model: str) -> "ModelInfo | None":
    address = urlsplit(base_url)
    maker = next((maker for maker, names in _CLOSED_MODELS.items() if names.fullmatch(model)), None)
    if _IMITATION.search(model.lower()):
        maker = None
    if maker is None and not re.search(r"\.[a-z]+$", address.hostname or ""):
        return None  # No seller is at a bare host name or an IP address, and the library takes half a second to import.

    from genai_prices.data import providers

    url = f"https://{address.hostname}{address.path}"
    seller = next((provider for provider in providers if re.match(provider.api_pattern, url)), None)
    seller = seller or next((provider for provider in providers if provider.id == maker), None)
    found = seller.find_model(model.removeprefix("models/"), all_providers=providers) if seller else None
    return found if found and _is_priced_by_the_token(found, model) else None


def _is_priced_by_the_token(listed: "ModelInfo", model: str) -> bool:
    """A budget reserves money by the token, so it cannot cover a fee for each request."""
    prices = [each.prices for each in listed.prices] if isinstance(listed.prices, list) else [listed.prices]
    if any(price.requests_kcount for price in prices):
        return False
    return model.endswith(":free") or all(price.output_mtok is not None for price in prices)


def _highest(prices: "list[ModelPrice]", *names: str) -> float:
    from genai_prices.types import TieredPrices

    highest = 0.0
    for figure in (getattr(price, name) for price in prices for name in names):
        if isinstance(figure, TieredPrices):
            figure = max([figure.base, *(tier.price for tier in figure.tiers)])
        highest = max(highest, float(figure or 0))
    return highest
