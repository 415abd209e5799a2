"""Each protocol's reader, given its own events with parts of the wrong shape."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.providers.calling import KEY, PROTOCOLS, call
from tests.scripted import Reply

ERROR = {"type": "error", "error": {"message": f"Bad {KEY}", "code": 400}}
COUNTS = {"prompt_tokens": 9, "completion_tokens": 2, "input_tokens": 9, "output_tokens": 2, "cost": 0.1}
PARTS = [{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"type": "text", "text": "Tea."}]
EVENTS = {
    "ollama": [{"message": {"content": "Tea.", "thinking": "Hm."}}, {"done": True, "eval_count": 2}],
    "chat": [{"choices": [{"delta": {"content": PARTS}, "finish_reason": "stop"}], "usage": COUNTS}],
    "responses": [
        {"type": "response.output_text.delta", "delta": "Tea."},
        {"type": "response.incomplete", "response": {"usage": COUNTS, "incomplete_details": {"reason": "x"}}},
    ],
    "anthropic": [
        {"type": "message_start", "message": {"usage": COUNTS}},
        {"type": "content_block_delta", "delta": {"text": "Tea."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": COUNTS},
    ],
}
ODD = st.sampled_from([None, True, -1, 1.5, 10**400, float("nan"), "", KEY, "\ud83d", [], [None], {"a": 1}])


def misshapen(value):
    if isinstance(value, dict):
        intact = st.fixed_dictionaries({key: misshapen(each) for key, each in value.items()})
    else:
        intact = st.tuples(*map(misshapen, value)) if isinstance(value, list) else st.just(value)
    return st.integers(0, 7).flatmap(lambda die: ODD if die == 7 else intact)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@settings(max_examples=30, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
async def test_any_events_end_in_a_finish_or_an_error_and_show_no_key(server, connect, protocol, data):
    wanted = data.draw(st.sampled_from([EVENTS[protocol], [*EVENTS[protocol][:-1], ERROR]]))
    events = [data.draw(misshapen(event)) for event in wanted]
    server.script("m1", Reply(raw="".join(f"data: {json.dumps(event)}\n\n" for event in events)))
    made = await call(connect(protocol, key=KEY, dialect="openrouter"))
    assert (made.finish is None) != (made.error is None)
    assert KEY not in f"{made.text}{made.reasoning}{made.error}"
    assert not (made.finish and made.finish.cost_usd) or made.finish.cost_usd > 0
