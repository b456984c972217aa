"""The daily spend ledger: reserve the worst case before a call, settle after it."""

import json
import math
import time
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from culi_learn.llm.receipt import Receipt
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


@dataclass(frozen=True)
class Spend:
    usd: float
    calls: int


def today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(time.time()))


def spent(db: Database, day: str, *, except_purpose: str = "") -> Spend:
    sql = "SELECT total(charged_usd), count(*) FROM calls WHERE day = ? AND purpose != ?"
    return Spend(*db.rows(sql, day, except_purpose)[0])


def reserve(db: Database, receipt: Receipt, usd: float, caps: Caps, *, share: bool = False) -> int:
    """Book a call before it is sent. With `share` it must also fit the background share."""
    with db.transaction():
        day = today()
        _restore(db, day)
        _check(spent(db, day), usd, caps, "daily cap")
        if share:
            smaller = Caps(caps.usd * BACKGROUND_SHARE, caps.calls * BACKGROUND_SHARE)
            _check(spent(db, day, except_purpose=MINING), usd, smaller, "share of the daily cap")
        row = {"day": day, "purpose": receipt.purpose, "charged_usd": usd}
        call = db.insert("calls", {**row, "receipt": json.dumps(asdict(receipt))})
        _mirror(db, day)
    assert call is not None
    return call


def settle(db: Database, call: int, receipt: Receipt) -> float:
    """Book the outcome, and return what was charged. An unknown cost keeps the reservation."""
    cost = receipt.cost_usd
    if cost is not None and not 0 <= cost < math.inf:  # nothing may credit the ledger
        cost = None
    db.run(
        "UPDATE calls SET charged_usd = coalesce(?, charged_usd), receipt = ? WHERE id = ?",
        cost,
        json.dumps(asdict(receipt)),
        call,
    )
    with suppress(OSError):  # the mirror then keeps the reservation
        _mirror(db, _day_of(db, call))
    return float(db.value("SELECT charged_usd FROM calls WHERE id = ?", call))


def release(db: Database, call: int) -> None:
    """Take back the reservation of a call that was never sent, so that it counts as none."""
    with db.transaction():
        day = _day_of(db, call)
        db.run("DELETE FROM calls WHERE id = ?", call)
        with suppress(OSError):  # the mirror then keeps the reservation
            _mirror(db, day)


def receipts(db: Database, limit: int) -> list[dict[str, Any]]:
    """The latest calls, newest first."""
    rows = db.rows("SELECT id, charged_usd, receipt FROM calls ORDER BY id DESC LIMIT ?", limit)
    return [{"id": call, **json.loads(text), "charged_usd": usd} for call, usd, text in rows]


def _day_of(db: Database, call: int) -> str:
    return str(db.value("SELECT day FROM calls WHERE id = ?", call))


def _mirror_file(db: Database) -> str:
    return str(Path(db.path).with_name("spent.json"))


def _mirror(db: Database, day: str) -> None:
    """A day's totals are also kept outside the database, so that replacing it resets no cap.

    The days written last are kept, whatever their dates: a wrong clock must not displace today.
    """
    days = quick_json.read(_mirror_file(db))
    days.pop(day, None)
    days[day] = astuple(spent(db, day))
    latest = list(days.items())[-_MIRRORED_DAYS:]
    write_atomic(_mirror_file(db), quick_json.dumps(dict(latest)))


def _restore(db: Database, day: str) -> None:
    known = spent(db, day)
    match quick_json.read(_mirror_file(db)).get(day):
        case [float(usd), int(calls)]:
            lost = calls - known.calls
        case _:
            return
    receipt = Receipt(MINING, "", "", "", "", 1, "its receipt was lost", time.time())
    for _ in range(lost):
        row = {"day": day, "purpose": MINING, "charged_usd": max(0, usd - known.usd) / lost}
        db.insert("calls", {**row, "receipt": json.dumps(asdict(receipt))})


def _check(so_far: Spend, usd: float, caps: Caps, name: str) -> None:
    if so_far.calls + 1 > caps.calls:
        raise CapReached(f"The {name} of {caps.calls:g} calls is reached.")
    if so_far.usd + usd > caps.usd:
        raise TooDear(
            f"The {name} of ${caps.usd:g} leaves no room: ${so_far.usd:.4f} is spent, and the "
            f"next call could cost ${usd:.4f}."
        )
