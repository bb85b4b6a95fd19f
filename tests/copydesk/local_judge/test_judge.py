import json

import pytest

from copydesk.desk import Desk
from copydesk.editorial.sources.source import Source
from copydesk.errors import Unavailable
from copydesk.local_judge import judge
from copydesk.local_judge.judge import LocalJudge
from copydesk.local_judge.model_files import FILES
from copydesk.local_judge.premise import premise_from
from copydesk.local_judge.scores import Scores
from copydesk.local_judge.verdicts import verdict_on
from copydesk.models.claims import Claim, Evidence
from tests.support.local_judge import CONFLICTS, FOLLOWS, OPEN, needs_the_extra

VOTE = "The council voted to close the bridge."
MINUTES = f"The meeting began at noon. {VOTE} It then rose."
DOUBTS = Scores(0.3, 0.2, 0.5)


def passage(text, quote, source=1):
    return Evidence(source=source, start=text.index(quote), end=text.index(quote) + len(quote), quote=quote)


async def verdict(by_code, *answers, text="The bridge will close.", source=MINUTES, quotes=(VOTE,), **fields):
    """The model must be asked once for each of `answers`, and no more."""
    left = list(answers)

    async def model(premise, statement):
        return left.pop(0)

    evidence = [passage(source, quote) for quote in quotes]
    claim = Claim(start=0, end=len(text), text=text, verdict=by_code, evidence=evidence, **fields)
    found = await verdict_on(claim, [Source("minutes", source)], model)
    assert left == []
    return found


@pytest.mark.parametrize(
    ("by_code", "answers", "expected"),
    [
        ("supported", [CONFLICTS, CONFLICTS], "contradicted"),
        ("unsupported", [CONFLICTS, CONFLICTS], "contradicted"),
        ("supported", [CONFLICTS, OPEN], "unsupported"),
        ("supported", [DOUBTS], "unsupported"),
        ("supported", [OPEN], None),
        ("supported", [FOLLOWS], None),
        ("supported", [None], None),
        ("unsupported", [FOLLOWS], "supported"),
        ("unsupported", [Scores(0.8, 0.2, 0)], None),
        ("contradicted", [], None),
        ("no_claim", [], None),
    ],
)
async def test_when_the_model_overrules_code(by_code, answers, expected):
    assert await verdict(by_code, *answers) == expected


async def test_a_mere_doubt_does_not_count_against_a_figure_or_scattered_passages():
    assert await verdict("supported", DOUBTS, text="The bridge will close in 2031.") is None
    assert await verdict("supported", DOUBTS, text="The bridge will close [1].") == "unsupported"
    far_apart = MINUTES + " The clerk spoke." * 200 + " The end."
    assert await verdict("supported", DOUBTS, source=far_apart, quotes=(VOTE, "The end.")) is None


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("议会决定关闭大桥。", "议会投票决定关闭大桥。"),
        ("议会决定关闭 the bridge。", VOTE),
        ("The bridge will close.", "议会投票决定关闭 the bridge，公交车和自行车仍可通行，其余车辆须绕行。"),
        ("Le pont sera fermé.", "Le conseil a voté la fermeture du pont aux voitures."),
        ("Die Brücke wird gesperrt.", "Der Rat hat beschlossen, was mit der Brücke geschieht."),
        ("| The bridge | closed |", VOTE),
        ("The bridge will close.", "| The bridge | closed to the cars |"),
    ],
)
async def test_the_model_is_not_asked_about_other_languages_or_tables(text, source):
    assert await verdict("supported", text=text, source=source, quotes=[source]) is None


async def test_the_model_is_not_asked_about_a_claim_that_code_could_not_place():
    assert await verdict("unsupported", quotes=()) is None
    assert await verdict("unsupported", unchecked=True) is None


def test_a_premise_is_the_evidence_with_its_nearest_sentences_in_reading_order():
    other = "Buses may **still** cross [2]."
    sources = [Source("minutes", "Long ago. " * 500 + MINUTES), Source("notice", other)]
    evidence = [passage(other, other, source=2), passage(sources[0].text, VOTE)]
    assert premise_from(evidence, sources, 0) == f"{VOTE} Buses may still cross ."
    assert premise_from(evidence, sources, 112) == f"{MINUTES} Buses may still cross ."


async def complaint(home, model):
    (home / "copydesk.toml").write_text(f"[judge]\nmodel = {json.dumps(model)}")
    with pytest.raises(Unavailable) as raised:
        await LocalJudge(Desk(home, {})).judgements([], [])
    return raised.value.detail


async def test_a_missing_extra_is_named_with_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "find_spec", lambda _: None)
    assert 'The local judge needs the extra "judge"; install it with: ' in await complaint(tmp_path, "any/model")


@needs_the_extra
async def test_what_is_wrong_with_a_model_is_named(tmp_path):
    assert "run `copydesk judge`" in await complaint(tmp_path, "nobody/nothing")
    assert "neither a folder nor a name" in await complaint(tmp_path, "../no/such")
    (tmp_path / "mine").mkdir()
    assert "lacks config.json, tokenizer.json, model.safetensors" in await complaint(tmp_path, "mine")
    for name in FILES:
        (tmp_path / "mine" / name).write_text('{"model_type": "bert"}')
    assert "runs only DeBERTa-v3 models" in await complaint(tmp_path, "mine")
