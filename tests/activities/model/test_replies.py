import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.model.faults import Fault
from activities.model.replies import article_body, json_list
from activities.model.task import Reply
from copydesk.common.text import CONTROL

BODY = "Tea is a leaf.\n\n## Water\n\nHot."


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>plan with ``` in it</think>\n{BODY}",
        f"plan</think>{BODY}",
        f"Let me plan. </think>\n\n{BODY}",
        f"{BODY}\n<think>an afterthought",
        f"```markdown\n# Tea\n\n{BODY}\n```",
        f"```\n{BODY}\n```",
        f"Sure! Here is your article:\n\n```markdown\n# Other\n\n{BODY}\n```\n\nEnjoy, and shout if it needs work!",
        f"# Another title\n\n{BODY}",
        f"**Tea**\n\n{BODY}",
        f"Sure! Here is the article you asked for:\n\n{BODY}\n\nLet me know if you would like any changes.",
        f"好的，以下是为你写的文章：\n\n---\n\n{BODY}\n\n如果需要修改，请告诉我。",
        BODY.replace("\n", "\r\n").replace("leaf", "\x1b[31mleaf\x00"),
    ],
)
def test_what_a_model_puts_around_an_article_is_dropped(reply):
    assert article_body(reply, "Tea") == BODY


@pytest.mark.parametrize(
    "body",
    [
        "Models emit this:\n\n```xml\n<think>plan</think>\n```\n\nStrip it.",
        "Close it with `</think>`, and open it with `<think>`.",
        "The <think> tag confuses parsers.",
        "A long start.\n\nIt ends its reasoning with </think> and then answers.",
        "It reasons between <think> and </think> tags.",
        "推理写在<think>和</think>之间。",
        pytest.param("~" * 200_000, id="a long rule"),
        "```\ncode\n```\n\nText.\n\n```\nmore\n```",
        "```python\nprint(1)\n```",
        "Here is the problem with tea:\n\nIt cools.",
        "当然，茶会凉。\n\n所以要快喝。",
    ],
)
def test_an_article_that_only_resembles_those_is_kept_whole(body):
    assert article_body(body, "Tea") == body


@pytest.mark.parametrize(
    "text", ['["a", "b"]', '{"titles": ["a", "b",],}', "{'titles': ['a', 'b']}", '{"titles": ["a", "b"']
)
def test_nearly_json_is_read(text):
    assert json_list(Reply([text]), "title", "titles") == ["a", "b"]


PIECES = ["<think>", "</think>", "```", "`", "\n", "# ", "{", "}", "[", '"titles":', '"', "\\ud800", "\ud83d", "\x1b"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=20).map("".join))
def test_any_reply_gives_clean_text_or_a_fault(text):
    assert not CONTROL.search(article_body(text, "Tea").encode().decode())
    with suppress(Fault):
        assert isinstance(json_list(Reply([text]), "title", "titles"), list)


@pytest.mark.parametrize("around", ["{}", "Here it is:\n```json\n{}\n```\nEnjoy."])
def test_a_long_list_is_read_to_its_end(around):
    findings = [f"Finding {number} " * 20 for number in range(500)]
    reply = Reply([around.format(json.dumps({"findings": findings}))])
    assert json_list(reply, "facts", "findings") == findings
