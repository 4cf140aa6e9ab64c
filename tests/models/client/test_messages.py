"""Tool calls as servers send them, whole or in a stream."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute.models.chat import Message, ToolCall
from refute.models.client.messages import read_echo, read_tool_calls, written_message
from refute.models.methods.text_calls import calls_in_text

KEYS = ["id", "index", "function", "name", "arguments", "extra_content", "type", "text"]
JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


def piece(arguments, name=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


@pytest.mark.parametrize(
    "pieces",
    [
        [piece('{"x"', "a", index=0), piece("{}", "b", index=1), piece(": 1}", index=0)],
        [piece('{"x": 1}', "a", index=0, id="1"), piece("", "b", index=0, id="2")],
        [piece('{"x"', "a", index=0, id="1"), piece(": 1}", "a", index=0, id="1"), piece("", "b")],
        [piece({"x": 1}, "a"), piece(None, "b")],
    ],
    ids=["interleaved", "one index", "repeated name", "objects and no index"],
)
def test_a_streams_pieces_are_joined_into_calls(pieces):
    calls = read_tool_calls(pieces, streamed=True)
    assert [(each.name, each.arguments) for each in calls] == [("a", '{"x": 1}'), ("b", "{}")]


def test_signed_thoughts_go_back_whole():
    parts = [{"text": "So "}, {"text": "be it.", "signature": "s"}, {"text": "Next."}]
    pieces = [{"reasoning_details": [{"type": "reasoning.text", **each}]} for each in parts]
    calls = read_tool_calls([piece("{}", "a", extra_content={"google": "g"})], streamed=True)
    sent = written_message(Message("assistant", "", calls, echo=read_echo(pieces)))
    thoughts = [(each["text"], each.get("signature")) for each in sent["reasoning_details"]]
    assert thoughts == [("So be it.", "s"), ("Next.", None)]
    assert sent["tool_calls"][0]["extra_content"] == {"google": "g"}


@given(st.lists(st.lists(JSON, max_size=3), max_size=3), st.booleans())
def test_whatever_is_read_can_be_sent_back(lists, streamed):
    pieces = [{"tool_calls": each, "reasoning_details": each} for each in lists]
    calls = read_tool_calls(pieces, streamed=streamed)
    sent = written_message(Message("assistant", "", calls, echo=read_echo(pieces)))
    assert len(sent.get("tool_calls", ())) == len(calls)
    for call in sent.get("tool_calls", ()):
        assert call["function"]["name"] and type(json.loads(call["function"]["arguments"])) is dict


@given(st.text(), st.dictionaries(st.text(), st.text()), st.text("<>`ab \n{}"))
def test_a_call_in_text_is_found_whatever_stands_around_it(name, arguments, around):
    text = around + json.dumps({"name": name, "arguments": arguments}) + around
    assert calls_in_text(text) == [ToolCall("", name, json.dumps(arguments))]


def test_a_copied_definition_is_no_call():
    assert not calls_in_text('{"name": "submit", "description": "Submit.", "parameters": {}}')
