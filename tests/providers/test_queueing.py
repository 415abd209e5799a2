import asyncio

from hypothesis import given
from hypothesis import strategies as st

from council_tui.providers import queueing
from council_tui.providers.queueing import CallQueue, Ticket

CALLS = st.lists(
    st.tuples(
        st.sampled_from([None, "a", "b", "c"]),
        st.booleans(),
        st.sampled_from([None, 1, 2]),
        st.sampled_from(["answers", "fails", "is cancelled while queued"]),
    ),
    max_size=10,
)


@given(calls=CALLS, concurrency=st.none() | st.integers(1, 3))
def test_every_call_gets_its_turn_within_the_limit_whatever_befalls_the_others(
    monkeypatch, calls, concurrency
):
    monkeypatch.setattr(queueing, "HEAD_START_SECONDS", 0.002)
    queue, running = CallQueue(concurrency), []

    async def make(load, loaded, prefix, fate):
        ticket = Ticket(load, loaded or not load, prefix and hash((load, prefix)))
        with queue.holding(ticket):
            await asyncio.sleep(0)
            if fate != "is cancelled while queued":
                await ticket.admitted.wait()
                running.append(len(queue.sent))
                await asyncio.sleep(0.001)
            if fate == "answers":
                queue.begin(ticket)
                await asyncio.sleep(0.001)

    async def run():
        async with asyncio.timeout(10):
            await asyncio.gather(*(make(*call) for call in calls))

    asyncio.run(run())
    assert max(running, default=0) <= (concurrency or len(calls))
    assert not queue.sent
