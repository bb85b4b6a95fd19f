"""The process that reads one document: its bytes come on standard input, and JSON goes to standard output."""

import faulthandler
import json
import sys
from dataclasses import asdict

from copydesk import limits
from copydesk.sources.readers.documents import read
from copydesk.sources.readers.reading import Unreadable

if __name__ == "__main__":
    # Its parent keeps the limits. This ends it if the parent has been killed.
    faulthandler.dump_traceback_later(limits.READING_SECONDS + 5, exit=True)
    options = json.loads(sys.stdin.buffer.readline())
    try:
        outcome = asdict(read(sys.stdin.buffer.read(), **options))
    except Unreadable as refusal:
        outcome = {"refused": refusal.why}
    except MemoryError:
        outcome = {"refused": "demanding"}
    json.dump(outcome, sys.stdout)
