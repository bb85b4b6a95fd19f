"""Short inputs, for crashes. `python -m benchmarks.fuzzing` times long ones."""

import pytest

from copydesk.editorial.frame import Frame
from copydesk.editorial.markdown.sections import sections_of
from tests.support.fuzzing import PARSERS, SOURCES, troubling_text


@pytest.mark.parametrize("parser", PARSERS)
def test_no_text_crashes_a_parser(parser):
    crashes = []
    for seed in range(300):
        try:
            parser(troubling_text(seed, 200))
        except Exception as error:
            crashes.append((seed, repr(error)))
    assert crashes == []


def test_no_revision_loses_what_stands_around_the_body():
    head, listed = "---\ntags: [tea]\n---\n\n# Tea\n\n", "## Read on\n\n- [1] Our own survey"
    frame = Frame(f"{head}## A\n\nOne [1].\n\n## B\n\nTwo.\n\n{listed}\n\nBy AI.\n", "By AI.", has_sources=True)
    for seed in range(300):
        reply = f"Still [1]. {troubling_text(seed, 100)}"
        for draft in (frame.around(reply, SOURCES), frame.with_section(sections_of(frame.content)[1], reply, SOURCES)):
            assert (draft.startswith(head), listed in draft, draft.endswith("\n\nBy AI.\n")) == (True,) * 3, seed
