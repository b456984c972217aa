"""What a scan found. `as_json` gives what `culi scan --json` prints."""

from typing import Any, NamedTuple

from culi_learn.reports.scan.quoting import Quote


class Project(NamedTuple):
    name: str
    sessions: int
    hosts: dict[str, int]
    turns: int
    tokens: int


class Repeat(NamedTuple):
    text: Quote
    sessions: int
    times: int

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "text": self.text.redacted()}


class Waste(NamedTuple):
    """A call that failed or was made again and again."""

    failed: Quote
    worked: Quote | None
    failure: str
    loop: bool
    times: int
    wasted_tokens: int
    project: str

    def as_json(self) -> dict[str, Any]:
        fields = {**self._asdict(), "failed": self.failed.redacted()}
        if self.worked:
            fields["worked"] = self.worked.redacted()
        return fields


class Tokens(NamedTuple):
    input: int
    output: int


class Mining(NamedTuple):
    """What learning from all of it would take."""

    calls: int
    size_bytes: int
    model: str
    estimated_usd: float


class UnreadableSession(NamedTuple):
    path: str
    cause: str


class Report(NamedTuple):
    sessions: int
    turns: int
    windows: int
    tool_calls: int
    failures: int
    failure_classes: dict[str, int]
    tokens: Tokens
    hosts: dict[str, int]
    projects: list[Project]
    repeated: list[Repeat]
    fixes: list[Waste]
    wasteful: list[Waste]
    mining: Mining
    unreadable: list[UnreadableSession]
    unlearned_sessions: int  # that hold something, and that no run has read

    def as_json(self) -> dict[str, Any]:
        return {
            **self._asdict(),
            "tokens": self.tokens._asdict(),
            "projects": [project._asdict() for project in self.projects],
            "repeated": [repeat.as_json() for repeat in self.repeated],
            "fixes": [fix.as_json() for fix in self.fixes],
            "wasteful": [waste.as_json() for waste in self.wasteful],
            "mining": self.mining._asdict(),
            "unreadable": [session._asdict() for session in self.unreadable],
        }
