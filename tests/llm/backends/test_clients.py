"""What is particular to the clients."""

import json
import time

import pytest

from tests.llm.backends.conftest import CLIENTS, attempts, receipts, states
from tests.support.answers import answer, lesson
from tests.support.world import BIN

FIRES_HOOKS = """
transcript = Path({folder!r}, "nested.jsonl")
transcript.parent.mkdir(parents=True)
message = {{"role": "user", "content": request["stdin"]}}
record = {{"type": "user", "uuid": "u1", "sessionId": "nested", "cwd": {cwd}, "message": message}}
transcript.write_text(json.dumps(record) + "\\n")
for event in ("SessionStart", "Stop", "SessionEnd"):
    payload = {{"hook_event_name": event, "session_id": "nested", "cwd": os.getcwd()}}
    payload["transcript_path"] = str(transcript)
    done = subprocess.run([{hook!r}], input=json.dumps(payload).encode(), capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
"""


def claude_result(**fields):
    return json.dumps({"type": "result", "subtype": "success", "is_error": True, **fields}) + "\n"


@pytest.mark.parametrize("cwd", ["os.getcwd()", "'/somewhere/else'"])
def test_the_learner_never_learns_from_itself(world, claude, cwd):
    folder = str(world.user_home / ".claude" / "projects" / "nested")
    hooks = FIRES_HOOKS.format(folder=folder, cwd=cwd, hook=str(BIN / "culi-hook"))
    claude.will(answer(lesson(), before=hooks))
    assert world.learn(world.session().corrected()).jobs == 1
    assert not world.jobs()
    assert not world.jobs("spool")
    world.learn(from_start=True)
    (card,) = world.cards()
    assert len(claude.requests) == 1
    assert len(card["evidence"]) == 1


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("claude", {"stdout": "Not logged in · Please run /login\n"}),
        ("claude", {"stdout": claude_result(result="Login expired"), "exit": 1}),
        ("claude", {"stdout": claude_result(result="Please run /login", is_error=False)}),
        ("codex", {"stderr": "Not logged in\n", "exit": 1}),
        ("gemini", {"stderr": "Manual authorization is required.\n", "exit": 41}),
    ],
)
def test_an_expired_login_loses_no_job(world, use, travel, name, notice):
    client = use(name)
    client.will(notice | {"repeat": -1})
    for day in range(1, 5):
        summary = world.learn(world.session(cwd=f"/repo{day}").corrected(), automatic=True)
        assert summary.backend_down
        assert "sign in" in summary.problem.lower()
        assert len(client.requests) == day
        travel(days=1)
    assert attempts(world) == [0] * 4
    assert set(states(world)) == {"auth_or_input_blocked"}
    client.forget()
    assert world.learn(automatic=True).mined == 4
    assert world.json("status")["outage"] is None


def test_prose_about_logins_is_not_a_sign_out(world, claude):
    claude.will({"text": "The user is not logged in.", "repeat": 2})
    assert not world.learn(world.session().corrected()).backend_down
    assert states(world) == ["invalid_verdict"] * 2


def test_a_subscription_limit_is_waited_out(world, claude, travel):
    info = {"status": "rejected", "resetsAt": int(time.time()) + 3 * 3600}
    limit = json.dumps({"type": "rate_limit_event", "rate_limit_info": info})
    result = claude_result(api_error="usage_limit_reached", api_error_status=429)
    claude.will({"stdout": f"{limit}\n{result}", "exit": 1})
    world.learn(world.session().corrected())
    travel(minutes=170)
    assert world.learn(automatic=True).backend_down
    assert len(claude.requests) == 1
    travel(minutes=11)
    assert world.learn(automatic=True).mined == 1


