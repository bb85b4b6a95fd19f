"""copydesk as it was first released."""

from benchmarks.harness import RELEASE, code_of
from benchmarks.peers import on_copydesk


def contender(url, folder):
    return on_copydesk.contender(url, folder, PYTHONPATH=code_of(RELEASE, folder / "release"))
