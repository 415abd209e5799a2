from contextlib import ExitStack, closing

import pytest


@pytest.fixture
def terminal(server):
    """Starts a command on a terminal of its own, and ends it with the test."""
    from tests.ssh.terminal import Terminal

    with ExitStack() as stack:
        yield lambda *command, **options: stack.enter_context(closing(Terminal(command, **options)))
