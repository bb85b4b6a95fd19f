"""`/metrics`, for Prometheus: the desk's figures, and those of the Temporal SDK in this process."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

import httpx2
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from copydesk.client import Copydesk
from copydesk.models.views import GateKind, Status
from copydesk.queries.metrics import SECONDS_TO_DECIDE, Totals
from copydesk.temporal import connection

_COUNTERS = {
    "decisions": ("Decisions that counted.", ["kind", "action"]),
    "gate_expiries": ("Gates that nobody answered in time.", ["kind"]),
    "model_calls": ("Requests to a model, failed ones included.", ["model"]),
    "tokens": ("Tokens, as providers reported them.", ["model", "direction"]),
    "cost": ("In the currency of the desk's prices.", ["model"]),
    "provider_errors": ("Model calls that failed.", ["model", "code"]),
}


class Metrics:
    def __init__(self, copydesk: Copydesk) -> None:
        self._copydesk = copydesk
        self._totals = Totals()
        self._reading = asyncio.Lock()

    async def text(self) -> bytes:
        async with self._reading:
            ours = generate_latest(_Figures(await self._copydesk.metrics(self._totals)))
        with suppress(httpx2.HTTPError):
            if connection.metrics_address:
                async with httpx2.AsyncClient(trust_env=False, verify=False) as http:
                    return ours + (await http.get(f"http://{connection.metrics_address}/metrics")).content
        return ours


@dataclass
class _Figures:
    totals: Counter[tuple[str, ...]]

    def collect(self) -> Iterator[Metric]:
        for name, about, label, values in (
            ("gates_open", "Gates that wait for a person.", "kind", GateKind),
            ("runs_open", "Runs that have not ended.", "status", [status for status in Status if status.is_open]),
        ):
            gauge = GaugeMetricFamily(f"copydesk_{name}", about, labels=[label])
            for value in values:
                gauge.add_metric([value], self.totals[name, value])
            yield gauge
        for name, (about, labels) in _COUNTERS.items():
            counter = CounterMetricFamily(f"copydesk_{name}", about, labels=labels)
            for (figure, *label_values), total in sorted(self.totals.items()):
                if figure == name:
                    counter.add_metric(label_values, total)
            yield counter
        waits = HistogramMetricFamily("copydesk_time_to_decide_seconds", "From a gate's opening.", labels=["kind"])
        for kind in GateKind:
            counts = accumulate(self.totals["decided_within", kind, str(n)] for n in range(len(SECONDS_TO_DECIDE)))
            buckets = list(zip(map(floatToGoString, SECONDS_TO_DECIDE), counts, strict=True))
            waits.add_metric([kind], buckets, self.totals["seconds_to_decide", kind])
        yield waits
