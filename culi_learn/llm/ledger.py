"""The daily spend ledger: reserve the worst case before a call, settle after it."""

import math
import time
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from culi_learn.llm.receipt import Receipt
from culi_learn.store.calls import Spend
from culi_learn.store.database import Database
from culi_learn.system import quick_json
from culi_learn.system.home import write_atomic

MINING = "mine"
BACKGROUND_SHARE = 0.2  # of the caps, for all the other unattended work together
_MIRRORED_DAYS = 8


class CapReached(Exception):
    """No more calls today. The queue is kept."""


class TooDear(CapReached):
    """This call's worst case does not fit what is left."""


@dataclass(frozen=True)
class Caps:
    usd: float
    calls: float


NO_CAPS = Caps(math.inf, math.inf)


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(time.time()))


def reserve(db: Database, receipt: Receipt, usd: float, caps: Caps, *, share: bool = False) -> int:
    """Book a call before it is sent. With `share` it must also fit the background share."""
    with db.transaction():
        day = today()
        _restore(db, day)
        _check(db.calls.spent(day), usd, caps, "daily cap")
        if share:
            smaller = Caps(caps.usd * BACKGROUND_SHARE, caps.calls * BACKGROUND_SHARE)
            in_background = db.calls.spent(day, except_purpose=MINING)
            _check(in_background, usd, smaller, "share of the daily cap")
        call = db.calls.add(day, receipt.purpose, usd, asdict(receipt))
        _mirror(db, day)
    return call


def settle(db: Database, call: int, receipt: Receipt) -> float:
    """Book the outcome, and return what was charged. An unknown cost keeps the reservation."""
    cost = receipt.cost_usd
    if cost is not None and not 0 <= cost < math.inf:  # nothing may credit the ledger
        cost = None
    db.calls.update(call, asdict(receipt), cost)
    with suppress(OSError):  # the mirror then keeps the reservation
        _mirror(db, db.calls.get(call).day)
    return db.calls.get(call).charged_usd


def release(db: Database, call: int) -> None:
    """Take back the reservation of a call that was never sent, so that it counts as none."""
    with db.transaction():
        day = db.calls.get(call).day
        db.calls.delete(call)
        with suppress(OSError):  # the mirror then keeps the reservation
            _mirror(db, day)


def receipts(db: Database, limit: int) -> list[dict[str, Any]]:
    """The latest calls, newest first."""
    calls = db.calls.latest(limit)
    return [{"id": call.id, **call.receipt, "charged_usd": call.charged_usd} for call in calls]


def _mirror_file(db: Database) -> str:
    return str(Path(db.path).with_name("spent.json"))


def _mirror(db: Database, day: str) -> None:
    """A day's totals are also kept outside the database, so that replacing it resets no cap.

    The days written last are kept, whatever their dates: a wrong clock must not displace today.
    """
    days = quick_json.read(_mirror_file(db))
    days.pop(day, None)
    days[day] = astuple(db.calls.spent(day))
    latest = list(days.items())[-_MIRRORED_DAYS:]
    write_atomic(_mirror_file(db), quick_json.dumps(dict(latest)))


def _restore(db: Database, day: str) -> None:
    """Book again the calls that the mirror knows and the database has lost."""
    known = db.calls.spent(day)
    match quick_json.read(_mirror_file(db)).get(day):
        case [float(usd), int(calls)]:
            lost = calls - known.calls
        case _:
            return
    receipt = Receipt(
        purpose=MINING,
        backend="",
        account="",
        requested_model="",
        input_hash="",
        attempt=1,
        why="its receipt was lost",
        started_at=time.time(),
    )
    for _ in range(lost):
        db.calls.add(day, MINING, max(0, usd - known.usd) / lost, asdict(receipt))


def _check(so_far: Spend, usd: float, caps: Caps, name: str) -> None:
    if so_far.calls + 1 > caps.calls:
        raise CapReached(f"The {name} of {caps.calls:g} calls is reached.")
    if so_far.usd + usd > caps.usd:
        raise TooDear(
            f"The {name} of ${caps.usd:g} leaves no room: ${so_far.usd:.4f} is spent, and the "
            f"next call could cost ${usd:.4f}."
        )
