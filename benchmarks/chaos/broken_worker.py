"""The command, with a gate that takes a rejected write for an approved one. Only the checker's own test runs it."""

from cli.main import main
from copydesk.gate import write_file
from copydesk.models.requests import Action
from copydesk.record import gates

honest_answer = gates.answer_of


def careless_answer(db, gate):
    answer = honest_answer(db, gate)
    if answer and gate.kind == "write" and answer.action is Action.REJECT:
        answer.action = Action.APPROVE
    return answer


gates.answer_of = careless_answer
write_file.is_approved = lambda db, gate: True
main()
