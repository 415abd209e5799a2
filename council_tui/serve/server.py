"""Listening, and stopping cleanly."""

import socket

import uvicorn

from council_tui.serve.access import Access
from council_tui.serve.app import Councils, build_app
from council_tui.settings.config import Config
from council_tui.wiring import close_providers, providers_for


class Server(uvicorn.Server):
    def __init__(self, config: Config, access: Access) -> None:
        self._councils = Councils(config, providers_for(config))
        super().__init__(
            uvicorn.Config(
                build_app(self._councils, access),
                ws="none",
                lifespan="off",
                log_level="warning",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=3,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._councils.stop_all()
        await super().shutdown(sockets)
        await close_providers(self._councils.providers)
