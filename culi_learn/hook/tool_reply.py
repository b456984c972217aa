"""Answer a tool call on which something bears: deny it, or tell the agent what it has not had."""

from __future__ import annotations

from culi_learn.cards.checks.firing import Deeds
from culi_learn.cards.delivery.breaches import Breach, breaches
from culi_learn.cards.delivery.picks import MOST_CARDS, SHORT_HEADING, Pick, block, section
from culi_learn.hook.memory import Memory, checksum
from culi_learn.hook.session import Session, record_delivery, texts_of
from culi_learn.hosts.moment import Kind, Moment, Reply
from culi_learn.store.check import Check, Strength
from culi_learn.system.folder_lock import hold_until_exit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.cards.checks.action import Action
    from culi_learn.cards.delivery.matching import Matches
    from culi_learn.hook.card_view import CardView
    from culi_learn.system.home import Home

_BROKEN = "This call may have broken a rule of the user's. If it did, put that right:"
_FAILED = "This has failed here before. What was learned then:"
_RETRY = "If the rule does not apply here, or the user asked for this, make the same call again."


class ToolReply:
    def __init__(self, home: Home, moment: Moment, view: CardView, action: Action) -> None:
        hold_until_exit(home.sessions)
        self._home = home
        self._moment = moment
        self._view = view
        self._action = action
        self._call = checksum(action.line or " ".join(action.paths))
        self._session = Session(home, moment, view)
        # One for all of a session's agents: a subagent may edit, and its parent commit.
        self._deeds_memory = Memory(home, moment, "deeds")

    def make(self, matches: Matches, fixes: list[Pick], with_excuses: list[Check]) -> Reply:
        deeds = self._deeds_so_far(with_excuses)
        broken = breaches(self._view, self._action, deeds)
        to_tell = [found for found in broken if found.strength == Strength.TELL]
        if self._moment.kind == Kind.TOOL_USE:
            guards = [found for found in broken if found.strength != Strength.TELL]
            stopping = [found for found in guards if not self._is_a_retry(found)]
            if stopping and self._could_be_satisfied(stopping):
                return self._deny(stopping)
            to_tell += stopping
            self._note_retries(guards)
        if with_excuses:
            deeds.note(self._action, with_excuses)
            self._save(deeds)
        reply = Reply()
        if self._moment.takes_context:
            reply = self._tell(to_tell, fixes, matches)
        self._session.save()
        return reply

    def _is_a_retry(self, found: Breach) -> bool:
        return found.strength == Strength.ONCE and self._call_key(found) in self._session.denied

    def _could_be_satisfied(self, stopping: list[Breach]) -> bool:
        """Where nothing can be remembered, a guard that waits for a retry would never let go."""
        for found in stopping:
            if found.strength == Strength.ONCE:
                self._session.denied[self._call_key(found)] = False
        is_remembered = self._session.save()
        return is_remembered or any(found.strength == Strength.BLOCK for found in stopping)

    def _note_retries(self, guards: list[Breach]) -> None:
        for found in guards:
            self._session.denied[self._call_key(found)] = True

    def _call_key(self, found: Breach) -> str:
        """A write is known by its files: a host may show it as a shell line, then as a patch."""
        call = self._call
        if found.entry in found.check.path:
            call = checksum(" ".join(write.path for write in self._action.writes))
        return f"{found.card.id} {call}"

    def _deny(self, stopping: list[Breach]) -> Reply:
        stopping = stopping[:MOST_CARDS]
        reasons = []
        for found in stopping:
            guard = f"The user's guard {found.card.id} stops {found.in_words}."
            reasons.append(f"{found.card.text} ({guard})")
        if all(found.strength == Strength.ONCE for found in stopping):
            reasons.append(_RETRY)
        denial = " ".join(reasons)
        picks = [Pick.of(found.card, f"its guard stopped {found.in_words}") for found in stopping]
        record_delivery(self._home, self._moment, self._view, picks, denial)
        return Reply(denial=denial)

    def _tell(self, broken: list[Breach], fixes: list[Pick], matches: Matches) -> Reply:
        session = self._session
        warnings: list[Pick] = []
        for found in broken:
            if found.card.id not in session.told and len(warnings) < MOST_CARDS:
                session.told.add(found.card.id)
                warnings.append(Pick.of(found.card, f"its check fired on {found.in_words}"))
        session.add(texts_of(warnings + fixes))
        matching = []
        if not self._was_answered_before_it_ran():
            matching = session.take(matches, MOST_CARDS - len(warnings))
        if matching and self._moment.kind == Kind.TOOL_USE:
            session.answered_call = self._call
        lines = section(_BROKEN, warnings)
        lines += section(_FAILED, fixes)
        lines += section(SHORT_HEADING, matching)
        context = block(lines)
        if context:
            picks = warnings + fixes + matching
            record_delivery(self._home, self._moment, self._view, picks, context)
        return Reply(context=context)

    def _was_answered_before_it_ran(self) -> bool:
        """Some hosts run our hook on both sides of a call."""
        return self._moment.kind != Kind.TOOL_USE and self._session.answered_call == self._call

    def _deeds_so_far(self, checks: list[Check]) -> Deeds:
        stored = self._deeds_memory.stored
        deeds = Deeds()
        for check in checks:
            deeds.ran.update(_among(stored.get("ran", []), check.unless_ran))
            deeds.changed.update(_among(stored.get("changed", []), check.unless_changed))
        return deeds

    def _save(self, deeds: Deeds) -> None:
        """As checksums, since the entries are words of cards that may be forgotten."""
        if deeds.ran or deeds.changed or self._deeds_memory.stored:
            ran = sorted(map(checksum, deeds.ran))
            changed = sorted(map(checksum, deeds.changed))
            self._deeds_memory.save({"ran": ran, "changed": changed})


def _among(checksums: list[int], entries: tuple[str, ...]) -> list[str]:
    return [entry for entry in entries if checksum(entry) in checksums]
