"""`council serve`: councils over HTTP."""

import os
import socket
import sys
from argparse import Namespace
from dataclasses import replace
from importlib.util import find_spec

from council_tui.common.errors import UsageError
from council_tui.common.text import one_line
from council_tui.settings.config import load_config


def run(args: Namespace) -> int:
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise UsageError("The server needs an extra. Install it with pip install 'council-tui[serve]'.")
    from council_tui.serve.access import Access
    from council_tui.serve.app import STREAM_PATH
    from council_tui.serve.server import Server

    config = load_config()
    config = replace(config, safe=config.safe or args.safe, save=config.save and not args.no_save)
    host_setting, host = _setting(args, "host", "127.0.0.1")
    port_setting, port = _setting(args, "port", "8800")
    if not (port.isdecimal() and len(port) <= 5 and int(port) <= 65535):
        raise UsageError(f"{port_setting} is '{port}'. Make it a number up to 65535.")
    try:
        # IPv4 first, since that is where clients look for localhost.
        found = socket.getaddrinfo(host := host.strip("[]"), int(port), type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0])
    except (OSError, UnicodeError):
        raise UsageError(f"{host_setting} is '{host}', which is no address. Try --host 127.0.0.1.") from None
    server = Server(config, Access.of(host, str(address[0]), os.environ))
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from None
    with listener:
        # Each small event must go at once. Connections inherit this.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Serving {url}{STREAM_PATH}. Press ctrl+c to stop.", file=sys.stderr, flush=True)
        server.run([listener])
    return 0


def _setting(args: Namespace, name: str, default: str) -> tuple[str, str]:
    """Where a setting comes from, and its value."""
    if flag := one_line(getattr(args, name) or ""):
        return f"--{name}", flag
    return name.upper(), one_line(os.environ.get(name.upper(), "")) or default
