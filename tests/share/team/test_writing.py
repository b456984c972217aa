"""A change to a file that someone wrote by hand."""

from dataclasses import replace

import pytest

from culi_learn.share.team import reading, writing
from culi_learn.system.place import locate

BY_HAND = """---
# Agreed in review.
scope: repo:shop
when:
  paths: **/*.ts
guard:
  pattern: [npm]  # not yarn

# Ask the platform team.
owner: platform
---
Use pnpm,
not npm.
"""
GUARD = {"pattern": ["yarn"], "strength": "once"}


def changed(world, text, /, **values):
    path = world.project / "card.md"
    path.write_text(text, newline="")
    place = locate(str(world.project))
    before = reading.parse(path, path.name, text, place).content
    after = replace(before, **values)
    written = writing.changed_file(path, before, after).text
    assert reading.parse(path, path.name, written, place).content == after
    return written


@pytest.mark.parametrize(
    ("values", "old", "new"),
    [
        ({"text": "Use bun."}, "Use pnpm,\nnot npm.", "Use bun."),
        ({"pinned": True}, "platform\n---", "platform\npinned: true\n---"),
        ({"guard": {}}, "guard:\n  pattern: [npm]  # not yarn\n", ""),
        ({"guard": GUARD}, " [npm]  # not yarn", "\n  - yarn\n  strength: once"),
    ],
)
def test_only_the_lines_of_the_change_differ(world, values, old, new):
    assert changed(world, BY_HAND, **values) == BY_HAND.replace(old, new)


@pytest.mark.parametrize("guard", [GUARD, {}])
@pytest.mark.parametrize(
    "front", ["guard: {\npattern: [npm]\n}", "  Guard: {pattern: npm}", '"guard": {pattern: npm}']
)
def test_any_layout_reads_back_with_the_change(world, front, guard):
    assert "npm" not in changed(world, f"---\n{front}\n---\n\nUse bun.\n", guard=guard)
