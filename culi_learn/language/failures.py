"""Name what went wrong in a failed tool call. Hooks use this too, to find the fix that worked."""

# The first class with a matching phrase wins.
_CLASSES = (
    ("user rejected", "user doesn't want to|rejected by user|user denied execution"),
    ("sibling error", "sibling tool call errored|cancelled: parallel tool call"),
    ("command not found", "command not found|is not recognized as|executable file not found"
                          "|exit code 127|exit code: 127|failed to spawn|: not found\n"
                          "|errorid : commandnotfoundexception|exit code 9009|exit code: 9009"
                          "|python was not found; run without"),
    ("module not found", "modulenotfounderror|no module named|cannot find module|importerror"
                         "|cannot find package|err_module_not_found|no required module provides"),
    ("file too large", "exceeds maximum allowed|file too large|file is too large"),
    ("is a directory", "eisdir|is a directory"),
    ("permission denied", "permission denied|operation not permitted|eacces|eperm"
                          "|read-only file system|access is denied|running scripts is disabled"
                          "|pssecurityexception"),
    ("file not found", "no such file|enoent|file does not exist|path does not exist|file not found"
                       "|filenotfounderror|cannot find the path|directory does not exist"
                       "|cannot find path '|system cannot find the file"),
    ("timeout", "timed out|timeouterror|deadline exceeded|etimedout"),
    ("connection error", "connection refused|econnrefused|connection reset|could not resolve host"
                         "|network is unreachable|failed to connect|error connecting to|enotfound"),
    ("syntax error", "syntaxerror|syntax error|parse error|indentationerror|unexpected eof"
                     "|not a valid statement separator|errorid : invalidendofline"
                     "|was unexpected at this time"),
    ("build failure", "build failed|failed to compile|could not compile|compilation failed"
                      "|error ts|make: ***|build failure"),
    ("no matches", "no matches found|no files found|string to replace not found|no match"),
    ("runtime error", "traceback (most recent|panic:|exception|typeerror|assertionerror"
                      "|segmentation fault|referenceerror"),
)  # fmt: skip
_PHRASES = {name: phrases.split("|") for name, phrases in _CLASSES}


def classify(output: str, *, shell: bool = True) -> str:
    return diagnose(output, shell=shell)[0]


def diagnose(output: str, *, shell: bool = True) -> tuple[str, str]:
    """The class of a failure, and the line of its output that shows it best."""
    lowered = output.lower() + "\n"
    for name, phrases in _PHRASES.items():
        for phrase in phrases:
            if phrase not in lowered:
                continue
            if phrase.startswith("exit code"):  # its own line says nothing more
                return name, _first_message(output)
            line_number = lowered.count("\n", 0, lowered.find(phrase))
            return name, output.split("\n")[line_number].strip()
    if shell or "exit code" in lowered:
        return "exit code", _first_message(output)
    return "unknown", _first_message(output)


def _first_message(output: str) -> str:
    """The first line that sounds an alarm, or else the first that says anything."""
    first = ""
    for line in output.split("\n"):
        lowered = line.lower()
        if "error" in lowered or "fatal" in lowered or "unknown" in lowered:
            return line.strip()
        if not first and not lowered.startswith("exit code"):
            first = line.strip()
    return first
