"""The server's state: its models, their scripts, and all that it has received."""

import socket
import threading
from contextlib import contextmanager, suppress

from tests.scripted.handler import Handler
from tests.scripted.script import Model, Reply


class ScriptedServer:
    """Use it as a context manager. Every protocol is served at `url`, the hosted ones under `/v1`."""

    def __init__(self, models=tuple(f"m{n}" for n in range(1, 9)), tls=None):
        self._tls = tls
        self.models = {}
        self.requests = []
        self.chats = []
        """The chat requests, in order of arrival, less preloads and unloads."""
        self.loaded = {}
        """The context size of each model that Ollama holds, by its name without `:latest`."""
        self.loads = []
        """Each model that Ollama had to load, in order."""
        self.max_loaded = None
        """With a number, a further model waits its turn until a loaded one is idle, as in Ollama."""
        self.page_size = 1000
        self.most_open_streams = 0
        self.stopping = threading.Event()
        self._streaming, self._running, self._waiting = [], [], []
        self._scripts = {}
        self._connections = []
        self._changed = threading.Condition()
        for name in models:
            self.add_model(name)

    def __enter__(self):
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port = self._listener.getsockname()[1]
        self.url = f"http{'s' if self._tls else ''}://127.0.0.1:{self.port}"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        if self.stopping.is_set():
            return
        self.stopping.set()
        socket.create_connection(("127.0.0.1", self.port)).close()  # Wakes the acceptor.
        self._acceptor.join()
        self._listener.close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def add_model(self, name, **facts):
        """Add or replace a model. `facts` are the fields of `Model`."""
        self.models[plain(name)] = Model(name, **facts)

    def script(self, model, *replies):
        """Each reply is a str, a `Reply`, or a function from `Received` to either. The last one repeats.

        A new model is added. In place of a model, a path such as `/api/tags` scripts that route.
        """
        if not model.startswith("/") and not self.model(model):
            self.add_model(model)
        self._scripts[plain(model)] = list(replies)

    def model(self, name):
        return self.models.get(plain(name))

    @property
    def open_streams(self):
        """The number of chat requests and scripted pulls that are being answered now."""
        return len(self._streaming)

    def next_reply(self, name, received):
        with self._changed:
            if not (replies := self._scripts.get(plain(name))):
                return None
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(received) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply

    @contextmanager
    def streaming(self, received):
        with self._changed:
            self._streaming.append(received)
            self.most_open_streams = max(self.most_open_streams, self.open_streams)
        try:
            yield
        finally:
            with self._changed:
                self._streaming.remove(received)

    @contextmanager
    def running(self, received):
        """Ollama's scheduler: first come, first served, and a model in use is never put out."""
        name, ticket = plain(received.model), object()
        context = min(received.body.get("options", {}).get("num_ctx", 4096), self.model(name).context)
        with self._changed:
            self._waiting.append(ticket)
            while not (self.stopping.is_set() or (self._waiting[0] is ticket and self._make_room(name))):
                self._changed.wait(0.05)
            self._waiting.remove(ticket)
            if self.loaded.get(name) != context:
                self.loaded[name] = context
                self.loads.append(name)
            self._running.append(name)
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(name)
                self._changed.notify_all()

    def _make_room(self, name):
        if name in self.loaded or self.max_loaded is None or len(self.loaded) < self.max_loaded:
            return True
        idle = next((other for other in self.loaded if other not in self._running), None)
        return self.loaded.pop(idle, None) is not None

    def _accept(self):
        while True:
            connection, address = self._listener.accept()
            if self.stopping.is_set():
                return connection.close()
            if self._tls:
                connection = self._tls.wrap_socket(
                    connection, server_side=True, do_handshake_on_connect=False
                )
            self._connections.append(connection)
            threading.Thread(target=self._serve, args=(connection, address), daemon=True).start()

    def _serve(self, connection, address):
        with connection, suppress(OSError):
            Handler(connection, address, self)


def plain(name):
    return name.removesuffix(":latest")
