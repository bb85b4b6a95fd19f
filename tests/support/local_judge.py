"""The local judge's real model, and a stand-in for tests that are about what is done with its answers."""

import asyncio
from importlib.util import find_spec

import pytest

from cli.setup.judge_model import download_what_is_missing
from cli.ui.terminal import Terminal
from copydesk.desk import Desk
from copydesk.local_judge.judge import LocalJudge
from copydesk.local_judge.model_files import ModelFiles
from copydesk.local_judge.scores import Scores

ON = "[judge]\nenabled = true\n"
FOLLOWS, OPEN, CONFLICTS = Scores(0.99, 0.01, 0), Scores(0, 1, 0), Scores(0, 0, 1)

needs_the_extra = pytest.mark.skipif(not find_spec("tokenizers"), reason='The extra "judge" is not installed.')


def real_model(empty_folder):
    """Its folder in the user's cache, into which the first test run downloads it."""
    desk = Desk(empty_folder)
    download_what_is_missing(desk, Terminal(as_json=False))
    return ModelFiles.of(desk).folder


class ScriptedModel:
    """Takes the real model's place. It gives the scores that a test listed for a statement, or raises the error."""

    def __init__(self, monkeypatch, answers):
        self.answers, self.asked = answers, []
        self.held, self.let_go = set(), asyncio.Event()
        monkeypatch.setattr(LocalJudge, "ready_model", lambda _: None)
        monkeypatch.setattr(LocalJudge, "scores", self._scores)

    async def _scores(self, premise, statement):
        self.asked.append(statement)
        if statement in self.held:
            await self.let_go.wait()
        if isinstance(answer := self.answers.get(statement, FOLLOWS), Exception):
            raise answer
        return answer
