"""Replace secrets in text with a marker.

Each rule runs only when one of its literal hints occurs, which keeps ordinary text fast. Every
repetition is bounded or consumes what it scans, which keeps any text linear.
"""

import re
from binascii import crc32
from collections.abc import Callable

MARKER = "[REDACTED]"
_MOST_KNOWN = 32

_START = r"(?<![A-Za-z0-9])"
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase|wort)|(?<![a-z])(?:pwd|pw)|(?<=[_.])pass|secret|token|credentials?"
    r"|(?:api|access|private|secret|account|auth|signing|encryption|master|license)[_ -]?key"
    r"|(?-i:_KEY|\bPASS(?==))|_auth|contraseña|mot de passe|пароль|密码|密碼|パスワード|비밀번호)"
)
_VALUE = r"""(?P<secret>"[^"\n]{1,2000}"|'[^'\n]{1,2000}'|[^\s"'`，。]+)"""
_NAME_HINTS = "pass pw secret token credential key _auth contraseña пароль 密 パス 비밀"

# (lower-case hints, pattern). The whole match is the secret.
_FORMATS = (
    ("private key", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
                    r"(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"),
    ("ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", r"(?:gh[pousr]|github_pat)_\w{20,}"),
    ("sk-|pk-", _START + r"[sp]k-(?:(?:ant|proj|or|svcacct)-[\w-]{8,}|[A-Za-z0-9]{20,}[\w-]*)"),
    ("_live_|_test_", _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}"),
    ("akia|asia", _START + r"A[KS]IA[A-Z0-9]{16}\b"),
    ("aiza|ya29.|gocspx-", _START + r"(?:AIza|ya29\.|GOCSPX-)[\w.-]{20,}"),
    ("xox|xapp-", _START + r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    ("hooks.slack|/webhooks/", r"(?:(?<=hooks\.slack\.com/)|(?<=\.com/api/webhooks/))[\w/-]{20,}"),
    ("eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("glpat-|glrt-|pypi-|dckr_|lin_api|sntry|hvs.|dp.|age-secret|pmak-|atatt",
     _START + r"(?:glpat-|glrt-|pypi-AgE|dckr_pat_|lin_api_|sntry[su]_|hvs\.|dp\.(?:pt|st)\."
              r"|AGE-SECRET-KEY-|PMAK-|ATATT)[\w.=+/-]{18,}"),
    ("npm_|hf_|gsk_|xai-|r8_|_v1_|shp|sbp_|whsec_|pplx-|ntn_|dapi|glsa_",
     _START + r"(?:npm_|hf_|gsk_|xai-|r8_|do[opr]_v1_|shp(?:at|ss|ca)_|sbp_|whsec_|pplx-|ntn_"
              r"|dapi|glsa_)[A-Za-z0-9]{24,}\w*"),
    ("sg.", _START + r"SG\.[\w-]{16,64}\.[\w-]{16,}"),
    ("sb_secret_|tskey-", _START + r"(?:sb_secret_|tskey-[a-z]{3,10}-)[\w-]{16,}"),
    ("sk", _START + r"SK[0-9a-f]{32}\b"),
    ("-us", _START + r"[0-9a-f]{32}-us\d{1,2}\b"),
    ("mt|nz|nj|od|ot", r"(?<![\w-])[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?![\w-])"),
    (":aa", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
)  # fmt: skip

# The place shows that the group `secret` is one, unless it is a placeholder.
_PLACES = (
    ("://", r"://[^\s:/@]{0,200}:(?!\d{1,5}/)(?P<secret>[^\s/]{1,300}|[^\s@]{1,100})@"),
    ("://", r"://(?P<secret>[A-Za-z0-9_]{32,200})@"),
    ("</", r"(?i)<(?:password|secret|token|api_?key)>(?P<secret>[^<\s]{1,500})</"),
    ("login|redis-cli", r"(?:(?:docker|podman|helm \w+|az) login[^\n|;&]{0,120}? -p"
                        r"|redis-cli[^\n|;&]{0,120}? -a) " + _VALUE),
    ("authorization", r"(?i)authorization\W{1,5}(?:basic|token|bearer) +(?P<secret>[\w.~+/=-]+)"),
    ("bearer", r"(?i)bearer +(?=[\w.~+/=-]{0,60}\d)(?P<secret>[\w.~+/=-]{12,})"),
    ("cookie", r"(?i)cookie: ?(?P<secret>[\w.-]{1,80}=[^\n\"']{8,})"),
    ("sig=|signature=", r"(?i)[?&](?:sig|(?:x-\w{3,4}-)?signature)=(?P<secret>[\w%+/=-]{16,})"),
    ("curl", r"\s(?:-u|--user)[ =][\"']?[^\s:]{1,100}:(?P<secret>[^\s\"']+)"),
    ("mysql|mariadb|sshpass", r"(?:mysql|mariadb|sshpass)[^\n|;&]{0,120}? -p ?" + _VALUE),
    (_NAME_HINTS.replace(" ", "|"), r"(?i:" + _SECRET_NAME + r")(?:_[A-Z]{2,12})?=(?!=)" + _VALUE),
)  # fmt: skip

# Prose and code use these shapes too, so the value must itself look like a secret.
_MENTIONS = (
    (
        _NAME_HINTS.replace(" ", "|"),
        r"(?i)" + _SECRET_NAME + r"(?-i:_KEY_BASE)?"
        r"""(?:\\?["'*]{0,2} {0,9}(?::=|=>|[:=：]|是|は|는)(?:\*\*)?\s{0,9}"""
        r"|(?:(?: (?:for|of|on)(?: [\w.-]{1,30}){1,3})? (?:is|was)| to| ist| es| est)?:? )`?"
        + _VALUE,
    ),
)
# Variables, templates, masks, stand-in words, and code that fetches a value.
_PLACEHOLDER = (
    r"[<{(\[…\\]|\$(?:[{(]|[A-Z_][A-Z0-9_]*\b|[a-zA-Z_:.]+$|\d$)|%(?:\(|\w$|\w+%)|[*.]+$|\.+/"
    r"|(?i:(?:true|false|none|null|nil|your[a-z_-]*|x{3,}|\d{1,4})\W*$)"
    r"|[\w.]{1,60}[(\[](?:[\w.$]*[(\[\]]?|.*[)\]].*)$(?<![a-z]\d)"
    r"|(?:process\.env|os\.|self\.|env\.|secrets\.|settings\.|config\.)"
)
_NOT_PASSWORDS = ("string", "required", "optional", "hidden", "missing", "invalid", "password")
_RULES = [
    (hints.split("|"), pattern, rules is _MENTIONS)
    for rules in (_FORMATS, _PLACES, _MENTIONS)
    for hints, pattern in rules
]


def looks_secret(value: str) -> bool:
    """Whether a word is more like a password than like prose, a path or an identifier."""
    return (
        len(value) >= 6
        and any(c.isalpha() for c in value)
        and any(c.isdigit() or c in "!#@" for c in value)
        and not re.search(r"^[/~-]|://|\.[a-z]{1,4}(?::\d+)*$|^u?int\d+$", value)
    )


def redact(text: str, on_secret: Callable[[str], None] | None = None) -> str:
    def replace(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return MARKER
        written = match["secret"]
        quoted = written[0] in "\"'"
        value = written[1:-1] if quoted else written.rstrip(".,;:)\\")
        if not value or re.match(_PLACEHOLDER, value):
            return match[0]
        if in_doubt and not (looks_secret(value) or _is_assigned_password(match, value)):
            return match[0]
        if on_secret:
            on_secret(value)
        start = match.start("secret") - match.start() + quoted
        return match[0][:start] + MARKER + match[0][start + len(value) :]

    lowered = text.lower()
    for hints, pattern, in_doubt in _RULES:  # noqa: B007 (`replace` reads it)
        for hint in hints:
            if hint in lowered:
                text = re.sub(pattern, replace, text)
                break
    return text


def _is_assigned_password(match: re.Match[str], value: str) -> bool:
    """`"password": "swordfish"` and `password: plum-otter` count without any digit."""
    lead = match[0][: match.start("secret") - match.start()].lower()
    if not re.match(r"(?:pass(?:w|phrase)|secret|api.?key).*(?:[:=]| is )", lead):
        return False
    ends_the_line = match.string[match.end() : match.end() + 1] in ("", "\n", "\r")
    bare = ends_the_line and lead.startswith("pass") and " is " not in lead and "\n" not in lead
    if len(value) >= 6 and (value.isdigit() or (bare and value.lower() not in _NOT_PASSWORDS)):
        return True
    return match["secret"][0] in "\"'" or "-" in value.strip("-") or len(value) >= 24


class Redactor:
    """Redacts, and remembers each named secret so that a later bare mention goes too.

    `known` can be stored: it holds only lengths and checksums, which many texts share.
    """

    def __init__(self, known: list[list[int]] | None = None) -> None:
        self._known = [] if known is None else known

    def __call__(self, text: str) -> str:
        text = redact(text, self._remember)
        return re.sub(r"\S{6,}", self._without_known, text) if self._known else text

    def _remember(self, secret: str) -> None:
        if looks_secret(secret) and (mark := [len(secret), _checksum(secret)]) not in self._known:
            self._known[:] = [*self._known, mark][-_MOST_KNOWN:]

    def _without_known(self, match: re.Match[str]) -> str:
        word = match[0]
        for length, checksum in self._known if len(word) < 1000 and not word.isalpha() else ():
            for start in range(len(word) - length + 1):
                if _checksum(part := word[start : start + length]) == checksum:
                    word = word.replace(part, MARKER)
                    break
        return word


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
