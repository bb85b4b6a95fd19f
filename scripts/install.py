"""Makes `.venv` from a file of pinned versions. `./run` calls it, with only the standard library at hand."""

import fcntl
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def install(pins: str) -> None:
    print(f"Setting up {VENV}, once. This takes about a minute.", flush=True)
    if not (PYTHON.exists() and (VENV / "bin" / "pip").exists()):
        venv.create(VENV, with_pip=True, symlinks=True, clear=True)
    # pip, and not a faster installer, because it honours the mirror and certificates that a user has set up.
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    subprocess.run([*pip, "--requirement", ROOT / pins, "--editable", ROOT], check=True)


def main(pins: str, wanted: str) -> None:
    mark = VENV / f"{pins.replace('/', '-')}.installed"
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Two commands started at once install once.
        if not (PYTHON.exists() and mark.exists() and mark.read_text() == wanted):
            install(pins)
            mark.write_text(wanted)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run the command again to go on.")
    except (subprocess.CalledProcessError, OSError):
        sys.exit("Setting up failed; check the network, and that Python has venv and pip (on Debian: python3-venv).")
