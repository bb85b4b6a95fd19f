"""One story has one history, and runs and decisions can be found again."""

import json
from contextlib import aclosing

import pytest

from copydesk.common.text import fingerprint
from copydesk.record.search import search_form
from copydesk.remote import RemoteCopydesk
from tests.support.bench import refusal

pytestmark = pytest.mark.both_databases


async def reopened(bench, run, headers=None, **fields):
    response = await bench.http.post(f"/v1/runs/{run['id']}/reopen", json=fields, headers=headers)
    assert response.status_code == 201, response.text
    return await bench.rested(response.json())


async def found(bench, path, headers=None, field="id", **query):
    response = await bench.http.get(path, params=query, headers=headers)
    assert response.status_code == 200, response.text
    return [item[field] for item in response.json()["items"]]


async def test_reopenings_make_one_story_with_who_asked_and_what_it_cost(bench):
    wu, ann = await bench.user("wu", "writer"), await bench.user("ann", "editor")
    first = await bench.answer(await bench.at_write(headers=wu), "reject", ann)
    second = await reopened(bench, first, ann, reason="Worth another look")
    again = await bench.http.post(f"/v1/runs/{first['id']}/reopen", headers=wu)
    assert (again.status_code, again.json()["id"]) == (200, second["id"])
    third = await bench.answer(await reopened(bench, await bench.answer(second, "reject", ann), wu), "approve", ann)
    late = await bench.http.post(f"/v1/runs/{first['id']}/reopen", headers=wu)
    assert (refusal(late), late.json()["params"]) == ((409, "already_reopened"), {"run": third["id"]})

    middle = await bench.read(second)
    links = [(other["run"], other["relation"]) for other in middle["related"]]
    assert links == [(first["id"], "reopened_from"), (third["id"], "reopened_as")]
    assert (third["usage"]["calls"], third["story_usage"], middle["reopened_by"]) == (0, first["usage"], "ann")

    history, same = [(await bench.http.get(f"/v1/runs/{r['id']}/history", headers=wu)).json() for r in (first, third)]
    assert history == same
    starts = [(start["by"], start["reason"]) for start in history["starts"]]
    assert starts == [("wu", None), ("ann", "Worth another look"), ("wu", None)]
    people = [(entry["action"], entry["requester"], entry["reopened_by"]) for entry in history["decisions"]]
    assert people == [("reject", "wu", None), ("reject", "wu", "ann"), ("approve", "wu", "wu")]
    call = await bench.http.get(f"/v1/runs/{third['id']}/calls/{history['calls'][0]['id']}", headers=wu)
    assert call.json()["run"] == first["id"]
    assert (await bench.client.history(third["id"], story=False)).calls == []
    assert await found(bench, "/v1/audit", wu, "seq", run=second["id"]) == [2]
    assert await found(bench, "/v1/audit", wu, "seq", run=second["id"], story=True) == [1, 2, 3]


async def test_the_commands_tell_the_story_and_an_exported_line_still_hashes_as_it_stands(bench, copydesk):
    first = await bench.answer(await bench.at_write(requester="wu"), "reject")
    second = await bench.answer(await reopened(bench, first, approver="ann"), "approve")
    shown = (await copydesk("show", first["id"])).out
    assert (f"reopened as {second['id']}" in shown, "copydesk reopen" in shown) == (True, False)
    assert "The whole story: 2 model calls" in (await copydesk("show", second["id"])).out
    listed = (await copydesk("audit", "--asked-by", "WU", "--action", "approve")).out.splitlines()
    assert (len(listed), "wu, reopened by ann" in listed[1]) == (2, True)
    for line in map(json.loads, (await copydesk("audit", "--format", "jsonl")).out.splitlines()):
        assert line.pop("hash") == fingerprint(line)
    assert (await copydesk("runs", "--decided-by", "wu", "--json")).json["items"] == []
    assert (await copydesk("usage")).out.splitlines()[-1].startswith("Total\t\t\t2\t200\t100")


async def test_runs_and_entries_are_found_by_the_whole_name_of_who_asked_or_decided(bench):
    names = ("li", "Olivia", "Élodie", "elodie", "Zoë")
    runs = {name: await bench.at_write(brief="A life of climbing", requester=name) for name in names}
    await bench.answer(runs["li"], "reject", approver="Zoë")
    await bench.decide(runs["li"], "approve", approver="Olivia")
    await bench.answer(runs["Olivia"], "approve", approver="li")

    for asked, meant in (("LI", "li"), ("ÉLODIE", "Élodie"), ("elodie", "elodie"), ("zoe", "Zoë")):
        assert await found(bench, "/v1/runs", requester=asked) == [runs[meant]["id"]]
    assert await found(bench, "/v1/runs", approver="li") == [runs["Olivia"]["id"]]
    assert await found(bench, "/v1/runs", approver="olivia") == await found(bench, "/v1/runs", requester="%") == []
    async with aclosing(RemoteCopydesk(bench.url, None)) as remote:
        for client in (bench.client, remote):
            for wanted, numbers in (
                ({"requester": "li"}, [1, 2]),
                ({"approver": "zoë"}, [1]),
                ({"action": "approve"}, [2, 3]),
                ({"action": "approve", "outcome": "counted"}, [3]),
            ):
                assert [entry.seq for entry in (await client.audit(**wanted)).items] == numbers
            assert [run.requester for run in (await client.runs(approver="ZOË")).items] == ["li"]
            everyone, one = await client.usage(), await client.usage(requester="li")
            assert (everyone.total.calls, everyone.total.input_tokens, one.total.calls) == (10, 1000, 2)


async def test_search_folds_case_and_accents_and_finds_a_chat_only_for_those_who_may_read_it(bench):
    wu, ann = await bench.user("wu", "writer"), await bench.user("ann", "editor")
    article = await bench.at_write(brief="Die Straße, 100% 茶叶", title="Élodie à Łódź", headers=wu)
    chat = await bench.say(await bench.chat("Plans for the Café", wu), "And for Tromsø?", wu)
    for words in ("élodie", "ELODIE lodz", "E\u0301lodie", "STRASSE", "100%", "茶"):
        assert await found(bench, "/v1/runs", ann, search=words) == [article["id"]], words
    for words in ("cafe", "PLANS tromso"):
        assert await found(bench, "/v1/runs", wu, search=words) == [chat["id"]]
        assert await found(bench, "/v1/runs", ann, search=words) == []
    assert await found(bench, "/v1/runs", wu, kind="chat") == [chat["id"]]


def test_folding_keeps_the_marks_that_make_another_letter():
    assert [search_form(word) for word in ("ｅＬＯＤＩＥ", "ΟΔΌΣ", "l’été")] == ["elodie", "οδοσ", "l'ete"]
    assert search_form("がく") != search_form("かく")
