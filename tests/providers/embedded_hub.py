"""A scripted Hugging Face hub on loopback. As on the real one, weights are redirected to another host."""

import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "acme/tiny"
WEIGHTS = random.Random(0).randbytes(5 * 2**20)
NEEDED = {
    "config.json": b'{"max_position_embeddings": 2048}',
    "tokenizer.json": b"{}",
    "model.safetensors": WEIGHTS,
}


class ScriptedHub:
    def __init__(self):
        self.files = NEEDED | {"modeling.py": b"x", "pytorch_model.bin": b"x", "../config.json": b"x"}
        self.requests = []
        self.refusal = None
        """A status, headers and body with which to answer every request."""
        self.honours_ranges = True
        self.spoil = lambda body: body
        self._servers = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(2)]
        self.url, self.store_url = (f"http://127.0.0.1:{server.server_port}" for server in self._servers)
        for server in self._servers:
            server.hub = self
            server.handle_error = lambda *_: None
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def headers_for(self, path):
        return [headers for asked, headers in self.requests if asked == path]

    def listing(self):
        for name, data in self.files.items():
            git_id = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
            entry = {"type": "file", "path": name, "size": len(data), "oid": git_id}
            large = {"lfs": {"oid": hashlib.sha256(data).hexdigest(), "size": len(data)}}
            yield entry | (large if name.endswith(".safetensors") else {})


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, name = self.server.hub, self.path.rpartition("/")[2]
        hub.requests.append((self.path, self.headers))
        if hub.refusal:
            self.answer(*hub.refusal)
        elif self.path == f"/api/models/{MODEL}/tree/main":
            self.answer(200, {}, json.dumps(list(hub.listing())).encode())
        elif self.path == f"/{MODEL}/resolve/main/model.safetensors":
            self.answer(302, {"location": f"{hub.store_url}/weights"}, b"")
        elif self.path == f"/{MODEL}/resolve/main/{name}":
            self.answer(200, {}, hub.files[name])
        elif self.path == "/weights":
            asked = self.headers.get("range") if hub.honours_ranges else None
            body = hub.files["model.safetensors"][int(asked[6:-1]) if asked else 0 :]
            self.answer(206 if asked else 200, {"content-length": len(body)}, hub.spoil(body))
        else:
            self.answer(401, {}, b'{"error": "Invalid username or password."}')

    def answer(self, status, headers, body):
        self.send_response(status)
        for key, value in ({"content-length": len(body)} | headers).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)
