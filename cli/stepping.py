"""Steps through what needs attention at a write gate, so that a person acts on each where they see its evidence."""

from cli.session import Session
from cli.ui import answers
from cli.ui.answers import Fields
from cli.ui.claims import Review
from cli.ui.display import plural
from copydesk.claims.attention import Item
from copydesk.errors import DeskError
from copydesk.models.requests import Dismissal
from copydesk.models.views import Gate


class Stepper:
    """A dismissal is recorded at once. Replacements and mending are gathered, since each closes the gate."""

    def __init__(self, session: Session, gate: Gate) -> None:
        self._session = session
        self._terminal = session.terminal
        self._gate = gate
        self._to_apply: list[str] = []
        self._to_mend: list[str] = []

    async def step_through(self) -> Fields | None:
        """The decision that the person asked for on the way, if any."""
        client = await self._session.clients.full()
        gate = (await client.get(self._gate.run)).gate  # Verdicts and dismissals may have come since it was shown.
        review = Review.of(self._terminal, gate if gate and gate.id == self._gate.id else self._gate)
        items = review.needs_attention
        if not items:
            self._terminal.print("Nothing needs attention.")
        for number, item in enumerate(items, 1):
            self._terminal.print(f"\n{number} of {len(items)}", "bold")
            review.show_item(item, with_ids=False)
            choice = self._choose(item)
            if choice == "r" and item.claim:
                return {"action": "revise", "selection": {"start": item.claim.start, "end": item.claim.end}}
            if choice == "s":
                break
            await self._act(choice, item)
        return self._decision()

    def _choose(self, item: Item) -> str:
        """A letter of the menu, or nothing for the next item."""
        menu = {}
        if any(found.replacement is not None for found in item.findings):
            menu["t"] = "[t]ake the replacement"
        if item.findings:
            menu |= {"m": "have the model [m]end it", "d": "[d]ismiss"}
        elif not (self._to_apply or self._to_mend):
            menu["r"] = "[r]evise this sentence"
        menu["s"] = "[s]top"
        while (line := self._terminal.ask(f"Enter for the next, {', '.join(menu.values())}:")) is not None:
            if (letter := answers.normalized(line)) in ("", *menu):
                return letter
            self._terminal.warn("That decided nothing. Type one of the letters in brackets.")
        return "s"

    async def _act(self, choice: str, item: Item) -> None:
        if choice == "t":
            self._to_apply += [found.id for found in item.findings if found.id and found.replacement is not None]
        elif choice == "m":
            self._to_mend += [found.id for found in item.findings if found.id]
        elif choice == "d":
            await self._dismiss(item)

    async def _dismiss(self, item: Item) -> None:
        reason = (self._terminal.ask("Why does it need no change? Or Enter to leave it open:") or "").strip()
        if not reason:
            return
        client = await self._session.clients.full()
        try:
            for finding in filter(None, (found.id for found in item.findings)):
                await client.dismiss(
                    self._gate.run, Dismissal(finding=finding, reason=reason, approver=self._session.name)
                )
        except DeskError as error:
            self._terminal.warn(error.detail)

    def _decision(self) -> Fields | None:
        """A gate takes one decision. Replacements come first, and the next gate asks about the rest."""
        chosen = list(dict.fromkeys(self._to_apply))
        if chosen and self._terminal.confirm(f"\nTake {plural(len(chosen), 'replacement')}?", default=True):
            return {"action": "edit", "apply": chosen}
        return self.mending_at(self._gate)

    def mending_at(self, gate: Gate) -> Fields | None:
        """Asks once about the findings that were chosen for the model, and that this gate still has."""
        chosen = [found.id for found in gate.open_findings if found.id in self._to_mend]
        self._to_mend = []
        if chosen and self._terminal.confirm(f"\nHave the model mend {plural(len(chosen), 'finding')}?", default=True):
            return {"action": "revise", "findings": chosen}
        return None
