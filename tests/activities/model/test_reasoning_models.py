"""Chats with models that think: what each provider wants back, and the API that it takes tools through."""

import pytest

from tests.support.dialects import (
    READ,
    assistant_messages,
    call_item,
    like_deepseek,
    like_kimi,
    message_item,
    no_tools_with_reasoning,
    reasoning_item,
    responds,
    takes_tools_only_in_responses,
    takes_tools_without_reasoning,
    thinks,
)
from tests.support.mock_model import ARTICLE, BODY, OUTLINE, calls, fails, says


def strictly(refuse, *replies):
    """The replies in turn, of which a request that `refuse` turns down uses none."""
    left = list(replies)
    return lambda exchange: (refuse(exchange) or left.pop(0))(exchange)


def thought(text):
    return {"reasoning_content": text}


def reasoning_sent(model):
    return [message.get("reasoning_content") for message in assistant_messages(model.requests[-1])]


@pytest.mark.parametrize("provider", [like_deepseek, like_kimi])
async def test_reasoning_goes_back_on_every_earlier_message_at_no_extra_call(bench, model, provider):
    model.usual["coordinator"] = strictly(
        provider,
        thinks(thought("Look "), thought("first."), calls=READ),
        thinks(calls=READ),
        thinks(thought("Now answer."), says="Empty."),
        says("Welcome."),
    )
    chat = await bench.say(await bench.chat(), "Thanks")
    assert (chat["reply"], len(model.requests)) == ("Welcome.", 4)
    assert reasoning_sent(model) == ["Look first.", " ", "Now answer."]


@pytest.mark.parametrize("provider", [like_deepseek, like_kimi])
async def test_a_chat_that_was_stored_without_reasoning_goes_on(bench, model, provider):
    model.next("coordinator", calls(("read_file", {"path": "output"})))
    chat = await bench.chat()
    assert reasoning_sent(model) == [None]
    model.refuses("coordinator", provider)
    chat = await bench.say(await bench.say(chat))
    assert (chat["reply"], len(model.requests), reasoning_sent(model)) == ("Done.", 5, [" "] * 3)


async def test_a_provider_that_refuses_reasoning_is_sent_none(bench, model):
    model.next("coordinator", thinks(thought("Hm"), says="Hello."))
    chat = await bench.chat()
    unknown = fails(400, "'messages.2' : property 'reasoning_content' is unsupported")
    model.refuses("coordinator", lambda request: any(reasoning_sent(model)) and unknown)
    assert ((await bench.say(chat))["reply"], reasoning_sent(model)) == ("Done.", [None])


async def test_long_reasoning_gives_way_to_what_was_said(bench, model):
    bench.configure("[agents.coordinator]\ncontext_tokens = 1000")
    model.next("coordinator", thinks(thought("Hm. " * 2000), says="One."), thinks(thought("Short."), says="Two."))
    await bench.say(await bench.say(await bench.chat("The first words")))
    assert ("The first words" in model.requests[-1].prompt, reasoning_sent(model)) == (True, [" ", "Short."])


@pytest.mark.both_databases
async def test_signed_reasoning_goes_back_whole_and_only_to_its_own_model(bench, model):
    text = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    sealed = {"type": "reasoning.encrypted", "data": "c2VhbGVk", "id": "call-0", "index": 0}
    pieces = [text | {"text": "Look\r\n\ud83d"}, text | {"text": "\ude00"}, text | {"signature": "signed"}, sealed]
    thoughts = [{"reasoning": piece.get("text"), "reasoning_details": [piece]} for piece in pieces]
    model.next("coordinator", thinks(*thoughts, calls=READ))
    chat = await bench.say(await bench.chat())
    for request in model.requests[1:]:
        first = assistant_messages(request)[0]
        assert first["reasoning_details"] == [text | {"text": "Look\r\n😀", "signature": "signed"}, sealed]
        assert (first["content"], "reasoning" in first) == (None, False)

    bench.variables["COPYDESK_MODEL"] = "another"
    await bench.say(chat)
    assert "reasoning_details" not in assistant_messages(model.requests[-1])[0]


