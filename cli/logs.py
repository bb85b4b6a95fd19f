"""The log of `up`, `worker` and `api`: warnings for a person or, as JSON, each step of each run for a collector."""

import asyncio
import json
import logging
from datetime import UTC, datetime

from temporalio import activity

from cli.session import Session
from cli.ui.terminal import Terminal
from copydesk.errors import Unavailable

log = logging.getLogger(__name__)


def set_up_logging(session: Session) -> None:
    form = session.desk.variables().get("COPYDESK_LOG_FORMAT", "text").lower()
    handler = logging.StreamHandler()
    if form not in ("text", "json"):
        raise Unavailable("bad_settings", "COPYDESK_LOG_FORMAT must be text or json.")
    if form == "json":
        handler.setFormatter(_JsonLines())
        session.terminal = _LoggedTerminal(as_json=False)
        for package in ("activities", "api", "cli", "copydesk", "worker"):
            logging.getLogger(package).setLevel(logging.INFO)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler])
    for name in ("uvicorn.error", "temporalio.activity"):
        logging.getLogger(name).addFilter(_unless_cut_at_shutdown)


def _unless_cut_at_shutdown(record: logging.LogRecord) -> bool:
    """Hides the errors of event streams and model calls that a shutdown cuts off. Both resume, so nothing is wrong."""
    cancelled = record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError)
    return not cancelled and "graceful shutdown exceeded" not in record.getMessage()


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        in_workflow = getattr(record, "temporal_workflow", {}).get("workflow_id")
        in_activity = activity.info().workflow_id if activity.in_activity() else None
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "run": getattr(record, "run", None) or in_activity or in_workflow,
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in line.items() if value}, ensure_ascii=False)


class _LoggedTerminal(Terminal):
    def note(self, message: str, style: str = "dim") -> None:
        log.log({"yellow": logging.WARNING, "red": logging.ERROR}.get(style, logging.INFO), "%s", message)
