"""Real formats with made-up values, drawn afresh so that no file here looks like a leak."""

import random
import string

import pytest

from culi_learn.redaction.redact import MARKER, redact

chance = random.Random(11)


def some(length, alphabet=string.ascii_letters + string.digits):
    return "".join(chance.choices(alphabet, k=length - 1)) + "7"


def hexa(length):
    return some(length, "0123456789abcdef")


def caps(length):
    return some(length, string.ascii_uppercase + "234567")


# name -> (the text around it, the secret)
SECRETS = {
    "Anthropic key": ("sk-ant-api03-{}", some(93)),
    "Anthropic OAuth token": ("sk-ant-oat01-{}", some(93)),
    "OpenAI project key": ("sk-proj-{}", some(120)),
    "OpenAI older key": ("sk-{}", some(48)),
    "OpenRouter key": ("sk-or-v1-{}", hexa(64)),
    "Groq key": ("gsk_{}", some(52)),
    "Hugging Face token": ("hf_{}", some(34)),
    "Replicate token": ("r8_{}", some(37)),
    "GitHub token": ("ghp_{}", some(36)),
    "GitHub app token": ("ghs_{}", some(36)),
    "GitHub fine-grained token": ("github_pat_{}", some(22) + "_" + some(59)),
    "GitLab token": ("glpat-{}", some(20)),
    "AWS key id": ("AKIA{}", caps(16)),
    "AWS secret key": ("aws_secret_access_key = {}", some(20) + "/" + some(19)),
    "AWS signed URL": ("https://b.example/k?X-Amz-Signature={}&x=1", hexa(64)),
    "Google API key": ("AIza{}", some(35)),
    "Google OAuth token": ("ya29.{}", some(90)),
    "Google client secret": ("GOCSPX-{}", some(28)),
    "Azure storage key": ("AccountName=shop;AccountKey={}==;Endpoint=x", some(86)),
    "Azure SAS": ("https://a.example/c?sv=1&sig={}%3D", some(43)),
    "Stripe key": ("sk_live_{}", some(24)),
    "Stripe webhook secret": ("whsec_{}", some(32)),
    "Slack token": ("xoxb-1234567890-1234567890-{}", some(24)),
    "Slack webhook": ("https://hooks.slack.com/services/T01/B01/{}", some(24)),
    "Discord webhook": ("https://discord.com/api/webhooks/123456789012/{}", some(68)),
    "Discord bot token": ("MTA{}", some(23) + "." + some(6) + "." + some(38)),
    "Telegram bot token": ("1234567890:AA{}", some(33)),
    "SendGrid key": ("SG.{}", some(22) + "." + some(43)),
    "Twilio key": ("SK{}", hexa(32)),
    "Mailchimp key": ("{}-us12", hexa(32)),
    "npm token": ("npm_{}", some(36)),
    "PyPI token": ("pypi-AgEIcHlwaS5vcmc{}", some(70)),
    "Docker Hub token": ("dckr_pat_{}", some(27)),
    "DigitalOcean token": ("dop_v1_{}", hexa(64)),
    "Shopify token": ("shpat_{}", hexa(32)),
    "Supabase secret key": ("sb_secret_{}", some(31)),
    "Tailscale key": ("tskey-auth-{}", some(12) + "-" + some(32)),
    "Databricks token": ("dapi{}", hexa(32)),
    "Vault token": ("hvs.{}", some(90)),
    "age key": ("AGE-SECRET-KEY-1{}", caps(58)),
    "JWT": ("eyJhbGciOiJIUzI1NiJ9.eyJ{}", some(40) + "." + some(43)),
    "private key": (
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
        some(70),
    ),
    "database URL": ("postgres://shop:{}@db.example/shop", some(12)),
    "Basic header": ("Authorization: Basic {}", some(28)),
    "Bearer header": ('-H "Authorization: Bearer {}"', hexa(40)),
    "API key header": ("x-api-key: {}", hexa(32)),
    "cookie": ("Cookie: session={}", some(32)),
    "curl login": ("curl -u admin:{} https://a.example", some(10)),
    "MySQL login": ("mysql -u root -p{} shop", some(10)),
    "password flag": ("deploy --password {} now", some(12)),
    "env file": ("DB_PASSWORD={}", "plum-otter-42"),
    "JSON": ('{{"client_secret": "{}"}}', some(32)),
    "YAML": ("  password: {}", "plum-otter"),
    "netrc": ("machine a.example login me password {}", some(12)),
    "Markdown": ("**Password:** {}", some(10)),
    "XML": ("<password>{}</password>", some(10)),
    "Rails key base": ("SECRET_KEY_BASE: {}", hexa(128)),
    "registry login": ("docker login -u me -p {} registry.example", some(12)),
    "Redis login": ("redis-cli -h db -a {} ping", some(12)),
    "token as a URL's user": ("https://{}@git.example/a.git", hexa(40)),
    "prose": ("the password is {}, keep it", some(10)),
}


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_is_removed_and_its_neighbours_stay(name):
    template, secret = SECRETS[name]
    redacted = redact(f"before {template.format(secret)}\nafter")
    assert not any(secret[at : at + 6] in redacted for at in range(len(secret) - 5))
    assert MARKER in redacted
    assert redacted.startswith("before ")
    assert redacted.endswith("after")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(
            ("DB_PASSWORD={}", s)
            for s in ("$ummer2024!x", "Yourdog1987", "*Kx9mQ", "Tr0ub(4dor3", "%9fKq2")
        ),
        ("PASS={}", "swordfish"),
        ("password: {}", "swordfish"),
        ("the password for the staging box is {}", "Xk29fjq7Lq"),
        ("the password is {}", "84920175"),
        ("the password:\n{}", "Xk29fjq7Lq"),
        ("postgres://app:{}@db", "pa/ss99word"),
    ],
)
def test_passwords_as_people_choose_and_write_them(template, secret):
    assert redact(template.format(secret)) == template.format(MARKER)


def test_a_named_secret_is_known_again_in_a_later_read(world, model):
    session = world.session().corrected("no, use DB_PASSWORD=plum-otter-42")
    world.learn(session)
    world.learn(session.agent("Done.").user("and never hardcode (plum-otter-42)."))
    assert "hardcode" in model.sent
    assert "plum" not in model.sent
    assert b"plum" not in world.stored_bytes()


@pytest.mark.parametrize(
    "text",
    [
        "read the password from the environment",
        "password = os.environ['DB_PASSWORD']",
        "export API_KEY=$API_KEY and TOKEN=<your token>",
        "max_tokens=4000, and the token is invalid",
        f"git checkout {hexa(40)}",
        "see src/auth/token_store.py:120 and task-list-component-with-a-long-name",
        "token=get_token(user) or token=tokens[0], password: string",
        "PASSWORD=%DB_PASSWORD% SECRET=$secret TOKEN=your_token_here KEY=***",
        "go test -run TestPassword -count=1",
        "https://example.com:8080/a@b",
    ],
)
def test_harmless_text_is_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "name",
    [
        *("password", "Kennwort", "ПАРОЛЬ", "ŞİFRE", "pwd", "pw", "psk", "db.pass", "secret"),
        *("token", "credentials", "apiKey", "encryption-key", "X_KEY", "PASS", "dbPass", "_auth"),
    ],
)
@pytest.mark.parametrize("before", ["", "İİİ straße "])  # whose length changes with their case
def test_a_secrets_name_is_found_wherever_it_stands(before, name):
    assert redact(f"{before}{name}=walrus end") == f"{before}{name}=[REDACTED] end"
