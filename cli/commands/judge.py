"""The command that sets up the local judge."""

from typing import TYPE_CHECKING

from typer import Typer

from cli.commands.runner import with_session
from cli.exits import Exit

if TYPE_CHECKING:
    from cli.session import Session

app = Typer()


@app.command()
@with_session
async def judge(session: "Session") -> Exit:
    """Download and try the local judge, a model on this computer that reads claims against their sources."""
    from cli.setup.judge_model import download_what_is_missing
    from copydesk.desk import SETTINGS_FILE
    from copydesk.local_judge.judge import LocalJudge, check_installed
    from copydesk.local_judge.trial import try_out

    terminal, desk = session.terminal, session.desk
    session.say_which_desk(local=True)
    check_installed()
    download_what_is_missing(desk, terminal)
    local_judge = LocalJudge(desk)
    terminal.print(await try_out(local_judge))
    if local_judge.is_on:
        terminal.print("It works, and is on.", "green")
    else:
        terminal.print(f"It works. To turn it on, put this in {desk.home / SETTINGS_FILE}:", "green")
        terminal.print("\n[judge]\nenabled = true")
    return Exit.DONE
