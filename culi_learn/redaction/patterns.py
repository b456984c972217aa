"""The formats that secrets have, and the places where they stand.

Each rule runs only when one of its literal hints occurs, which keeps ordinary text fast. Every
repetition is bounded or consumes what it scans, which keeps any text linear.
"""

from culi_learn.redaction.credential_words import PASSWORD

_START = r"(?<![A-Za-z0-9])"
_KINDS_OF_KEY = "api|access|private|secret|account|auth|signing|encryption|master|license"
NAME = (
    r"(?i:" + PASSWORD + r"|(?<![a-z])(?:pwd|pw|psk)|(?<=[_.&?])pass|secret|token|credentials?"
    r"|(?:" + _KINDS_OF_KEY + r")[_ -]?key|(?-i:_KEY|\bPASS(?==)|(?<=[a-z])Pass\b)|_auth)"
)
# Every `NAME` opens with one of these, in lower case. Trying all names at every character would
# take most of the time, so a rule that starts with `NAME` is tried only where one of these stands.
NAME_OPENINGS = f"{PASSWORD}|pw|psk|pass|token|credential|{_KINDS_OF_KEY}|_key|_auth".split("|")
_VALUE = r"""(?P<secret>"[^"\n]{1,2000}"|'[^'\n]{1,2000}'|[^\s"'`，。]+)"""
_QUOTED = r"""(?P<secret>"[^"\n]{1,2000}"|'[^'\n]{1,2000}')"""
_ARGUMENT = r"""(?!-)(?P<secret>"[^"\n]{1,300}"|'[^'\n]{1,300}'|[^\s"'`|;]{1,300}+)"""
_VARIABLE = r"(?:PASS(?:WORD|WD)?|PWD|SECRET|TOKEN|_KEY)"
# A command that takes a secret on its standard input.
_READS_SECRET = (
    r"(?:--(?:pass\w{0,6}-(?:stdin|fd)|with-token)|sudo(?: -\w{1,9}){0,3} -\w?S|passwd|kinit"
    r"|cryptsetup|secrets? (?:set|put|create)|login\b)"
)

# (lower-case hints, pattern). The whole match is the secret.
FORMATS = (
    ("private key", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
                    r"(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"),
    ("private key", r"(?<!\S)[A-Za-z0-9+/=]{1,80}(?=\s{1,9}-----END [A-Z ]{0,30}PRIVATE KEY)"),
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
PLACES = (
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
    ("=", NAME + r"(?:_[A-Z]{2,12})?=(?!=)" + _VALUE),
    # A name and its value as two fields, as a subscript, or as a default.
    ("value", NAME + r"""\\?["']?,?\s{1,40}\\?["']?(?i:value)\\?["']? ?[:=] ?""" + _ARGUMENT),
    ("\"]|']|: str|:str", NAME + r"""(?:["']\]|: ?[sS]tr(?:ing)?) ?(?:\|\|)?= ?""" + _QUOTED),
    ("pass|pwd|secret|token|_key",
     _VARIABLE + r"""(?:["'], ?(?!["'][A-Z_]+["'])|["'\])]{0,2} (?:\|\||\?\?|or) )""" + _QUOTED),
    (":-", _VARIABLE + r":-(?P<secret>[^\s}]{1,300})\}"),
    ("env |set", r"(?:ENV|setx|setenv|set(?: -\w{1,3})?) [A-Z_]{0,40}" + _VARIABLE
                 + r" (?:--body |-b |--value )?" + _ARGUMENT),
    ("pass", r"(?:(?i:(?:set|with)_?password)\(|\bPASSWORD[ (]|(?i:with|encrypted) password )"
             + _QUOTED),
    ("identified", r"(?i)identified (?:with \w{1,40} )?by " + _QUOTED),
    ("auth|login(|credential",
     r"""(?i)(?:auth|login|credentials?) ?[=(]\(?["'][^"'\n]{1,80}["'], ?""" + _QUOTED),
    ("pin", r"(?i)\bpin(?: code)?(?: is |: ?| ?= ?)(?P<secret>\d{5,8})\b"),
    ("securestring", r"(?i)ConvertTo-SecureString (?:-String )?" + _ARGUMENT),
    ("pass", r"(?:(?<!\S)--?[a-z-]{0,20}(?:password|passphrase|storepass|keypass) "
             r"(?!(?:flag|option|argument|to|is|and|or|on|in|with|for)\b)|-pass\w{0,3} pass:)"
             + _ARGUMENT),
    ("echo|printf", r"""(?:echo(?: -[ne]{1,2})?|printf(?: ["']?%s(?:\\n)?["']?)?) """ + _ARGUMENT
                    + r" ?\|(?!\|)(?=[^\n|;&]{0,160}?" + _READS_SECRET + ")"),
    ("<<<", _READS_SECRET + r"[^\n|;&]{0,160}?<<< ?" + _ARGUMENT),
)  # fmt: skip

# Prose and code use these shapes too, so the value must itself look like a secret.
MENTIONS = (
    (
        "pass|pw|psk|secret|token|credential|key|_auth|" + PASSWORD,
        NAME + r"(?:_KEY_BASE)?"
        r"""(?i:\\?["'*]{0,2} {0,9}(?::=|=>|[:=：]|是|は|는)(?:\*\*)?\s{0,9}"""
        r"|(?:(?: (?:for|of|on)(?: [\w.-]{1,30}){1,3})? (?:is|was)| to| ist| es| est)?:? )`?"
        + _VALUE,
    ),
)
# Variables, templates, masks, stand-in words, and code that fetches a value.
PLACEHOLDER = (
    r"[<{(\[…\\]|\$(?:[{(]|[A-Z_][A-Z0-9_]*\b|[a-zA-Z_:.]+$|\d$)|%(?:\(|\w$|\w+%)|[*.]+$|\.+/"
    r"|(?i:(?:true|false|none|null|nil|your[a-z_-]*|x{3,}|\d{1,4})\W*$)"
    r"|[\w.]{1,60}[(\[](?:[\w.$]*[(\[\]]?|.*[)\]].*)$(?<![a-z]\d)"
    r"|(?:process\.env|os\.|self\.|env\.|secrets\.|settings\.|config\.)"
)