async def test_reasoning_is_turned_off_for_tools_alone_where_the_model_asks_for_that(bench, model):
    model.refuses("coordinator", takes_tools_without_reasoning)
    assert (await bench.say(await bench.chat()))["reply"] == "Done."
    await bench.at_title()
    assert [request.body.get("reasoning_effort") for request in model.requests] == [None, "none", "none", None]


async def test_a_model_that_takes_tools_no_other_way_is_asked_through_responses(bench, model):
    model.usual["coordinator"] = strictly(
        takes_tools_only_in_responses,
        fails(400, "Unsupported parameter: 'temperature' is not supported with this model.", param="temperature"),
        responds(reasoning_item("a"), message_item("Looking.", phase="commentary"), call_item("one")),
        responds(reasoning_item("b"), message_item("Empty.")),
        responds(message_item("Welcome.")),
    )
    chat = await bench.say(await bench.chat("List it"), "Thanks")
    assert (chat["reply"], chat["usage"]["output_tokens"]) == ("Welcome.", 150)
    assert [request.path for request in model.requests] == ["/v1/chat/completions"] * 2 + ["/v1/responses"] * 4

    body = model.requests[-1].body
    assert body["input"][1:] == [
        {"role": "user", "content": "List it"},
        reasoning_item("a"),
        {"role": "assistant", "content": "Looking.", "phase": "commentary"},
        {"type": "function_call", "call_id": "one", **READ},
        {"type": "function_call_output", "call_id": "one", "output": "No files."},
        reasoning_item("b"),
        {"role": "assistant", "content": "Empty."},
        {"role": "user", "content": "Thanks"},
    ]
    assert (body["store"], body["max_output_tokens"], body["include"]) == (False, 8192, ["reasoning.encrypted_content"])
    assert {"name": "read_file", "strict": False}.items() <= next(
        tool for tool in body["tools"] if tool["name"] == "read_file"
    ).items()


async def test_a_desk_that_asks_for_reasoning_keeps_it_and_cannot_lift_the_cap(bench, model):
    bench.configure('[agents.coordinator]\nextra_body = { reasoning_effort = "high", max_output_tokens = 99999 }')
    model.usual["coordinator"] = strictly(takes_tools_without_reasoning, responds(message_item("Hello.")))
    assert ((await bench.chat())["reply"], len(model.requests)) == ("Hello.", 2)
    body = model.requests[-1].body
    assert (body["reasoning"], body["max_output_tokens"]) == ({"effort": "high"}, 8192)


async def test_reasoning_that_a_new_key_cannot_read_is_dropped_for_that_step_alone(bench, model):
    unreadable = fails(400, "The encrypted content could not be verified.", code="invalid_encrypted_content")
    hello = responds(reasoning_item("a"), message_item("Hello."))
    model.next("coordinator", no_tools_with_reasoning("use /v1/responses"), hello, unreadable, hello, hello)
    await bench.say(await bench.say(await bench.chat()))
    assert [request.body["input"].count(reasoning_item("a")) for request in model.requests[1:]] == [0, 1, 0, 2]


async def test_a_gateway_without_the_responses_api_is_named_as_the_cause(bench, model):
    model.usual["coordinator"] = strictly(takes_tools_only_in_responses, fails(404, "Not Found"))
    error = (await bench.chat())["error"]
    assert (error["code"], "needs the Responses API" in error["message"]) == ("no_tools", True)


async def test_a_model_that_has_only_the_responses_api_writes_an_article(bench, model):
    only = fails(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
    model.next("outline", only, responds(message_item(str(OUTLINE))))
    model.next("article", responds(message_item(BODY)))
    run = await bench.at_write()
    assert (run["draft"], bench.shown_text(run)) == (ARTICLE, BODY)
    assert model.requests[1].body["text"]["format"]["type"] == "json_schema"


async def test_a_refusal_that_no_change_mends_halts_as_a_bad_request(bench, model):
    model.usual["coordinator"] = fails(400, "The reasoning_content must be passed back")
    assert ((await bench.chat())["error"]["code"], len(model.requests)) == ("bad_request", 2)
