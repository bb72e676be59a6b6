"""A scripted stand-in for the models behind the agent CLIs."""

from .scripted import ScriptedModel, Turn
from .server import serve
from .steps import Delete, Hold, Move, Read, Refuse, Say, Shell, Use, Write

__all__ = [
    "Delete", "Hold", "Move", "Read", "Refuse", "Say", "ScriptedModel", "Shell", "Turn", "Use",
    "Write", "serve",
]  # fmt: skip
