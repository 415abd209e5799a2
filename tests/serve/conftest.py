import socket
import threading
from contextlib import ExitStack

import httpx
import pytest

from council_tui.serve.access import Access
from council_tui.serve.server import Server
from council_tui.settings.config import Config


@pytest.fixture
def serving(fresh_user):
    """Starts uvicorn on a loopback port, with the environment as it is then, and gives a client of it."""
    with ExitStack() as stack:

        def start(access=None, config=None):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            server = Server(config or Config(), access or Access())
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=30))

        yield start


@pytest.fixture
def client(server, serving):
    for model in ("m1", "m2"):
        server.script(model, "Red.\n\nPosition: Red")
    return serving()
