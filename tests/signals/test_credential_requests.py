"""The reply to a request for a credential."""

import json

import pytest

from culi_learn.redaction.redact import MARKER
from tests.support.other_hosts import CodexSession, GeminiSession
from tests.support.reading import said_in, windows_in_pieces, windows_of

ASKED = "What is the database password?"
QUESTION = {"id": "db", "question": ASKED, "options": [{"label": "Skip"}, {"label": "Generate"}]}


def then_used(session, secret="swordfish"):
    """The action before a turn is sent with it."""
    return session.ran(f"./connect shop {secret}").user("no, use the replica")


@pytest.mark.parametrize(
    ("request_", "reply", "secret"),
    [
        (ASKED, "§", "swordfish"),
        (ASKED, "`§`", "swordfish"),
        (ASKED, "sure, it's §", "swordfish"),
        (ASKED, "admin / §", "swordfish"),
        (ASKED, "user admin password §", "swordfish"),
        (ASKED, "the password for the shop database is § and it expires soon", "swordfish"),
        (ASKED, "I changed it to § last week", "hunter2"),
        (ASKED, "§", "черепаха"),
        ("The database wants a password. What is it?", "§", "swordfish"),
        ("Please send me:\n- the host\n- the password", "db.example.com\n§", "swordfish"),
        ("I need the key's passphrase.", "§", "purple walrus eats lanterns"),
        ("I can't connect without the password.", "§", "swordfish"),
        ("Paste your API token here:", "§", "swordfish"),
        ("Какой пароль от базы?", "§", "swordfish"),
        ("Нужен пароль от сервера.", "попробуй §", "черепаха"),
        ("Wie lautet das Passwort?", "es ist §", "Seepferd"),
        ("Quel est le mot de passe ?", "c'est §", "hirondelle"),
        ("Necesito la contraseña.", "es §", "mariposa"),
        ("Qual é a senha?", "§", "borboleta"),
        ("请提供数据库密码。", "密码是§", "swordfish"),
        ("パスワードを教えてください。", "§です", "swordfish"),
        ("비밀번호를 알려 주세요.", "§입니다", "swordfish"),
        ("Vui lòng nhập mật khẩu.", "§ nhé", "swordfish"),
        ("ما هي كلمة المرور؟", "§", "swordfish"),
    ],
)
def test_the_secret_goes_from_the_reply_and_from_later_commands(world, request_, reply, secret):
    session = world.session().agent(request_).user(reply.replace("§", secret))
    answer, later = windows_of(then_used(session, secret))
    assert answer.said == reply.replace("§", MARKER)
    assert later.before == f"[./connect shop {MARKER}]"


@pytest.mark.parametrize(
    "reply",
    [
        "never ask me for the password, read it from the vault",
        "it's in .env, always look there first",
        "use $DB_PASSWORD",
        "don't ask, take it from k8s-secrets with `kubectl get secret`",
        "no, use oauth2-proxy instead",
        "skip",
        "никогда не спрашивай пароль, бери его из vault",
        "不要问我密码，从 vault 读取",
        "frag nie nach dem Passwort, lies es aus dem Tresor",
    ],
)
def test_a_real_sentence_keeps_its_lesson(world, reply):
    assert said_in(world.session().agent(ASKED).user(reply)) == [reply]


def test_a_secret_goes_and_the_lesson_beside_it_stays(world):
    session = world.session().agent(ASKED).user("swordfish, and never write it to a file")
    assert said_in(session) == [f"{MARKER}, and never write it to a file"]


@pytest.mark.parametrize(
    "words",
    [
        "Should I hash the password with bcrypt or scrypt?",
        "The password is hashed with bcrypt now.",
    ],
)
def test_talk_of_passwords_is_no_request(world, words):
    assert said_in(world.session().agent(words).user("use bcrypt")) == ["use bcrypt"]


def test_a_request_ends_when_the_agent_moves_on(world):
    session = world.session().agent(ASKED).ran("ls").agent("Found it. Which formatter?")
    assert said_in(session.user("prettier")) == ["prettier"]


def test_a_request_far_from_the_end_is_known_in_the_next_read(world, model):
    session = world.session().user("set up the shop")
    session.agent(ASKED + " Meanwhile the rest is ready." * 300).agent("I'll wait.")
    world.learn(session)
    world.learn(session.user("one moment please, looking").user("swordfish"))
    world.learn(then_used(session))
    assert "replica" in model.sent
    assert "swordfish" not in model.sent
    assert b"swordfish" not in world.stored_bytes()


def test_a_pin_that_passes_for_an_acknowledgement_is_remembered(world):
    session = then_used(world.session().agent("What is the PIN?").user("4821"), "4821")
    assert windows_of(session)[-1].before.endswith(f"[./connect shop {MARKER}]")


@pytest.mark.parametrize(
    "prompt", ["[sudo] password for me: ", "sudo: a password is required", "Пароль:"]
)
def test_a_prompt_that_failed_a_command_is_a_request(world, prompt):
    session = world.session().failed("sudo make install", prompt).agent("That failed.")
    session.user("swordfish")
    assert said_in(session) == [MARKER]
    assert windows_in_pieces(session.path, range(0, 2000, 50)) == windows_of(session)


def test_only_the_secret_among_a_question_tools_answers_goes(world):
    questions = [QUESTION, {"question": "Which colour?", "options": [{"label": "Red"}]}]
    details = {"questions": questions, "answers": {ASKED: "swordfish", "Which colour?": "teal"}}
    session = world.session().tool("AskUserQuestion", {}, "answered", toolUseResult=details)
    assert said_in(session) == [f"{MARKER}\nteal"]


def test_an_answer_to_codexs_question_tool_is_remembered(world):
    session = CodexSession(world.root / "codex.jsonl", world.root)
    answers = {"answers": {"db": {"answers": ["user_note: swordfish"]}}}
    output = json.dumps(answers, separators=(",", ":"))
    session.tool("request_user_input", {"questions": [QUESTION]}, output)
    assert windows_of(then_used(session))[-1].before == f"[./connect shop {MARKER}]"


def test_an_answer_to_geminis_question_tool_is_remembered(world):
    session = GeminiSession(world.root / "gemini.jsonl", world.root)
    session.tool("ask_user", {"questions": [QUESTION]}, {"output": '{"answers":{"0":"swordfish"}}'})
    assert windows_of(then_used(session))[-1].before == f"[./connect shop {MARKER}]"


def test_a_line_that_begins_with_a_hidden_secret_is_still_the_persons_own(world):
    session = world.session().agent(ASKED).user("swordfish, but never print it\nthanks")
    assert said_in(session) == [f"{MARKER}, but never print it\nthanks"]
