"""Fills a desk with sample runs, and photographs each page: in both languages, at 1280 and 390 px, and in the dark."""

import asyncio
import sys
from pathlib import Path

from benchmarks.harness import decide, http_client, rested, scratch_desk, start
from benchmarks.review_samples import LIBRARIES, NIGHT_BUSES
from tests.support.browser import Person, chromium
from tests.support.mock_model import Held, calls, fails, says

SETTINGS = """
[style]
banned = ["game-changer", "天花板"]
[prices.mock]
input = 0.27
output = 1.10
"""
BEES = """A field of rapeseed feeds bees for three weeks, and then it feeds them nothing. A street of small gardens \
is in flower from February to November, because no two neighbours plant the same thing.

## A long season matters more than a big one

The allotment survey counted 48 kinds of wild bee on a single site [1]. Most of them fly less than 300 metres from \
the nest, so what counts is whether something is open nearby, every week of the year.

## What to plant on a balcony

One box can be a game-changer. Choose single flowers, since a bee cannot reach the nectar in a double one:

- **Spring:** crocus, lungwort and rosemary
- **Summer:** thyme, borage and lavender
- **Autumn:** sedum and ivy

Leave a pot of bare, sandy soil in the sun, too. Many wild bees nest in the ground."""
TEA = """清明前后，杭州的茶山一天一个样。同一棵茶树，早采三天和晚采三天，价钱能差出一倍，味道却未必差得那么多。

## 贵在稀少，不全在好喝

早春气温低，芽头长得慢，一个熟手一天只能采 2 斤鲜叶[1]。今年开园比往年晚了 11 天，头采的产量更少，\
不少商家便把它说成绿茶的天花板。

## 自己喝，等到谷雨

**雨前茶**的叶片舒展一些，滋味更浓，也更耐泡。买的时候看三样：

- 干茶扁平挺直，颜色嫩绿带黄
- 闻起来有炒豆香，没有青草气
- 泡开后芽叶完整，大小均匀"""
SAMPLES = {
    "en": {
        "briefs": ["Why city gardens are good for bees", "A short history of the pencil", "How to read a tide table"],
        "titles": [
            *("A balcony is a meadow to a bee", "Why bees do better in town", "Nine months of flowers"),
            *("What to plant for city bees", "The smallest nature reserve"),
        ],
        "others": ["The quiet return of the night train", "Sourdough without the mystique"],
        "body": BEES,
        "source": "The survey counted 48 kinds of wild bee.",
        "revision": ("is in flower from February to November", "flowers for nine months", "Tighten the opening"),
        "people": ["Li", "Wang"],
        "story": NIGHT_BUSES,
    },
    "zh": {
        "briefs": ["今年的春茶值不值得抢", "铅笔是怎样发明的，写给小学生", "怎样看懂潮汐表"],
        "titles": ["明前茶，真的值得抢吗", "春茶的价钱和味道", "等到谷雨再买茶", "一杯春茶贵在哪里", "买春茶只看三样"],
        "others": ["夜行列车悄悄回来了", "在家做酸种面包并不难"],
        "body": TEA,
        "source": "一个熟手一天采 2 斤鲜叶。",
        "revision": ("价钱能差出一倍", "价格常常相差一倍", "开头再稳一点"),
        "people": ["小李", "老王"],
        "story": LIBRARIES,
    },
}
# The keys that lead from one picture of a page to the next, by the end of the picture's name.
STEPS = {
    "write": {"-approve": "a", "-changes": "2r", "-edit": "e"},
    "review": {"-conflict": "j", "-match": ","},
}


async def fill(http, model, home, sample):
    """The paths of the pages that are worth a look, and the reply that keeps one run writing."""
    (home / "sources").mkdir()
    (home / "sources/survey.md").write_text(sample["source"], encoding="utf-8")
    (brief, second, third), (asker, editor), (old, new, note) = sample["briefs"], sample["people"], sample["revision"]
    model.usual |= {"title": says({"titles": sample["titles"]}), "article": says(sample["body"])}

    async def run(brief, **fields):
        return await rested(http, await start(http, brief=brief, requester=asker, **fields))

    write = await run(brief, title=sample["titles"][0], sources=["survey.md"], expires_in=9000)
    model.next("article", fails(429, "Slow down"), says(sample["body"].replace(old, new)))
    await decide(http, write, "revise", reason=note, approver=editor)
    await rested(http, write)
    sources = [{"name": name, "text": text} for name, text in sample["story"].sources.items()]
    review = await run("", draft=sample["story"].draft, sources=sources)
    title = await run(brief, expires_in=90_000)
    done = await run(brief, title=sample["titles"][1])
    await decide(http, done, "approve", reason=note, approver=editor)
    await run(second, title=sample["others"][0], profile="blog")
    await run(second, title=sample["others"][1], review_outline=True, expires_in=400_000)
    halted = await run(third, budget={"steps": 0})
    text = f"# {sample['titles'][1]}\n\n{sample['body'].replace(old, new)}\n"
    path = (await rested(http, done))["file"]["path"]
    model.next(
        "coordinator", calls(("title", {"request": brief})), says("\n".join(f"1. {t}" for t in sample["titles"]))
    )
    model.next(
        "coordinator", calls(("read_file", {"path": path})), calls(("write_file", {"path": path, "content": text}))
    )
    chat = await rested(http, (await http.post("/v1/chats", json={"message": brief, "requester": asker})).json())
    await http.post(f"/v1/chats/{chat['id']}/messages", json={"message": f"{note}: output/{path}"})
    await rested(http, chat)
    model.next("article", held := Held(sample["body"][: len(sample["body"]) * 2 // 5]))
    writing = await start(http, brief=brief, title=sample["titles"][2], requester=asker)
    await asyncio.to_thread(held.reached.wait)
    runs = {"write": write, "title": title, "done": done, "halted": halted, "writing": writing, "chat": chat}
    paths = {name: f"/runs/{run['id']}" for name, run in (runs | {"review": review}).items()}
    paths |= {"versions": paths["write"] + "/versions", "own-draft": "/new?own=1"}
    more = {"inbox": "/", "history": paths["write"] + "/history"} | {
        p: f"/{p}" for p in ("new", "chats", "runs", "audit", "usage")
    }
    return paths | more, held


async def main(folder):
    for language, sample in SAMPLES.items():
        async with scratch_desk() as (commands, model), chromium() as browser:
            (commands.home / "copydesk.toml").write_text(SETTINGS, encoding="utf-8")
            _, desk = await commands.serve("up", "--port", 0, LOGNAME=sample["people"][1])
            async with http_client(desk.address) as http:
                paths, held = await fill(http, model, commands.home, sample)
            for width, scheme in ((1280, "light"), (390, "light"), (1280, "dark")):
                context = await browser.new_context(
                    viewport={"width": width, "height": 840}, locale=language, color_scheme=scheme
                )
                person = Person(context, desk.address)
                page = await person.opens()
                for name, path in paths.items():
                    await page.goto(desk.address + path)
                    for step, keys in ({"": ""} | STEPS.get(name, {})).items():
                        for key in keys:
                            await page.keyboard.press(f"Alt+{key}")
                        file = folder / f"{language}-{width}-{scheme}-{name}{step}.png"
                        # A claim's card stays at the foot of a phone's screen, so only that screen shows it truly.
                        await page.screenshot(path=file, full_page=width < 1000 and name != "review")
                print(language, width, scheme, person.faults or "no faults")
                await context.close()
            held.release.set()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
