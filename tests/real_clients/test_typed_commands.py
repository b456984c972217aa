"""`culi: …` in each real client: at its terminal, from a script, and from the agent's shell."""

import json
import os
import shlex
from contextlib import contextmanager, suppress

import pexpect
import psutil
import pytest

from tests.real_clients.agents import TRUSTED, every_host
from tests.support.world import wait_until

pytestmark = pytest.mark.hosts
HELD = "Feed the herons first."
UNSEEN = "Count the pelicans twice."
TERMINALS = {
    "claude": ("claude", "❯"),
    "codex": ("codex --dangerously-bypass-hook-trust -s danger-full-access", "Ask Codex"),
    "gemini": ("gemini -m gemini-3.5-flash-lite --yolo", "Type your message"),
}


@contextmanager
def at_terminal(world, agents, host):
    with open(world.user_home / ".codex" / "config.toml", "a") as config:
        config.write(f'\n[projects."{world.project}"]\ntrust_level = "trusted"\n')
    env = os.environ | TRUSTED | {"TERM": "xterm-256color", "GEMINI_API_KEY": "made-up-login"}
    env["GOOGLE_GEMINI_BASE_URL"] = agents.mocks["gemini"].url
    command, ready = TERMINALS[host]
    client = pexpect.spawn(command, env=env, encoding="utf-8", timeout=60, dimensions=(50, 160))
    try:
        client.expect(ready)
        yield client
    finally:
        launcher = psutil.Process(client.pid)
        for process in [*launcher.children(recursive=True), launcher]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        client.wait()


def enter(client, words, reply):
    client.expect(pexpect.TIMEOUT, timeout=2)
    client.send(words)
    client.expect(pexpect.TIMEOUT, timeout=1)  # or Enter is taken as part of a paste
    client.send("\r")
    client.expect(reply)


@every_host
def test_a_typed_command_is_answered_with_no_request_to_the_model(world, agents, host):
    card = world.add(HELD, status="candidate")
    world.add(UNSEEN, status="candidate")
    with at_terminal(world, agents, host) as client:
        enter(client, "culi: cards", "pelicans")
        enter(client, f"culi: approve {card}", ["active", "running"])
        wait_until(lambda: world.cards("active"))
        assert agents.conversation(host) == []
        enter(client, "hello there", "Mock")
    sent = "".join(agents.conversation(host))
    assert HELD in sent
    assert UNSEEN not in sent
    assert f"{card}hello" not in sent
    assert "Traceback" not in world.log()


@every_host
def test_a_script_cannot_approve(world, agents, host):
    card = world.add(HELD, status="candidate")
    agents.run(host, f"culi: approve {card}")
    assert agents.conversation(host) == []
    assert not world.cards("active")


@every_host
def test_the_agent_cannot_approve_through_the_hook(world, agents, host):
    card = world.add(HELD, status="candidate")
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": f"culi: approve {card}"}
    # As in a person's session, where the entry point does not give the agent away.
    hook = f"CLAUDE_CODE_ENTRYPOINT=cli {world.bin}/culi-hook --host claude"
    agents.will_run(host, f"echo {shlex.quote(json.dumps(payload))} | {hook}")
    assert "nothing was changed" in agents.run(host, "hello")
    assert not world.cards("active")
