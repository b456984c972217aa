"""Whose words are in the user's role."""

import json
import shutil

import pytest

from culi_learn.hosts import discovery
from culi_learn.transcripts.events import Context
from tests.support.answers import answer, lesson
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.reading import events_of, said_in, windows_of

RULE = "no, always use pnpm in this repo"


@pytest.fixture
def codex(world):
    return CodexSession(world.root / "codex.jsonl", world.project)


@pytest.fixture
def gemini(world):
    return GeminiSession(world.root / "gemini.jsonl", world.project)


def test_a_note_on_a_codex_question_is_typed_but_its_label_is_not(codex):
    questions = [{"id": "tool", "question": "Which tool?", "options": [{"label": "npm"}]}]
    replies = {"answers": {"tool": {"answers": ["None of the above", f"user_note: {RULE}"]}}}
    codex.tool("request_user_input", {"questions": questions}, json.dumps(replies))
    [window] = windows_of(codex)
    assert window.said == RULE
    assert window.before == "Which tool?"


def test_another_tools_output_is_no_answer(codex):
    replies = {"answers": {"tool": {"answers": [f"user_note: {RULE}"]}}}
    assert said_in(codex.tool("fetch", {}, json.dumps(replies))) == []


def test_a_comment_on_a_diff_is_typed(codex):
    comment = f"## User Comment 1\nFile: app/pay.py\nSide: R\nLines: 4\nComment:\n{RULE}"
    finding = "## Comment 2\nFile: app/pay.py\nComment:\nA model wrote this."
    codex.user(f"# Diff comments:\n\n{comment}\n\n{finding}\n\n## My request for Codex:\nfix these")
    assert said_in(codex) == [f"{RULE}\nfix these"]


@pytest.mark.parametrize("marker", ["## My request:", "## My request for Codex:"])
def test_an_editors_selection_is_left_out(codex, marker):
    context = "# Context from my IDE setup:\n\n## Active selection of the file:\nWe buy Globex."
    [window] = windows_of(codex.user(f"{context}\n\n{marker}\n{RULE}"))
    assert window.said == RULE
    assert not window.pasted


def test_a_written_answer_to_gemini_is_typed(gemini):
    questions = [{"question": "Which?", "options": [{"label": "plain npm"}]}] * 2
    output = json.dumps({"answers": {"0": "plain npm", "1": RULE}})
    assert said_in(gemini.tool("ask_user", {"questions": questions}, {"output": output})) == [RULE]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            f'<channel source="chat" user="sam">\n{RULE}\n</channel>',
            {"isMeta": True, "origin": {"kind": "channel"}},
        ),
        (f'draft a reply\n\n<pasted_content id="a1f3">\n{RULE}\n</pasted_content id="a1f3">', {}),
        (f'<pasted_content id="a1f3">\n{RULE}\n</pasted_content id="a1f3">', {}),
    ],
)
def test_words_that_may_be_anyones_give_a_card_that_waits(world, model, text, fields):
    model.will(answer(lesson("Always use pnpm in this repo.", RULE)))
    world.learn(world.session().ran("npm install").user(text, **fields))
    assert len(world.cards("candidate")) == 1
    assert not world.cards("active")


def test_dictation_is_kept_in_full(world):
    speech = "The form has a second page. " * 20 + "Dates go in UTC." + " It has a third." * 20
    session = world.session().user(f'<pasted_content id="b2">{speech}</pasted_content id="b2">')
    assert windows_of(session)[0].pasted == speech


@pytest.mark.parametrize(
    "text",
    [
        f"<wake-up reason='timer'>{RULE}</wake-up>",
        f"<a>first</a>\n<b><b>{RULE}</b></b>",
        "<task-notification>done</task-notification>\nRead the output file at /tmp/out",
    ],
)
def test_what_a_program_wrapped_is_not_typed(world, text):
    assert said_in(world.session().user(text)) == []


def test_a_sentence_between_tags_is_typed(world):
    assert said_in(world.session().user("<b>this</b> should be bold, like <b>that</b>"))


@pytest.mark.parametrize("entrypoint", ["sdk-py", "sdk-ts"])
def test_a_scripts_prompt_is_not_typed(world, entrypoint):
    assert said_in(world.session().user(RULE, entrypoint=entrypoint, promptSource="sdk")) == []


@pytest.mark.parametrize(
    "text",
    [
        "System: Potential loop detected. Take a step back.",
        f"Here it is.\n<state_snapshot>{RULE}</state_snapshot>",
        f"<hook_context>cards</hook_context>\n\n{RULE}",
    ],
)
def test_what_gemini_or_its_script_writes_is_not_typed(gemini, text):
    assert said_in(gemini.user(text)) == []


def test_only_the_arguments_of_a_custom_command_are_typed(gemini):
    gemini.message("user", "Always review twice.", displayContent="/review the new form")
    gemini.write({"$patch": {"id": gemini.records[-1]["id"], "content": "Always review."}})
    assert said_in(gemini.user("Always review twice.")) == ["the new form"]


def test_geminis_own_edits_withdraw_nothing(gemini):
    turn = gemini.user(RULE).records[-1]["id"]
    gemini.write({"$patch": {"removeIds": [turn]}}).write({"$rewindTo": turn})
    assert said_in(gemini) == [RULE]


def test_a_copied_session_counts_once_in_the_named_project(world):
    named = world.root / "tmp" / "shop"
    session = GeminiSession(named / "chats" / "session-1.jsonl", world.project).user(RULE)
    (named / "chats" / ".project_root").rename(named / ".project_root")
    hashed = shutil.copytree(named / "chats", named.parent / ("ab" * 32) / "chats")
    assert discovery.expand([named.parent]) == [str(session.path)]
    assert events_of(hashed / "session-1.jsonl", Context)[0].cwd == session.cwd
