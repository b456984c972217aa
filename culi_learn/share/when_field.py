"""A card's triggers in the front matter of its file."""

import re
from typing import Any

from culi_learn.share.fields import flag, glob_list, text_of, trigger_list
from culi_learn.store.triggers import PlacedBy, Triggers

_KEYS = ("commands", "paths", "words", "always")


def written(triggers: Triggers, placed_by: PlacedBy) -> dict[str, object]:
    """Triggers with no mark are the person's, so that those written by hand need none."""
    if placed_by == PlacedBy.NOBODY:
        return {}
    if placed_by == PlacedBy.MODEL:
        return {"when": triggers.as_json(), "placed_by": placed_by.value}
    return {"when": triggers.as_json()}


def read(fields: dict[str, Any]) -> tuple[Triggers, PlacedBy]:
    """Raises ValueError with the cause and the fix."""
    when = fields.get("when")
    if not when or when in ("null", "~"):
        return Triggers(), PlacedBy.NOBODY
    if not isinstance(when, dict):
        raise ValueError("its `when` must have keys, as in `when: {commands: [git commit]}`")
    when = {key.lower(): value for key, value in when.items()}
    for key in when:
        if key not in _KEYS:
            raise ValueError(f"its `when` has the key `{key}`. Write {', '.join(_KEYS)}")
    triggers = _triggers(when)

    placed_by = text_of(fields, "placed_by").lower()
    if placed_by == PlacedBy.MODEL:
        return triggers, PlacedBy.MODEL
    if placed_by not in ("", PlacedBy.PERSON):
        raise ValueError(f"its `placed_by` is `{placed_by}`. Write model, or leave it out")
    for command in triggers.commands:
        if re.search(r"[*|;&$^]", command):
            raise ValueError(
                f"its `when` has the command `{command}`. Give a command's first words, "
                "with no wildcards: git commit"
            )
    return triggers, PlacedBy.PERSON


def as_read_back(triggers: Triggers) -> Triggers:
    """So that an export knows its own file again."""
    try:
        return _triggers(dict(triggers.as_json()))
    except ValueError:
        return triggers


def _triggers(when: dict[str, Any]) -> Triggers:
    return Triggers(
        commands=trigger_list(when, "commands"),
        paths=glob_list(when, "paths"),
        words=trigger_list(when, "words"),
        always=flag(when, "always"),
    )
