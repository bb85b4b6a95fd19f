"""A reviewed article on a long source, and how much of what it sends no cache could serve."""

import random
import re

from rapidfuzz.distance import Prefix

from tests.support.mock_model import says

_WORDS = """
    farm harvest price market grower orchard season river village council export storage frost yield worker school
    budget bridge survey clinic harbour railway tenant contract supplier warehouse licence subsidy drought festival
"""
_VERBS = ("raised", "reviewed", "doubled", "delayed", "financed", "replaced", "measured", "inspected", "approved")


def sentences(count, seed=1):
    """Each has 20 words, and a figure."""
    chance = random.Random(seed)
    form = "The {} {} {verb} its {} {} by {figure} percent after the {} {} and the {} were before {} {}."
    return [
        form.format(*chance.sample(_WORDS.split(), 9), verb=chance.choice(_VERBS), figure=chance.randrange(2, 99))
        for _ in range(count)
    ]


def paragraphs(lines):
    return "\n\n".join(" ".join(lines[at : at + 5]) for at in range(0, len(lines), 5))


SOURCE = paragraphs(sentences(750))
ARTICLE = paragraphs([f"{each[:-1]} [1]." for each in sentences(750)[::5]])
REQUEST = {"brief": "A report on the valley", "length": 3000, "review": True, "auto_title": True}
REQUEST["sources"] = [{"name": "report", "text": SOURCE}]


def judge(exchange):
    claims = re.findall(r"^Claim (\d+): (.{40})", exchange.prompt, re.MULTILINE)
    verdicts = [
        {"id": int(number), "quote": text.rpartition(" ")[0], "verdict": "supported"} for number, text in claims
    ]
    says({"claims": verdicts, "findings": []})(exchange)


def script(model):
    model.usual |= {"article": says(ARTICLE), "reviewer": judge}


def a_sentence_of(content):
    start = content.index("\n\n", len(content) // 2) + 2
    return {"start": start, "end": content.index("].", start) + 2}


def uncached(requests, earlier=()):
    """In characters: what follows the longest start that each request shares with any before it."""
    prompts = [request.prompt for request in (*earlier, *requests)]
    shared = [
        max((Prefix.similarity(each, other) for other in prompts[:at]), default=0) for at, each in enumerate(prompts)
    ]
    return sum([len(each) - known for each, known in zip(prompts, shared, strict=True)][len(earlier) :])
