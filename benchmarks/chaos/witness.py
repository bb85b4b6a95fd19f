"""What was seen from outside the desk. The checker holds the record and the disk against it."""

import json
import math
import random
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.support.mock_model import OUTLINE, delta


def article_of(exchange):
    return int(re.search(r"Article no\. (\d+)", exchange.prompt)[1])


@dataclass
class Witness:
    runs: dict = field(default_factory=dict)  # By article number.
    shown: dict = field(default_factory=dict)  # Each write gate as a person saw it, by id.
    acknowledged: list = field(default_factory=list)  # (run, decision, HTTP status or "signal")
    planted: dict = field(default_factory=dict)  # Files put in a gate's way, by path.
    calls: dict = field(default_factory=lambda: defaultdict(list))  # [start, end], by article and agent.
    kills: list = field(default_factory=list)  # (part, time)
    pauses: list = field(default_factory=list)  # (part, start, end)
    troubles: Counter = field(default_factory=Counter)  # The provider's, by kind.
    last_troubled: dict = field(default_factory=dict)  # The time, by article.
    upgraded_at: float = -math.inf  # Until then an earlier release runs.
    errors_of_the_release: int = 0
    surprises: list = field(default_factory=list)

    def answer_as_the_model(self, exchange):
        """Slowly enough for kills to land inside calls."""
        number = article_of(exchange)
        self.calls[number, exchange.agent].append(span := [time.monotonic(), math.inf])
        text = {
            # Shared by many runs, so that they compete for file names.
            "title": json.dumps({"titles": [f"Title {number % 7}{letter}" for letter in "abcde"]}),
            "outline": json.dumps(OUTLINE),
            "article": f"Text {number} at {span[0]}. " + "茶是一片叶子。" * 3000,
        }[exchange.agent]
        try:
            exchange.begin()
            exchange.send(delta(text[:10]))
            time.sleep(random.Random(f"{number}{exchange.agent}").uniform(0, 0.6))
            exchange.finish_with(text[10:])
        finally:
            span[1] = time.monotonic()
