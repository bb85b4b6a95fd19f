"""Keys that were pressed before a question was on the screen."""

import os
import select
import sys
import time

# Whoever is in the middle of a sentence would otherwise answer with its second half.
_QUIET_SECONDS = 1.0


def discard() -> bool:
    """Whether there were any. If so, it returns once the keyboard has been quiet for a moment."""
    was_typing = False
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            was_typing = True
            while msvcrt.kbhit():
                msvcrt.getwch()
            time.sleep(_QUIET_SECONDS)
    else:
        import termios
        import tty

        keyboard = sys.stdin.fileno()
        line_mode = termios.tcgetattr(keyboard)
        tty.setcbreak(keyboard, termios.TCSANOW)  # A line that has no Enter yet cannot be read in line mode.
        try:
            while select.select([keyboard], [], [], _QUIET_SECONDS if was_typing else 0)[0] and os.read(keyboard, 4096):
                was_typing = True
        finally:
            termios.tcsetattr(keyboard, termios.TCSANOW, line_mode)
    return was_typing
