"""The base of our enums."""

from enum import Enum


class Word(str, Enum):
    """Prints as its value, as `enum.StrEnum` does from Python 3.11 on."""

    def __str__(self) -> str:
        return str(self.value)
