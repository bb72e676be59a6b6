"""Git's latest answers, each under a key that settles it. A process costs more than most steps."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Answer = TypeVar("_Answer")


class Memory(Generic[_Answer]):
    def __init__(self, most: int) -> None:
        self._most = most
        self._answers: dict[Hashable, _Answer] = {}

    def get(self, key: Hashable | None, ask: Callable[[], _Answer]) -> _Answer:
        """With no key, git is asked each time."""
        if key is None:
            return ask()
        answer = self._answers.get(key)
        if answer is None:
            answer = ask()
            # A new dict, since threads share it.
            self._answers = dict([*self._answers.items(), (key, answer)][-self._most :])
        return answer
