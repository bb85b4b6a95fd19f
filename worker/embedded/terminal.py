"""The part of a command's terminal that downloads and starts use, to report progress and to ask for consent."""

from typing import Protocol


class Terminal(Protocol):
    @property
    def interactive(self) -> bool: ...

    def note(self, message: str) -> None: ...

    def confirm(self, question: str, *, default: bool = False) -> bool: ...
