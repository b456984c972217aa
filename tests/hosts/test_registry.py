import pytest

from culi_learn.hosts import registry, targets
from culi_learn.hosts.moment import HookLine, Kind, Payload
from culi_learn.system.errors import UsageError
from tests.hosts.agents import Quill, run_line
from tests.support.answers import PNPM


def test_an_unknown_name_is_an_error():
    with pytest.raises(UsageError, match="The hosts are claude, codex, gemini"):
        registry.get("clod")


@pytest.mark.parametrize("arguments", [["--host", "clod"], ["--host=nested_hook"], ["--host"]])
def test_a_hook_for_an_unknown_host_acts_as_no_other(world, arguments):
    world.add(PNPM)
    done = world.hook(world.session().payload("SessionStart"), *arguments)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "There is no host" in world.log()
    assert not world.jobs("seen")


@pytest.mark.parametrize(
    ("event", "host"),
    [
        ("SessionStart", "claude"),
        ("PostToolUse", "codex"),
        ("BeforeTool", "gemini"),
        ("Notification", "claude"),
    ],
)
def test_a_line_that_names_no_host_is_known_by_its_event(event, host):
    assert registry.hook_for(Payload({"hook_event_name": event}, HookLine([]))).host == host


def test_a_host_that_runs_anothers_line_is_known_by_its_payload_and_served_once(world, quill):
    world.add(PNPM)
    world.culi("install", "--host", "claude", "--yes", "--backend", "offline")
    claudes_line = registry.get("claude").installation().commands["SessionStart"]
    agent = Quill(quill, world.project)
    payload = agent.payload(Kind.START, hook_event_name="open")
    assert PNPM in agent.context(run_line(claudes_line, payload))
    world.culi("install", "--host", "quill", "--yes")
    assert run_line(claudes_line, payload) == {}
    assert PNPM in agent.context(agent.fire(Kind.START))


def test_a_new_host_is_in_the_help(world, quill):
    assert "quill" in world.culi("install", "--help").stdout
    assert "QUILL.md" in world.culi("export", "--help").stdout


def test_hosts_may_be_repeated_and_joined_by_commas():
    hosts = targets.parse_hosts(["Gemini, claude", "gemini"], "--host")
    assert [host.name for host in hosts] == ["gemini", "claude"]


@pytest.mark.parametrize(
    ("given", "host", "file"),
    [
        ("", "claude", "rules"),
        ("Rules", "claude", "rules"),
        ("MEMORY.md", "claude", "memory"),
        ("CLAUDE.md", "claude", "context"),
        ("agents", "codex", "context"),
        ("gemini", "gemini", "context"),
    ],
)
def test_the_spellings_of_a_target(given, host, file):
    target = targets.parse_target(given, "--target")
    assert target.host.name == host
    assert target.file == file


@pytest.mark.parametrize("given", ["", "rules", "clod"])
def test_a_wrong_host_is_told_the_right_ones(given):
    with pytest.raises(UsageError, match=r"--host is .* claude, codex, gemini.* or \w+\."):
        targets.parse_host(given, "--host")
