"""Notice that a credential was asked for, and learn the secret from the reply.

A password can be any word, so only the question shows what it is. Nothing of the question or the
reply is stored but checksums.
"""

import re
from typing import Protocol

from culi_learn.language.credential_requests import ALTERNATIVE, ASKING
from culi_learn.language.words import sentences
from culi_learn.redaction.credential_words import names_credential, names_password
from culi_learn.redaction.redact import Redactor
from culi_learn.signals.credential_replies import secrets_in
from culi_learn.transcripts import events
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.source import Memory

_MOST_OFFERED = 64
_MOST_QUESTIONS = 8
_PROMPT_REACH_CALLS = 3  # an agent that works on for longer has found another way
_PROMPT_CHARS = 1000
_COLONS = (":", "：")
_PROMPT_FAILURE = (
    r"(?i): ?$|required|could not read|unable to read|not supplied|no password|incorrect|failed"
    r"|denied|invalid"
)


class Listener(Protocol):
    """Is told of all that can ask for a credential or give one."""

    def agent_said(self, text: str) -> None: ...
    def agent_called(self, call: events.ToolCall) -> None: ...
    def person_said(self, text: str) -> None: ...
    def tool_asked(self, question: events.Question) -> None: ...
    def tool_answered(self, answer: events.Answer) -> None: ...


class RequestWatcher:
    def __init__(self, memory: Memory, redactor: Redactor) -> None:
        self._memory = memory
        self._redactor = redactor

    def agent_said(self, text: str) -> None:
        """Texts with nothing between them are one speech. A new speech ends an older request."""
        request = _request_in(text)
        if request:
            self._memory["request"] = request
        elif self._memory.get("request", {}).get("interrupted"):
            del self._memory["request"]

    def agent_called(self, call: events.ToolCall) -> None:
        request = self._memory.get("request")
        if request:
            request["interrupted"] = True
            if request.get("answered"):
                del self._memory["request"]
        if call.failed and call.tool == "shell" and _prompts_for_password(call.output):
            self._memory["prompted"] = _PROMPT_REACH_CALLS
            return
        calls_left = self._memory.pop("prompted", 0)
        if calls_left:
            self._memory["prompted"] = calls_left - 1

    def person_said(self, text: str) -> None:
        """The request stays open until the agent goes on: "one moment" may come first."""
        if "prompted" in self._memory:
            del self._memory["prompted"]
            self._memory.setdefault("request", {"offered": [], "phrase": False})
        request = self._memory.get("request")
        if request:
            request.update(interrupted=True, answered=True)
            self._learn(text, request)

    def tool_asked(self, question: events.Question) -> None:
        request = _request_in(question.text + "?")
        if request:
            request["offered"] += _checksums(" ".join(question.options))
            questions = self._memory.setdefault("questions", {})
            remember(questions, question.id, request, _MOST_QUESTIONS)

    def tool_answered(self, answer: events.Answer) -> None:
        request = self._memory.get("questions", {}).pop(answer.question_id, None)
        if request:
            self._learn(answer.text, request)

    def _learn(self, reply: str, request: Memory) -> None:
        if request.get("implied") and len(reply.split()) > 1:
            return
        for secret in secrets_in(reply, phrase=request["phrase"]):
            if checksum(secret.casefold()) not in request["offered"]:
                self._redactor.remember(secret)


def _request_in(text: str) -> Memory | None:
    """What a reply is to be read with, if the text asks for a credential."""
    if not names_credential(text):
        return None
    said = sentences(text)
    asking = _asking_sentences(said)
    if not asking:
        # "I can't go on without the password" asks too, in words that no list would hold.
        closing = " ".join(said[-2:])
        if names_password(closing):
            return {"offered": _checksums(closing), "phrase": False, "implied": True}
        return None
    # In "hash passwords with bcrypt or scrypt?", the reply picks one of the agent's own words.
    choices = [sentence for sentence in asking if re.search(ALTERNATIVE, sentence.lower())]
    phrase = re.search(
        r"(?i)phrase|mnemonic|frase|фраз|フレーズ|助记词|app password", " ".join(asking)
    )
    return {"offered": _checksums(" ".join(choices)), "phrase": phrase is not None}


def _asking_sentences(said: list[str]) -> list[str]:
    asking = []
    for index, sentence in enumerate(said):
        if not names_credential(sentence):
            continue
        following = " ".join(said[index + 1 : index + 2])
        earlier = said[max(0, index - 4) : index]
        ends_in_a_prompt = sentence is said[-1] and sentence.endswith(_COLONS)
        if _asks(sentence) or ends_in_a_prompt:
            asking.append(sentence)
        elif _asks(following):  # "The database wants a password. What is it?"
            asking.append(f"{sentence} {following}")
        elif any(lead.endswith(_COLONS) and _asks(lead) for lead in earlier):
            asking.append(sentence)  # in a list below "Please send me:"
    return asking


def _asks(sentence: str) -> bool:
    if re.search(r"[?？؟][\s*_\"')]*$", sentence[-20:]):
        return True
    return re.search(ASKING, sentence.lower()) is not None


def _prompts_for_password(output: str) -> bool:
    last_lines = output[-_PROMPT_CHARS:].strip().splitlines()[-4:]
    return any(names_password(line) and re.search(_PROMPT_FAILURE, line) for line in last_lines)


def _checksums(text: str) -> list[int]:
    words = re.findall(r"[a-z0-9][a-z0-9_-]+", text.casefold())
    return [checksum(word) for word in dict.fromkeys(words)][-_MOST_OFFERED:]
