"""A project with more cards than a start can take, and the agent's calls in it."""

from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.home import Home


def crowd(world, number=120):
    """Each waits for a word that no test says."""
    texts = (f"Filler {n} about the quarterly heron census of the marsh." for n in range(number))
    world.add(*texts, triggers=Triggers(words=("heron",)), placed_by=PlacedBy.MODEL, said_at=1)


def crowd_the_start(world):
    """So many cards that only those for every moment come at the start."""
    texts = [f"Keep widget {number} apart from gadget {number}." for number in range(300)]
    world.add(*texts, triggers=Triggers(always=True), placed_by=PlacedBy.MODEL)


def placed(world, text, *, always=False, by=PlacedBy.MODEL, fields=None, **lists):
    triggers = Triggers(always=always, **{kind: tuple(given) for kind, given in lists.items()})
    return world.add(text, triggers=triggers, placed_by=by, **fields or {})


def checked(world, text, strength=Strength.BLOCK, fields=None, **check):
    card = placed(world, text, words=["unsaid"], fields=fields)
    with open_database(Home(world.home)) as db:
        db.checks.set(card, Check(**check), strength)
    return card


def run(world, command, **options):
    return world.tell("PreToolUse", tool_name="Bash", tool_input={"command": command}, **options)


def read(world, path, **options):
    given = {"file_path": str(world.project / path)}
    return world.tell("PreToolUse", tool_name="Read", tool_input=given, **options)


def edit(world, path, new="x", old="", **options):
    given = {"file_path": str(world.project / path), "old_string": old, "new_string": new}
    return world.tell("PreToolUse", tool_name="Edit", tool_input=given, **options)
