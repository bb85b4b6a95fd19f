"""The `copydesk` command, noting each statement that SQLite runs for it in statements.log, on a line of its own."""

import os

from sqlalchemy import Engine, event

from cli.main import main

LOG = os.open("statements.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)


@event.listens_for(Engine, "connect")
def trace(connection, _):
    connection.set_trace_callback(lambda statement: os.write(LOG, " ".join(statement[:2000].split()).encode() + b"\n"))


main()
