"""A platform's rules and the desk's own reach the prompts, and code checks them."""

import pytest

from copydesk.common.language import language_wanted
from tests.support.bench import refusal
from tests.support.mock_model import says

DISCLOSURE = "本文由人工智能辅助生成。"


def findings(run):
    return [(finding["check"], finding["quote"]) for finding in run["gate"]["findings"]]


async def test_a_profile_sets_the_title_limit_the_voice_the_format_and_the_disclosure(bench, model):
    model.next("title", says({"titles": ["茶" * 33, "茶" * 32]}))
    model.next("article", says("这是最佳的绿茶。"))
    run = await bench.at_write(brief="写绿茶", title=None, auto_title=True, profile="WeChat")
    assert (run["title"], run["format"], run["gate"]["path"][-5:]) == ("茶" * 32, "wechat", ".html")
    assert (run["draft"].endswith(f"绿茶。\n\n{DISCLOSURE}\n"), findings(run)) == (
        True,
        [("flagged", "这是最佳的绿茶。")],
    )
    assert all("微信公众号" in request.prompt for request in model.requests)

    run = await bench.answer(run, "edit", content="# 茶\n\n很好喝。\n")
    assert findings(run) == [("disclosure", None)]
    model.next("article", says(f"真好喝。\n\n{DISCLOSURE}"))
    assert (await bench.answer(run, "revise", reason="再热情一点"))["draft"].count(DISCLOSURE) == 1


async def test_a_desk_changes_a_profile_and_adds_its_own(bench, model):
    bench.configure('[profiles.xiaohongshu.title]\ncjk_limit = 3\n[profiles.memo]\nformat = "docx"\nbody_limit = 10')
    model.next("article", says("很好喝。"))
    run = await bench.at_write(brief="写绿茶", title="😀绿茶", profile="xiaohongshu")
    assert run["gate"]["findings"][0]["params"] == {"length": 4, "limit": 3}
    run = await bench.at_write(profile="memo", format="md")
    assert (run["gate"]["path"], findings(run)) == ("Leaf-and-water.md", [("body_limit", None)])

    response = await bench.http.post("/v1/runs", json={"brief": "Tea", "profile": "wechta"})
    assert (refusal(response), 'nearest is "wechat"' in response.json()["detail"]) == ((422, "unknown_profile"), True)
    bench.configure("")
    assert findings(await bench.answer(run, "edit", path="memo.md")) == [("settings", None)]


async def test_the_desks_style_reaches_the_prompts_and_is_checked(bench, model):
    (bench.home / "style.md").write_text("Prefer British spelling.")
    bench.configure('[style]\nguide_file = "style.md"\nbanned = ["delve", "赋能"]\nglossary = { github = "GitHub" }')
    model.next("article", says("We Delve in.\n\nGitHub delved too.\n\nOn Github, AI赋能tea."))
    run = await bench.at_write()
    assert all(rule in model.requests[-1].prompt for rule in ("British spelling", "delve", '"GitHub", never "github"'))
    last = "On Github, AI赋能tea."
    assert findings(run) == [("banned", "We Delve in."), ("banned", last), ("glossary", last)]


async def test_an_english_reply_to_a_chinese_brief_is_caught(bench, model):
    run = await bench.at_write(brief="写一篇关于 Kubernetes 的文章")
    assert [finding["message"] for finding in run["gate"]["findings"]] == ["The draft is not in Chinese."]
    model.next("article", says("Kubernetes 用 Pod 来运行容器。\n\n```\n" + "kubectl get pods\n" * 20 + "```"))
    assert findings(await bench.answer(run, "revise", reason="用中文")) == []


@pytest.mark.parametrize(
    ("brief", "stated", "wanted"),
    [
        ("写一篇300词的英语作文", None, "English"),
        ("如何学好英语", None, "Chinese"),
        ("Write about tea, in Chinese.", None, "Chinese"),
        ("Tea in Chinese culture", None, None),
        ("Tea", "zh_CN", "Chinese"),
        *[(brief, None, "Chinese") for brief in ("高考英语作文技巧", "如何用日语点餐", "对比 React Server Components")],
        *[(brief, None, None) for brief in ("How to say thank you in Korean.", "Explain 内卷")],
        ("写一篇英文博客，介绍长城", None, "English"),
        ("Write an essay in Chinese of 800 words", None, "Chinese"),
        ("写茶", "French", "French"),
    ],
)
def test_the_language_is_the_briefs_unless_another_is_asked_for(brief, stated, wanted):
    assert language_wanted(brief, stated) == wanted


async def test_a_link_that_was_not_supplied_is_listed_and_never_fetched(bench, model):
    invented = f"{model.url}/study"
    model.next("article", says(f"See [ours](https://example.com/tea), and [a study]({invented})."))
    run = await bench.at_write(brief="Tea. Link to https://example.com/tea")
    assert (findings(run), model.fetched) == ([("link", invented)], [])
