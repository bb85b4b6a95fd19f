"""How set-up speaks to whoever is waiting for it."""

from typing import Protocol


class Narrator(Protocol):
    @property
    def interactive(self) -> bool: ...

    def say(self, message: str) -> None: ...

    def confirm(self, question: str, *, default: bool = False) -> bool: ...
