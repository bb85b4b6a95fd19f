"""copydesk with its record in PostgreSQL, whose own CPU and memory are not counted."""

from contextlib import asynccontextmanager

from benchmarks.peers import on_copydesk
from tests.support.postgres import running_postgres


@asynccontextmanager
async def contender(url, folder):
    with running_postgres() as server:
        async with on_copydesk.contender(url, folder, COPYDESK_DATABASE_URL=server.new_database()) as running:
            yield running