@pytest.mark.parametrize(
    "ending",
    [
        {"api_error": "max_output_tokens"},
        {"stop_reason": "refusal"},
        {"subtype": "error_max_structured_output_retries"},
        {"subtype": "error_max_budget_usd"},
    ],
)
def test_a_bad_answer_is_charged_what_claude_reports(world, claude, ending):
    claude.will({"stdout": claude_result(total_cost_usd=0.02, **ending), "exit": 1})
    world.learn(world.session().corrected())
    assert states(world) == ["invalid_verdict", "clean"]
    assert receipts(world)[0]["cost_usd"] == 0.02


def test_a_failed_call_is_priced_with_its_last_request(world, claude):
    world.configure('prices."claude-haiku-5-5" = {input = 1, output = 5}')
    first, both = {"input_tokens": 1000}, {"claude-haiku-5-5": {"inputTokens": 2000}}
    result = claude_result(subtype="error_max_budget_usd", usage=first, modelUsage=both)
    claude.will({"stdout": result, "exit": 1})
    world.learn(world.session().corrected())
    assert receipts(world)[0]["cost_usd"] == 0.002


def test_a_short_model_name_is_priced_and_is_no_swap(world, claude):
    claude.will(answer(model="claude-haiku-5-5"))
    assert world.learn(world.session().corrected(), model="haiku").mined == 1
    assert not receipts(world)[0]["model_swapped"]


@pytest.mark.parametrize("name", CLIENTS)
def test_a_missing_or_broken_client_gets_its_fix(world, use, name):
    client = use(name)
    client.program.write_text("#!/no/such/interpreter\n")
    assert "reinstall" in world.learn(world.session().corrected()).problem
    client.program.unlink()
    assert "npm install -g" in world.learn().problem
    assert attempts(world) == [0]


def test_codex_runs_without_the_needless_settings_that_it_does_not_know(world, use):
    codex = use("codex")
    codex.will(
        {"stderr": "Error: Unknown feature flag: goals\n", "exit": 1},
        {"stderr": "Error: unknown configuration field `analytics` for -c/--config.\n", "exit": 1},
    )
    world.learn(world.session().corrected())
    last = codex.requests[-1]["argv"]
    assert states(world) == ["clean"]
    assert "hooks" in last
    assert "goals" not in last
    assert "analytics.enabled=false" not in last


def test_codex_is_not_run_without_a_safety_setting(world, use):
    codex = use("codex")
    codex.will({"stderr": "Error: Unknown feature flag: shell_tool\n", "exit": 1})
    assert "rejects `shell_tool`" in world.learn(world.session().corrected()).problem
    assert len(codex.requests) == 1


def test_geminis_transcript_is_deleted_and_the_users_own_are_kept(world, use):
    theirs = world.user_home / ".gemini" / "tmp" / "shop" / "chats" / "session-1-abcd1234.jsonl"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    theirs.parent.with_name(".project_root").write_text(str(world.project))
    writes = (
        "chats = Path.home() / '.gemini/tmp/ours/chats'; chats.mkdir(parents=True)\n"
        "chats.with_name('.project_root').write_text(os.getcwd())\n"
        "(chats / 'session-1-killed.jsonl').touch()"
    )
    use("gemini").will({"before": writes})
    assert world.learn(world.session().corrected()).mined == 1
    assert [*world.user_home.rglob("session-*")] == [theirs]


def test_status_lists_the_calls_with_their_logs_redacted(world, claude):
    assert "No model has been called" in world.culi("status", "--calls").stdout
    token = "ghp_" + "a1B" * 12
    claude.will({"stderr": f"crashed near {token}", "exit": 3}, answer(model="claude-opus-5-6"))
    world.learn(world.session().corrected())
    retry, crash = world.json("status", "--calls")["calls"]
    assert (crash["exit_status"], crash["cost_usd"], retry["attempt"]) == (3, None, 2)
    assert "crashed near" in crash["log"]
    assert token.encode() not in world.stored_bytes()
    assert (retry["executable"], retry["version"]) == (str(claude.program), "2.1.358")
    listing = world.culi("status", "--calls").stdout
    assert "claude-opus-5-6 (swapped)" in listing
    assert "reserved" in listing
