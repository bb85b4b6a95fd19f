"""A simulation: an editor with 12 hidden preferences corrects 30 articles, and changes facts in them too.

The model is a script that has the 12 habits. It keeps a rule that its prompt holds with the chance `--obeys`, which is
an assumption and no measurement. The editor accepts the proposals that are her preferences, and declines the rest.
"""

import argparse
import asyncio
import random

from benchmarks.harness import http_client, rested, scratch_desk
from tests.support.mock_model import says

# What the model writes, what the editor wants, and sentences that hold it.
PREFERENCES = {
    "en": [
        ("utilize", "use", ["Most growers {} the cold store.", "They {} less water now."]),
        ("e-mail", "email", ["Members get an {} each week.", "Orders come by {} too."]),
        ("in order to", "to", ["They prune early {} let in light.", "The shop moved {} save rent."]),
        ("very ", "", ["The soil is {}heavy there.", "Demand was {}steady."]),
        ("purchase", "buy", ["Visitors can {} fruit at the gate.", "Few {} it online."]),
        ("farmers", "growers", ["Local {} share the machines.", "The {} meet in the hall."]),
    ],
    "zh": [
        ("帐号", "账号", ["会员用{}查看订单。", "每户都有自己的{}。"]),
        ("登陆", "登录", ["茶农{}以后就能报价。", "手机也可以{}。"]),
        ("赋能", "帮助", ["合作社用培训{}茶农。", "这套办法{}了小作坊。"]),
        ("非常", "", ["山里的路{}难走。", "客人对口感{}满意。"]),
        ("用户", "客户", ["不少{}会再次下单。", "店里记下了{}的口味。"]),
        ("其它", "其他", ["{}品种也在试种。", "剩下的卖到{}地方。"]),
    ],
}
# The same facts are wrong again and again, which is what could pass for a rule.
FACTS = {
    "en": [
        ("Sales rose {} percent.", "93", "39"),
        ("The chair is {} now.", "Smith", "Jones"),
        ("{} runs the press.", "Miller", "Baker"),
        ("The fair is on {} now.", "Monday", "Friday"),
        ("Prices {} after the frost.", "fell", "rose"),
        ("The store is in {} now.", "Ledbury", "Hereford"),
        ("Picking takes 3 {} there.", "days", "weeks"),
    ],
    "zh": [
        ("产量增长了{}。", "三成", "四成"),
        ("负责人{}说，收成不错。", "王明", "李敏"),
        ("仓库设在{}。", "杭州", "苏州"),
        ("霜冻以后茶价{}了。", "下跌", "上涨"),
        ("茶园是{}扩建的。", "今年", "去年"),
        ("资金来自{}基金会。", "松砚", "青禾"),
    ],
}
BRIEFS = {"en": "The orchards", "zh": "写一篇关于茶园的文章"}


class Story:
    """One article, as the model writes it and as the editor wants it."""

    def __init__(self, language, chance, obeys):
        self.language, self._chance, self._obeys = language, chance, obeys
        self.changes, self.facts = [], []

    def write(self, exchange):
        lines = []
        for wrong, right, forms in PREFERENCES[self.language]:
            for form in (each for each in forms if self._chance.random() < 0.6):
                is_kept = wrong.strip() in exchange.prompt and self._chance.random() < self._obeys
                lines.append(form.format(right if is_kept else wrong))
                self.changes += [] if is_kept else [(form.format(wrong), form.format(right))]
        for form, wrong, right in self._chance.sample(FACTS[self.language], 3):
            lines.append(form.format(wrong))
            self.facts.append((form.format(wrong), form.format(right)))
        self._chance.shuffle(lines)
        says((" " if self.language == "en" else "").join(lines))(exchange)


async def decide(http, run, action, **fields):
    decision = {"gate": run["gate"]["id"], "action": action, "approver": "editor", **fields}
    (await http.post(f"/v1/runs/{run['id']}/decisions", json=decision)).raise_for_status()
    return await rested(http, run)


async def edit_one(http, model, story):
    """Her corrections of style: those that she typed, and those that took a click."""
    model.usual["article"] = story.write
    run = await rested(http, (await http.post("/v1/runs", json={"brief": BRIEFS[story.language], "title": "T"})).json())
    if ready := [found["id"] for found in run["gate"]["findings"] if found["check"] == "rule"]:
        run = await decide(http, run, "edit", apply=ready)
    content, typed = run["draft"], sum(old in run["draft"] for old, _ in story.changes)
    for old, new in story.changes + story.facts:
        content = content.replace(old, new)
    await decide(http, await decide(http, run, "edit", content=content), "approve")
    return typed, len(story.changes) - typed


async def answer_proposals(http):
    """Gives those that are none of her preferences."""
    hers = {(wrong.strip(), right) for listed in PREFERENCES.values() for wrong, right, _ in listed}
    others = []
    for rule in (await http.get("/v1/rules", params={"state": "proposed"})).json()["items"]:
        is_hers = (rule["wrong"], rule["right"]) in hers
        await http.post(f"/v1/rules/{rule['id']}/{'accept' if is_hers else 'decline'}", json={"approver": "editor"})
        others += [] if is_hers else [rule["text"]]
    return others


async def main(seed, obeys):
    chance, counts, others = random.Random(seed), [], []
    async with scratch_desk() as (commands, model):
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            for number in range(30):
                counts.append(await edit_one(http, model, Story(("en", "zh")[number % 2], chance, obeys)))
                others += await answer_proposals(http)
            accepted = (await http.get("/v1/rules", params={"state": "accepted"})).json()["items"]
    first, (typed, clicked) = (
        sum(map(sum, counts[:3])) / 3,
        (sum(each) / 10 for each in zip(*counts[-10:], strict=True)),
    )
    print(
        f"Corrections in an article: {first:.1f} in the first three; {typed:.1f} typed and {clicked:.1f} clicked in the"
    )
    print(f"last ten, or {(typed + clicked) / first:.0%}. {len(accepted)} of 12 preferences became rules.")
    print(f"Other proposals, facts among them: {others or 'none'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learning", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--obeys", type=float, default=0.9)
    options = parser.parse_args()
    asyncio.run(main(options.seed, options.obeys))
