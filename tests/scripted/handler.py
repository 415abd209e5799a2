"""One connection to the scripted server."""

import json
import select
import socket
import struct
import time
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.scripted import wire
from tests.scripted.script import Received, Reply, words

DETAILS = {"format": "gguf", "family": "llama", "parameter_size": "3.2B", "quantization_level": "Q4_K_M"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        """Tests read `requests` instead."""

    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        url, headers = urlsplit(self.path), {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
        self.server.requests.append(received)
        form = wire.FORMATS.get(url.path, wire.Ollama if url.path.startswith("/api/") else wire.Chat)
        self.form = form(received.model)
        if url.path in wire.FORMATS and (body.get("messages") or body.get("input")):
            self.server.chats.append(received)
        if reply := self.server.next_reply(url.path, received):
            with self.server.streaming(received) if url.path == "/api/pull" else nullcontext():
                self.play(reply, received)
        else:
            self.route(received)

    do_POST = do_GET

    def route(self, received):
        server = self.server
        model = server.model(received.model)
        match received.path:
            case "/api/version":
                self.answer({"version": "0.24.0"})
            case "/api/tags":
                self.answer({"models": [tag(each) for each in server.models.values()]})
            case "/api/ps":
                held = list(server.loaded.items())
                self.answer({"models": [process(server.model(name), size) for name, size in held]})
            case "/v1/models":
                self.answer(self.model_page(received.query))
            case "/api/pull":
                self.pull(received)
            case path if path != "/api/show" and path not in wire.FORMATS:
                self.play(Reply(status=404, raw="404 page not found"), received)
            case _ if not model:
                self.play(Reply(status=404, error=f"model '{received.model}' not found"), received)
            case "/api/show":
                info = {"general.architecture": "llama", "llama.context_length": model.context}
                facts = {"details": DETAILS, "model_info": info, "capabilities": model.capabilities}
                self.answer(facts | remote(model))
            case "/api/chat" if not received.body.get("messages"):
                self.load_or_unload(received)
            case path:
                with (
                    server.streaming(received),
                    server.running(received) if path == "/api/chat" else nullcontext(),
                ):
                    reply = server.next_reply(received.model, received)
                    self.play(reply or Reply(f"This is the answer of {received.model}."), received, end=False)
                self.end()

    def model_page(self, query):
        entries = [
            {"id": each.name, "object": "model", **each.listing} for each in self.server.models.values()
        ]
        ids = [entry["id"] for entry in entries]
        start = ids.index(query["after_id"]) + 1 if "after_id" in query else 0
        end = start + self.server.page_size
        page = entries[start:end]
        return {"data": page, "has_more": end < len(entries), "last_id": page[-1]["id"] if page else None}

    def load_or_unload(self, received):
        if unload := received.body.get("keep_alive") == 0:
            self.server.loaded.pop(received.model.removesuffix(":latest"), None)
        with nullcontext() if unload else self.server.running(received):
            self.answer(
                {"model": received.model, "done": True, "done_reason": "unload" if unload else "load"}
            )

    def pull(self, received):
        layer = {"status": "pulling 6a0746a1ec1a", "digest": "sha256:6a0746a1ec1a", "total": 4000}
        steps = [{"status": "pulling manifest"}, layer, *(layer | {"completed": n} for n in (1000, 4000))]
        steps += [{"status": "verifying sha256 digest"}, {"status": "success"}]
        self.server.add_model(received.model)
        self.play(Reply(raw=[wire.line(step) for step in steps]), received)

    def answer(self, value):
        self.begin(200, {"content-type": "application/json"})
        self.write(wire.encoded(value))
        self.end()

    def play(self, reply, received, end=True):
        form = self.form
        self.wait(reply.hold_start)
        kind = form.content_type if reply.status == 200 else "application/json"
        self.begin(reply.status, {"content-type": kind} | {k.lower(): v for k, v in reply.headers.items()})
        if reply.raw is not None:
            self.write_pieces(reply.raw if isinstance(reply.raw, list) else [reply.raw], reply)
        elif reply.status != 200:
            self.write(wire.encoded(form.error_body(reply.error or "scripted failure", reply.status)))
        else:
            self.write(form.opening)
            frames = [*map(form.reasoning, words(reply.reasoning)), *map(form.text, reply.text_pieces())]
            self.write_pieces(frames, reply)
            if reply.error:
                self.write(form.error(reply.error))
            elif reply.stop:
                self.write(form.finish(reply, reply.usage_for(received)))
        if end:
            self.end()

    def write_pieces(self, frames, reply):
        for number, frame in enumerate(frames):
            self.pause(reply.delay)
            self.write(frame)
            if number == 0:
                self.wait(reply.hold)
        if not frames:
            self.wait(reply.hold)
        while reply.endless:
            self.pause(reply.delay or 0.002)
            for frame in frames if reply.endless == "text" else [self.form.keep_alive]:
                self.write(frame)
        if reply.drop:
            self.pause(0.05)  # A reset discards whatever the client has not yet read.
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            raise ConnectionAbortedError

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"transfer-encoding": "chunked"}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def write(self, piece):
        if piece := piece.encode() if isinstance(piece, str) else piece:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def end(self):
        self.wfile.write(b"0\r\n\r\n")

    def wait(self, event):
        while event and not event.wait(0.01):
            self.notice_hang_up(0)

    def pause(self, seconds):
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.notice_hang_up(left)

    def notice_hang_up(self, seconds):
        # A client sends nothing while it is answered, so a readable socket is a closed one.
        if select.select([self.connection], [], [], seconds)[0] or self.server.stopping.is_set():
            raise ConnectionAbortedError


def remote(model):
    return {"remote_host": "https://ollama.com:443", "remote_model": model.name} if model.cloud else {}


def tag(model):
    name = model.name if ":" in model.name else f"{model.name}:latest"
    entry = {"name": name, "model": name, "modified_at": wire.STAMP, "size": model.size, "digest": name}
    return entry | {"details": DETAILS} | remote(model)


def process(model, context):
    held = {
        "expires_at": "2099-01-01T00:05:00.123456789Z",
        "size_vram": model.vram,
        "context_length": context,
    }
    return tag(model) | held
