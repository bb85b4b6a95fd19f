"""From `git clone` to the first file, with empty caches and no key. It downloads about 1 GB."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ROOT, report
from worker.embedded.processes import plain_environment

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="copydesk-") as scratch:
        clone, began = Path(scratch, "copydesk"), time.monotonic()
        environment = plain_environment() | {"XDG_CACHE_HOME": f"{scratch}/cache", "PIP_NO_CACHE_DIR": "1"}
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        try:
            command = ["./run", "write", "Why city gardens are good for bees"]
            subprocess.run(command, input=b"1\nyes\n", cwd=clone, env=environment, check=True)
            seconds = time.monotonic() - began
        finally:
            subprocess.run(["./run", "down"], cwd=clone, env=environment, check=False)
        assert len(list((clone / "output").iterdir())) == 1
    sys.exit(not report("Fresh clone to first file", [seconds], 300))
