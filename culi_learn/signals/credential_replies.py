"""Find the secret in a reply to a request for one, and leave a real sentence alone."""

import re
from itertools import pairwise

from culi_learn.language.credential_requests import (
    COPULAS,
    GRAMMAR,
    JOINS,
    LEAD_INS,
    STEERING,
    UNSPACED_GRAMMAR,
)
from culi_learn.language.cues import is_acknowledgement, wording_cue
from culi_learn.redaction.credential_words import PASSWORD, names_credential
from culi_learn.redaction.looks import looks_secret

_REPLY_CHARS = 600  # a longer one has the secret at its start or its end, around a paste
_EDGE_CHARS = 200
_SHORTEST_SECRET = 3
_SHORT_CLAUSE_WORDS = 8
_WITH = frozenset(("with", "mit", "con", "с"))
_QUOTES = "\"'`«»“”„「」"
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CLAUSE_END = r"[,;:.!?](?=\s)|[，。；：！？、\n]|\s[-–—]\s|\s(?=" + JOINS + r"\s)"
# Where a secret is kept: a path, a variable, a file, a flag, an address, a password manager.
_POINTER = (
    r"[~.]{0,2}/|\.[a-z]|\$[{(A-Z]|--?[a-z]|\w+://|\[|[A-Z]+(?:_[A-Z]+)+$|[\w/.-]+\.[a-z]{2,4}$"
    r"|(?i:1password|vault|keychain|bitwarden|env)$"
)


def secrets_in(reply: str, phrase: bool) -> list[str]:
    """`phrase` says that the secret may be several words."""
    reply = reply.strip()
    if len(reply) > _REPLY_CHARS:
        start = reply[:_EDGE_CHARS].rpartition(" ")[0]
        end = reply[-_EDGE_CHARS:].partition("\n")[2]
        first_line = start.partition("\n")[0]
        last_line = end.rpartition("\n")[2]
        reply = f"{first_line}\n{last_line}"
    found = []
    if re.fullmatch(r"[!-~]+", reply):  # all of it, whatever signs it has
        found.append(reply.strip(_QUOTES).rstrip(".?"))
        if "://" not in reply:  # "user:password"
            found.append(reply.partition(":")[2].lstrip("/"))
    else:
        found += _marked_words(reply)
        clauses = [clause for clause in re.split(_CLAUSE_END, reply) if clause.strip()]
        is_opening = True
        for clause in clauses:
            stands_out = is_opening or len(clauses) <= 3 or _stands_alone(clause, reply)
            found += _from_clause(clause, stands_out, phrase)
            if _content(_words(clause)):
                is_opening = False
    return [secret for secret in found if _can_be_secret(secret)]


def _marked_words(reply: str) -> list[str]:
    """Words that stand out by their digits, signs or quotes, in any sentence."""
    found = []
    for clause in re.split(_CLAUSE_END, reply):
        if wording_cue(clause) and not names_credential(clause):
            continue  # it teaches something
        for previous, word in pairwise(["", *_words(clause)]):
            # "read it from k8s-secrets" names a place.
            if previous.casefold() in GRAMMAR - _WITH or re.search(r"[/=]", word):
                continue
            has_number = word.isascii() and re.search(r"\d", word) and looks_secret(word)
            if has_number or re.fullmatch(r"\d{6,}", word):
                found.append(word)
    if not wording_cue(reply):
        found += re.findall(r"(?<!\w)[\"'«“„「]([^\"'»”“」\n]{3,80})[\"'»”“」](?!\w)", reply)
    return found


def _from_clause(clause: str, stands_out: bool, phrase: bool) -> list[str]:
    words = _words(clause)
    content = _content(words)
    if not content:
        return []
    lowered = [word.casefold() for word in words]
    last = content[-1]
    is_named = names_credential(clause)
    follows_copula = last == words[-1] and not COPULAS.isdisjoint(lowered[-2:-1])
    if follows_copula and is_named:
        return [last]
    has_grammar = any(word.casefold() in GRAMMAR for word in content)
    if has_grammar or re.search(UNSPACED_GRAMMAR, clause):
        return []
    if len(content) == 1:
        is_sentence = not last.isascii() and (len(last) > 20 or wording_cue(last))
        if (stands_out or is_named or follows_copula) and not is_sentence:
            return [last]
        return []
    if wording_cue(clause):
        return []
    if len(content) == 3 and content[1] == "/":  # a user and a password
        return [last]
    latin = [word for word in content if word.isascii()]
    is_other_script = re.search(r"[^\x00-\u036f\u1e00-\u2fff]", clause)
    if is_other_script and len(latin) == 1 and len(words) <= _SHORT_CLAUSE_WORDS:
        return latin
    if phrase and len(content) >= 3:
        return [clause[clause.index(content[0]) :].strip(_QUOTES + " .")]
    if last == words[-1] and re.fullmatch(PASSWORD + "|pass|pw", lowered[-2]):
        return [last]  # "user admin password swordfish"
    return []


def _words(clause: str) -> list[str]:
    words = re.findall(rf"[{_UNSPACED}]+|[^\s{_UNSPACED}]+", clause.replace("’", "'"))
    stripped = (word.strip(_QUOTES + ".,;:?") for word in words)
    return [word for word in stripped if word]


def _content(words: list[str]) -> list[str]:
    """The words that are neither lead-ins, politeness nor names for the credential."""
    content = []
    for word in words:
        lowered = word.casefold()
        is_polite = word.isalpha() and is_acknowledgement(word)
        is_name = word.isalpha() and names_credential(word)
        if not (is_polite or is_name or lowered in LEAD_INS or re.fullmatch(JOINS, lowered)):
            content.append(word)
    return content


def _stands_alone(clause: str, reply: str) -> bool:
    """On a line of its own, or as the value after a colon."""
    word = clause.strip()
    return f"\n{word}\n" in f"\n{reply}\n" or f": {word}\n" in f"{reply}\n"


def _can_be_secret(word: str) -> bool:
    if len(word) < _SHORTEST_SECRET or re.match(_POINTER, word):
        return False
    if word.casefold().rstrip("!") in STEERING:
        return False
    return any(map(str.isdigit, word)) or not is_acknowledgement(word)
