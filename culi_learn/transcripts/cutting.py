"""Shorten a call's target and output. Whatever is kept must be redacted first."""

MAX_TARGET_CHARS = 4000
_OUTPUT_END_CHARS = 2000


def ends(output: str) -> str:
    """The start and the end of a long output, cut at white space."""
    if len(output) <= 2 * _OUTPUT_END_CHARS + 1:
        return output
    start = output[:_OUTPUT_END_CHARS]
    end = output[-_OUTPUT_END_CHARS:]
    start = start[: start.rfind(" ") + 1]
    if "\n" in end:
        end = end.partition("\n")[2]
    else:
        end = end.partition(" ")[2]
    return f"{start}\n{end}"
