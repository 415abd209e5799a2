import json
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.providers.framing import Framer, Garbled
from council_tui.providers.keys import HIDDEN, Key, KeyFilter
from tests.providers.calling import KEY

TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from('\u2028\u2029\u0085\r\n"{}:'))
EVENTS = st.lists(st.fixed_dictionaries({"text": TEXT}), max_size=5)
CUTS = st.lists(st.integers(0, 300), max_size=20)


def split(whole, cuts):
    return [whole[start:end] for start, end in pairwise([0, *sorted(cuts), None]) if whole[start:end]]


def framed(pieces):
    framer = Framer()
    return [event for piece in [*pieces, b""] for event in framer.feed(piece)]


def one_a_line(event):
    return json.dumps(event, ensure_ascii=False) + "\n"


def server_sent(event):
    return f": keep-alive\n\nid: 1\nevent: delta\ndata:{json.dumps(event, ensure_ascii=False)}\n\ndata:\n\n"


def over_several_lines(event):
    lines = json.dumps(event, ensure_ascii=False, indent=1).split("\n")
    return "".join(f"data: {line}\n" for line in lines) + "\n"


@pytest.mark.parametrize("write", [one_a_line, server_sent, over_several_lines])
@given(events=EVENTS, cuts=CUTS, newline=st.sampled_from(["\n", "\r\n"]), closed=st.booleans())
def test_events_are_the_same_however_the_bytes_are_cut(write, events, cuts, newline, closed):
    text = "".join(map(write, events)).replace("\n", newline)
    assert framed(split((text if closed else text.rstrip("\r\n")).encode(), cuts)) == events


@given(
    st.lists(st.binary(min_size=1) | st.sampled_from([b"data:", b"{", b"}", b"\n", b'{"a":', b"[" * 5000]))
)
def test_any_bytes_give_objects_or_one_kind_of_error(pieces):
    with suppress(Garbled):
        assert all(isinstance(event, dict) for event in framed(pieces))


@given(parts=st.lists(st.sampled_from([KEY, KEY[:5], "s", "sk", " and "]), max_size=8), cuts=CUTS)
def test_a_key_is_hidden_and_nothing_else_is_lost_however_the_text_is_cut(parts, cuts):
    text, sieve = "".join(parts), KeyFilter(Key(KEY))
    shown = "".join(map(sieve.feed, split(text, cuts))) + sieve.feed("", last=True)
    assert shown == text.replace(KEY, HIDDEN)
