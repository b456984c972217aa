import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from culi_learn.documents import marked_block
from culi_learn.documents.marked_block import FileChange, inert, plain, read, updated
from culi_learn.hosts import registry
from culi_learn.system.errors import CuliError, UsageError

BEGIN, END = "<!-- culi:begin a -->", "<!-- culi:end a -->"


@pytest.fixture
def file(world):
    return world.repo() / "CLAUDE.md"


@pytest.mark.parametrize("own", ["", "\ufeff", "# Ours", "\ufeff# Ours\r\n\r\nText\r\n", "a\n\n"])
def test_text_outside_the_blocks_stays_byte_for_byte(file, own):
    file.write_bytes(own.encode())
    updated(file, "a", "one").with_block("b", "two\nlines").write()
    file.write_bytes(file.read_bytes() + b"After")
    before = file.read_bytes()
    updated(file, "a", "three").write()
    assert before.startswith(own.encode())
    assert file.read_bytes() == before.replace(b"one", b"three")
    assert [read(file, name) for name in "abc"] == ["three", "two\nlines", None]
    assert before.count(b"\r\n") == (before.count(b"\n") if "\r" in own else 0)
    assert not updated(file, "a", "three").changed


def test_a_change_writes_nothing_until_asked_and_never_over_a_newer_file(file):
    change = updated(file, "a", "one")
    assert "+one" in change.diff().splitlines()
    assert not file.exists()
    file.write_text("Typed meanwhile")
    with pytest.raises(CuliError, match="changed meanwhile"):
        change.write()
    assert file.read_text() == "Typed meanwhile"


PIECES = [END, BEGIN, "<!", "--", "@", "\\", "a", ".", " ", "\n", "\r", "\x1b", "\u200b", "`", "*"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(lambda pieces: "x" + "".join(pieces) + "x"))
def test_a_body_stays_text(body):
    change = FileChange(Path("AGENTS.md"), None, None).with_block("a", body)
    assert change.block("a").replace("&#64;", r"\@") == inert(body) == inert(inert(body))
    assert change.with_block("a", change.block("a")) == change
    assert change.text.count("<!--") == 2
    assert not re.search(r"(?<![ax\\])@|\\\\@", change.text)


def test_an_address_is_no_import():
    assert inert("Mail sam@example.com, or @sam.") == r"Mail sam@example.com, or \@sam."


@pytest.mark.parametrize("name", [".env", "web/.env", "../a", "~/_a", "keys/main", "keys/main`."])
def test_the_sign_before_a_file_becomes_an_entity(file, name):
    (file.parent / "keys").mkdir()
    (file.parent / "keys" / "main").touch()
    body = updated(file, "cards", f"See @{name}").block("cards")
    assert body == f"See &#64;{name}"
    assert plain(body) == f"See @{name}"


@pytest.mark.parametrize("name", ["types/node", "/lib/db", "x" * 300, "a\\b:c|"])
def test_a_package_or_an_alias_keeps_its_sign(file, name):
    assert updated(file, "cards", f"Use `@{name}`").block("cards") == rf"Use `\@{name}`"


@pytest.mark.parametrize("lines", [[BEGIN], [END], [END, BEGIN], [BEGIN, END] * 2])
def test_broken_markers_are_refused(file, lines):
    file.write_text("\n".join(lines))
    with pytest.raises(UsageError, match=r"line \d: .* Repair the markers"):
        updated(file, "b", "one")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_refused(file, encoding):
    file.write_text("café", encoding=encoding)
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        updated(file, "a", "one")


def test_a_link_and_its_mode_are_kept(file):
    real = file.with_name("AGENTS.md")
    real.touch()
    real.chmod(0o664)
    file.symlink_to(real.name)
    updated(file, "a", "one").write()
    assert file.is_symlink()
    assert read(real, "a") == "one"
    assert real.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("target", ["../user", ".git"])
def test_a_link_out_of_the_repository_is_refused(file, target):
    (file.parent / ".claude").symlink_to(target)
    with pytest.raises(UsageError, match="Replace the link"):
        marked_block.whole_file(file.parent / ".claude" / "config", "text")


def test_each_host_gets_the_file_that_it_loads_and_agents_md_stays_loaded(file):
    root = file.parent
    claude = registry.get("claude").files
    codex = registry.get("codex").files
    (root / "AGENTS.md").write_text("x" * 32_760)
    assert claude.context_change(root, {"a": "one"}).text.startswith("@AGENTS.md\n")
    with pytest.raises(UsageError, match="Codex reads only"):
        codex.context_change(root, {"a": "one"})
    (root / "AGENTS.override.md").write_text("Mine")
    assert codex.context_change(root, {"a": "one"}).path.name == "AGENTS.override.md"
