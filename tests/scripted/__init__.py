"""A model server on loopback that speaks the real wire formats and says what a test tells it to."""

from tests.scripted.script import Model, Received, Reply
from tests.scripted.server import ScriptedServer

__all__ = ["Model", "Received", "Reply", "ScriptedServer"]
