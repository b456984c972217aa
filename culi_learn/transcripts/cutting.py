"""Shorten a call's target and output. Whatever is kept must be redacted first."""

MAX_TARGET_CHARS = 4000
_OUTPUT_END_CHARS = 2000


def ends(output: str) -> str:
    """The start and the end of a long output, cut at white space."""
    if len(output) <= 2 * _OUTPUT_END_CHARS + 1:
        return output
    start = output[:_OUTPUT_END_CHARS]
    end = output[-_OUTPUT_END_CHARS:]
    cut = end.find("\n") + 1 or end.find(" ") + 1 or len(end)
    return f"{start[: start.rfind(' ') + 1]}\n{end[cut:]}"
