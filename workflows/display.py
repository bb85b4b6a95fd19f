"""What Temporal's Web UI shows of a run, and filters it by."""

from temporalio import workflow
from temporalio.common import SearchAttributeKey

from copydesk.models.payloads import GATE_ATTRIBUTE, STATUS_ATTRIBUTE
from copydesk.models.views import GateKind, Status

_STATUS = SearchAttributeKey.for_keyword(STATUS_ATTRIBUTE)
_GATE = SearchAttributeKey.for_keyword(GATE_ATTRIBUTE)


class Display:
    def __init__(self) -> None:
        self.searchable = False
        self._shown: tuple[Status, GateKind | None] | None = None

    def show(self, status: Status, details: str, gate: GateKind | None = None) -> None:
        workflow.set_current_details(details)
        if self.searchable and self._shown != (status, gate):
            self._shown = (status, gate)
            workflow.upsert_search_attributes(
                [_STATUS.value_set(status.value), _GATE.value_set(gate.value) if gate else _GATE.value_unset()]
            )
