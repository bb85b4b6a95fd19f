"""A strong model answers the desk's exact prompts, and also each bare brief. Another compares the pairs blind.

`write SET FOLDER` puts each request into FOLDER/desk or FOLDER/bare as NAME.prompt.txt, and waits for NAME.reply.txt.
It then puts the pairs into FOLDER/order-1 and order-2, where a judge is to write verdicts.json: `{"01": "A", …}`.
`score FOLDER` counts a win only where both orders agree.
"""

import argparse
import asyncio
import json
import random
import time
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.harness import ROOT, http_client, scratch_desk
from copydesk.common.clock import now
from tests.support.mock_model import says
from tests.support.waiting import until

BRIEFS = tomllib.loads(Path(__file__).with_name("briefs.toml").read_text(encoding="utf-8"))
SOURCES = ROOT / "tests/copydesk/claims"
PLACES = {
    "blog": "a blog",
    "newsletter": "an email newsletter",
    "wechat": "微信公众号",
    "xiaohongshu": "小红书",
    "zhihu": "知乎",
    "toutiao": "今日头条",
}
PATIENCE = 3600
SETTINGS = "".join(f"[agents.{name}]\ntimeout = {PATIENCE}\n" for name in ("title", "outline", "article"))
# A bare reply has no markers and no disclosure, which would tell the two apart.
SETTINGS += "".join(f'[profiles.{name}]\ncitations = "none"\ndisclosure = ""\n' for name in ("default", *PLACES))


def sources_of(brief):
    found = (name for name in BRIEFS["labels"] if Path(name).match(brief.get("sources", "none")))
    return [
        {"name": name, "label": BRIEFS["labels"][name], "text": (SOURCES / name).read_text(encoding="utf-8")}
        for name in found
    ]


def as_typed_in_a_chat(brief):
    place = f"\n\n({PLACES[brief['profile']]})" if brief["profile"] in PLACES else ""
    material = "".join(f"\n\n--- {each['label']}\n{each['text']}" for each in sources_of(brief))
    return f"[Today is {now():%Y-%m-%d}.]\n\n{brief['brief']}{place}{material}"


def reply_to(folder, name, prompt):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.prompt.txt").write_text(prompt, encoding="utf-8")
    reply = folder / f"{name}.reply.txt"
    while not (reply.exists() and reply.stat().st_size and time.time() - reply.stat().st_mtime > 1):
        time.sleep(0.5)
    return reply.read_text(encoding="utf-8")


def relay(briefs, folder):
    calls = Counter()

    def answer(exchange):
        number = next(number for number, brief in briefs.items() if brief["brief"] in exchange.prompt)
        calls[number] += 1
        prompt = "\n\n".join(f"[{each['role']}]\n{each['content']}" for each in exchange.body["messages"])
        says(reply_to(folder, f"{number}-{calls[number]}", prompt))(exchange)

    return answer


async def by_the_desk(http, brief):
    """The text as its readers would get it."""
    request = brief | {"sources": sources_of(brief), "auto_title": True}
    run = (await http.post("/v1/runs", json=request)).raise_for_status().json()

    async def at_its_gate():
        return (await http.get(f"/v1/runs/{run['id']}", params={"wait": 30})).json()["gate"]

    gate = await until(at_its_gate, PATIENCE)
    if gate["for_readers"]:
        return (await http.get(f"/v1/runs/{run['id']}/gates/{gate['id']}/contents/{gate['for_readers']}")).text
    return gate["content"]


async def write(name, folder):
    briefs = {f"{number:02}": brief for number, brief in enumerate(BRIEFS[name], 1)}
    (folder / "bare").mkdir(parents=True, exist_ok=True)
    for number, brief in briefs.items():
        (folder / f"bare/{number}.prompt.txt").write_text(as_typed_in_a_chat(brief), encoding="utf-8")
    async with scratch_desk() as (commands, model):
        (commands.home / "copydesk.toml").write_text(SETTINGS)
        model.usual = dict.fromkeys(model.usual, relay(briefs, folder / "desk"))
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            ours = await asyncio.gather(*(by_the_desk(http, brief) for brief in briefs.values()))
    (folder / "desk/FINISHED").touch()
    ours_first = dict.fromkeys(random.Random(name).sample(sorted(briefs), len(briefs) // 2), "A")
    (folder / "key.json").write_text(json.dumps({number: ours_first.get(number, "B") for number in briefs}))
    for (number, brief), text in zip(briefs.items(), ours, strict=True):
        bare = await asyncio.to_thread(reply_to, folder / "bare", number, as_typed_in_a_chat(brief))
        pair = (text, bare) if number in ours_first else (bare, text)
        for order, (first, second) in (("order-1", pair), ("order-2", pair[::-1])):
            (folder / order).mkdir(exist_ok=True)
            page = f"===== BRIEF\n{as_typed_in_a_chat(brief)}\n\n===== A\n{first}\n\n===== B\n{second}\n"
            (folder / order / f"{number}.txt").write_text(page, encoding="utf-8")


def score(folder):
    key, first, second = (
        json.loads((folder / name).read_text())
        for name in ("key.json", "order-1/verdicts.json", "order-2/verdicts.json")
    )
    wins = {number: (first[number] == ours) + (second[number] != ours) for number, ours in key.items()}
    for outcome, times in (("Won", 2), ("Split", 1), ("Lost", 0)):
        numbers = [number for number in wins if wins[number] == times]
        print(f"{outcome}: {len(numbers)} ({', '.join(numbers)})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.blind", description=__doc__)
    parser.add_argument("step", choices=("write", "score"))
    parser.add_argument("set", nargs="?", choices=("tuning", "final"))
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    if options.step == "write":
        asyncio.run(write(options.set or "tuning", options.folder))
    else:
        score(options.folder)
