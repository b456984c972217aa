"""Two machines that restore each other's backups agree, whatever happened before."""

import os
import random

import pytest

from tests.share.backup.machines import exchange

RULES = (
    "Use pnpm, not npm.",
    "Use npm, not pnpm.",
    "Keep files under 400 lines.",
    "Write commit subjects in the imperative.",
    "Always write commit subjects in the imperative.",
    "Never edit the generated folder.",
)
ON_A_CARD = ("edit", "reject", "approve", "guard", "unguard", "pin", "forget")
STEPS = (*ON_A_CARD, *["remember", "backup", "restore"] * 3, "ignore")


def act(chance, machine, backups, forgotten):
    step = chance.choice(STEPS)
    cards = machine.cards()
    if step == "remember":
        hold = chance.choice(["", "", "it skips a check"])
        machine.remember(chance.choice(RULES), chance.choice([machine.shop, machine.blog]), hold)
    elif step == "backup":
        backups.append(machine.backup())
    elif step == "restore" and backups:
        machine.restore(chance.choice(backups))
    elif step == "ignore":
        machine.ignore(machine.blog)
    elif step in ON_A_CARD and cards:
        card = cards[chance.choice(list(cards))]
        if step == "edit":
            machine.edit(card.id, chance.choice(RULES))
        elif step == "pin":
            machine.change(card.id, pinned=not card.pinned)
        else:
            getattr(machine, step)(card.id)
        if step == "forget":
            forgotten.update(item.at for item in card.evidence)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CULI_TEST_SEEDS", 10))))
def test_two_machines_agree(desk, laptop, seed):
    chance = random.Random(seed)
    backups = []
    forgotten = set()
    for _ in range(40):
        act(chance, chance.choice([desk, laptop]), backups, forgotten)
    is_ignored = desk.ignores(desk.blog) or laptop.ignores(laptop.blog)

    if seed % 2:
        exchange(desk, laptop)
    else:
        desk.restore(laptop.backup())
        laptop.restore(desk.backup())
    agreed = desk.cards()
    assert laptop.cards() == agreed
    assert desk.ignores(desk.blog) == laptop.ignores(laptop.blog) == is_ignored
    assert forgotten.isdisjoint(item.at for card in agreed.values() for item in card.evidence)

    again = desk.restore(laptop.backup())
    assert (again.added, again.changed, again.erased) == ([], [], [])
    for backup in backups:
        desk.restore(backup)
        once = desk.cards()
        desk.restore(backup)
        assert desk.cards() == once
