"""Makes a Typer command of an async function.

`copydesk --help` imports every module in this package. To keep it quick, they import only light modules at the top,
and each command imports the rest in its body.
"""

import inspect
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate

from cli.exits import Exit

if TYPE_CHECKING:
    from cli.session import Session


def with_session(body: Callable[Concatenate["Session", ...], Awaitable[Exit]]) -> Callable[..., None]:
    """Runs `body` with a `Session` as its first argument, and exits with the code that it returns.

    If the command has the options `as_json`, `approver` or `reason`, they are handed to the session.
    """

    @wraps(body)
    def command(**options: Any) -> None:
        from cli.session import Session

        session = Session(options.get("as_json", False), options.get("approver"), options.get("reason"))
        session.run(lambda: body(session, **options))

    # Typer makes a command's options from its signature, in which the session must not appear.
    _, *parameters = inspect.signature(body).parameters.values()
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
