import json

from culi_learn.hosts import registry
from culi_learn.hosts.instructions import hosts_by_line
from tests.hosts.test_contract import install

THEIRS = """{
\t"version": 1,
\t// formats each file
\t"hooks": {"stop": [{"command": "./tell-me.sh"}], "afterFileEdit": [{"command": "./fmt.sh"}]}
}
"""


def test_a_new_file_is_one_that_cursor_accepts(cursor):
    install(cursor.host, guards=True)
    settings = json.loads((cursor.profile / "hooks.json").read_text())
    assert settings["version"] == 1
    for (hook,) in settings["hooks"].values():
        assert hook.keys() <= {"command", "timeout", "matcher"}


def test_the_persons_hooks_are_left_to_the_byte(world, cursor):
    file = cursor.profile / "hooks.json"
    file.write_bytes(THEIRS.encode())
    install(cursor.host, guards=True)
    assert cursor.host.installation().settings["hooks"]["stop"][0] == {"command": "./tell-me.sh"}
    assert world.culi("uninstall").stderr == ""
    assert file.read_bytes() == THEIRS.encode()


def test_uninstalling_it_alone_says_that_other_lines_still_serve_it(world, cursor):
    install(cursor.host)
    world.culi("install", "--host", "claude", "--yes", "--backend", "offline")
    assert "third-party imports" in world.culi("uninstall", "--host", "cursor").stderr
    assert json.loads((cursor.profile / "hooks.json").read_text()) == {"version": 1, "hooks": {}}


def test_only_a_rule_that_always_applies_counts_as_loaded(world):
    rules = world.project / ".cursor" / "rules"
    rules.mkdir(parents=True)
    for name, always in ("on.mdc", "true"), ("off.mdc", "false"), ("plain.md", "true"):
        text = f"\ufeff---\r\nglobs: *.ts\r\nalwaysApply: {always}\r\n---\r\n- Use tabs.\r\n"
        (rules / name).write_bytes(text.encode())
    loaded = registry.get("cursor").files.loaded(str(world.project))
    assert {file.name: text.strip() for file, text in loaded.items()} == {"on.mdc": "- Use tabs."}
    assert hosts_by_line(str(world.project)) == {"Use tabs.": {"cursor"}}
