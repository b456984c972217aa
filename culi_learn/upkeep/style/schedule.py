"""When the observations are worth a call."""

import time

from culi_learn.llm.metered import MeteredModel
from culi_learn.run import Run

LEAST_OBSERVATIONS = 3
LEAST_SESSIONS = 2
_NEW_FOR_A_CALL = 15
_WAIT_SECS = 7 * 86_400
_LATEST = 60  # keeps the call's worst case within the background share


def synthesise_if_due(run: Run, model: MeteredModel, *, force: bool) -> None:
    db, now = run.db, time.time()
    last = db.runs.style.get()
    rows = db.observations.latest(_LATEST)
    new = [row for row in rows if row.id > last["observation"]]
    sessions = {row.session for row in rows}
    if not new or len(rows) < LEAST_OBSERVATIONS or len(sessions) < LEAST_SESSIONS:
        if force:
            why = "it takes 3 observations from 2 sessions" if new else "no observation is new"
            run.summary.note(f"Style was not synthesised: {why}.")
        return
    waited = abs(now - (last["at"] or new[0].mined_at or now))  # the clock may have been ahead
    if force or len(new) >= _NEW_FOR_A_CALL or waited >= _WAIT_SECS:
        from culi_learn.upkeep.style.synthesis import synthesise  # loads pydantic

        synthesise(run, model, rows, background=not force)
