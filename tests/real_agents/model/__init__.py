"""A scripted stand-in for the models behind the agent CLIs."""

from .scripted import ScriptedModel, Turn
from .server import serve
from .steps import Hold, Read, Refuse, Say, Shell, Write

__all__ = ["Hold", "Read", "Refuse", "Say", "ScriptedModel", "Shell", "Turn", "Write", "serve"]
