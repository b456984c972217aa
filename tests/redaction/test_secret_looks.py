"""Secrets that have no known format, and the names that only resemble them."""

import base64
import random
import string
import uuid

import pytest

from culi_learn.redaction.redact import MARKER, Redactor, redact
from tests.redaction.typed_secrets import ANYWHERE, NEARBY, PLACES, PLAIN, WORDY

chance = random.Random(5)
HEX_KEY = chance.randbytes(16).hex()
COMMIT = chance.randbytes(20).hex()
UUID = str(uuid.UUID(bytes=chance.randbytes(16)))
RANDOM_LOOKING = [
    "Tr0ub4dor&3x",
    "hunter2Xk9q",
    "Summer2024!",
    "P@ssw0rd",
    HEX_KEY,
    base64.b64encode(chance.randbytes(32)).decode(),
    base64.urlsafe_b64encode(chance.randbytes(30)).decode(),
]
NAMES = [
    f"git cherry-pick {COMMIT} {COMMIT[:7]}^ {COMMIT[:12]}~2",
    f"session {UUID} failed in /tmp/pytest-of-me/pytest-12/test_a_job0/k3j9x2ab/learn.db",
    f"card c1a2b3c, request req_011Bq7XkP2mZr9TnV4wYc8Ld, session_id={HEX_KEY}",
    f"image@sha256:{HEX_KEY}{HEX_KEY}",
    f"https://git.example/shop/web/commit/{COMMIT}?diff=split&w=1#L10-L20",
    "/var/folders/zz/x7k2m9q4p1n8b5v3c6z0000gn/T/Report2024Q3.xlsx",
    r"C:\Users\me\AppData\Local\Temp\tmpA1B2.tmp",
    "claude-sonnet-4-5-20250929, gpt-4o-mini, Qwen2.5-Coder-32B-Instruct, Llama-3.1-8B-Q4_K_M",
    "the API key for claude-haiku-4-5 or mistral-large-2411",
    "pin react@18.2.0, @types/node@20, psycopg2-binary==2.9.9 and v1.2.3-rc.1+build5",
    "utf8ToBase64 i18nKeyV2 XMLHttpRequest2 OAuth2ClientV3 S3BucketV2 Float32Array getX509Cert",
    "x86_64-unknown-linux-gnu win32ApiV2 TestHTTP2ServerTLS13 kubectl logs api-7d9f8b6c5d-x2k9p",
    "hash passwords with argon2id or pbkdf2-sha256, never sha512 or blake2b512",
    "date +%Y-%m-%dT%H:%M:%SZ at 2026-01-02T03:04:05Z, grep -E '^[A-Za-z0-9_]{3,16}$'",
    "ssh deploy2@build01.example, see shop#1234, color #1A2b3C, and use Python3!",
    "sleep(base * 2**attempt + 0.25*jitter), index%1024, flags&255",
    "echo $TOKEN | docker login --password-stdin",
    "- name: DB_PASSWORD\n  valueFrom: {secretKeyRef: db}",
    "never pass the --password flag",
    'required = ["DB_PASSWORD", "DB_HOST"]',
    "不要把密码写进代码，用 vault",
]


@pytest.mark.parametrize("secret", [PLAIN, WORDY])
@pytest.mark.parametrize("place", PLACES)
def test_any_word_goes_where_a_secret_stands(place, secret):
    assert secret not in redact(place.replace("§", secret))


@pytest.mark.parametrize("place", NEARBY)
def test_a_wordy_password_goes_near_a_word_for_a_credential(place):
    assert redact(place.replace("§", WORDY)) == place.replace("§", MARKER)


@pytest.mark.parametrize("secret", RANDOM_LOOKING)
def test_a_random_looking_word_goes_wherever_it_stands(secret):
    for place in ANYWHERE:
        redacted = redact(place.replace("§", secret))
        assert secret[:6] not in redacted
        assert secret[-6:] not in redacted


@pytest.mark.parametrize("key", [COMMIT, UUID, HEX_KEY[:20]])
def test_an_id_goes_only_when_it_is_called_a_key(key):
    assert redact(f"try {key}") == f"try {key}"
    assert redact(f"try {key} as the API key") == f"try {MARKER} as the API key"


@pytest.mark.parametrize("signs", ["", "+/", "-_", "!@#$%^&*"])
def test_nearly_all_generated_keys_go(signs):
    chance = random.Random(3)
    alphabet = string.ascii_letters + string.digits + signs
    keys = ["".join(chance.choices(alphabet, k=24)) for _ in range(300)]
    assert sum(redact(key) == MARKER for key in keys) >= 290


@pytest.mark.parametrize("text", NAMES)
def test_names_stay(text):
    assert redact(text) == text


def test_a_very_long_word_near_a_credential_is_passed_over():
    text = "password " + "a" * 200_000
    assert redact(text) == text


def test_redacting_again_changes_nothing():
    chance = random.Random(9)
    values = [PLAIN, WORDY, MARKER, *RANDOM_LOOKING]
    for _ in range(500):
        parts = chance.sample([*PLACES, *NEARBY, *ANYWHERE, *NAMES], 3)
        text = chance.choice(["", " ", "\n"]).join(parts).replace("§", chance.choice(values))
        once = redact(text)
        assert redact(once) == once


def test_a_short_known_secret_leaves_longer_words_alone():
    redactor = Redactor()
    redactor.remember("admin")
    assert redactor("tool -padmin administrator") == f"tool -p{MARKER} administrator"


def test_a_known_secret_that_is_a_word_for_one_does_not_blind_the_rules():
    redactor = Redactor()
    redactor.remember("password")
    assert PLAIN not in redactor(f"password: {PLAIN}")
