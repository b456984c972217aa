"""An edit of a team's card that comes from a backup is held to what a file may say."""

from typing import Any

import msgspec

from culi_learn.cards.dictation import card_text
from culi_learn.share import card_file, when_field
from culi_learn.share.team import reading
from culi_learn.share.team.content import Content
from culi_learn.store.triggers import PlacedBy


def checked(name: str, value: Any) -> Any:
    """The value for a field of `Content`. Raises ValueError or UsageError."""
    try:
        content = msgspec.convert({"text": "", name: value}, Content)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    if name not in vars(content):
        raise ValueError("it changes a field that no card has")
    if name == "text":
        return card_text(content.text)
    if name == "guard":
        return reading.guard_in({"guard": content.guard})
    if name == "scope":
        card_file.parse_scope(content.scope)
    if name == "when" and content.when:
        placed_by = PlacedBy(content.when.get("placed_by", ""))
        fields = {"when": content.when.get("triggers"), "placed_by": PlacedBy.MODEL.value}
        triggers, _ = when_field.read(fields)
        if not triggers:
            raise ValueError("its `when` has no triggers")
        return {"triggers": triggers.as_json(), "placed_by": placed_by.value}
    return value
