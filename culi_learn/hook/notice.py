"""The one line that the user, and not the model, gets at the start of a session."""

import os
import time

from culi_learn.hook.memory import Memory
from culi_learn.hook.payload import Payload
from culi_learn.queue import stop_notice
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names, write_atomic
from culi_learn.system.text import count, head, one_line

_REMINDER_SECS = 86_400


def notice(home: Home, payload: Payload, memory: Memory) -> str:
    # Nobody reads a script's notices, so they are kept for a person's session.
    unseen = payload.is_scripted and (
        payload.host != "codex" or os.path.isfile(payload.transcript_path)
    )
    parts = [_stopped(home, memory), *([] if unseen else _news(home, memory))]
    return "culi: " + " · ".join(filter(None, parts)) if any(parts) else ""


def _stopped(home: Home, memory: Memory) -> str:
    if os.path.exists(home.paused):
        return "learning is paused (`culi resume`)"
    if why := memory.problem or stop_notice.read(home):
        cause = head(one_line(why).partition(". ")[0].rstrip("."), 160)
        return f"learning has stopped: {cause} (`culi doctor`)"
    if parked := len(json_names(home.parked)):
        return f"{count(parked, 'session')} could not be learned from (`culi status`)"
    return ""


def _news(home: Home, memory: Memory) -> list[str]:
    file, project = home.path("noticed.json"), "".join(memory.projects[:1])
    noticed = quick_json.read(file)
    seen, reminded_at = noticed.get(project, (0, 0))
    parts = []
    if newest := memory.cards.newest_since(seen):
        card, text, active = newest
        more = f" and {active - 1} more in `culi cards`" if active > 1 else ""
        parts.append(f'now active: "{head(text, 50)}"{more} (undo: `culi reject {card}`)')
    waiting = memory.cards.changes_of_candidates()
    is_reminder_due = abs(time.time() - reminded_at) > _REMINDER_SECS
    if waiting and (is_reminder_due or any(n > seen for n in waiting)):
        parts.append(f"{count(len(waiting), 'candidate')} to review (`culi review`)")
        reminded_at = time.time()
    if parts:
        noticed[project] = (memory.latest_change, reminded_at)
        try:  # noqa: SIM105 (contextlib is too slow to import in a hook)
            write_atomic(file, quick_json.dumps(noticed))
        except OSError:
            pass
    return parts
