"""What PowerShell's own commands do, in POSIX terms. Hooks use this, for its lines only."""

from culi_learn.system.shell import UNKNOWN, Grammar, Invocation, invocations, is_cmdlet
from culi_learn.system.windows_programs import (
    file_path,
    in_folder,
    plain_name,
    respelled,
    split_arguments,
)

Value = list[str]

RUN_BLOCKS_APART = frozenset("start-job start-threadjob powershell pwsh".split())
RUN_BLOCKS = RUN_BLOCKS_APART | frozenset(
    "foreach-object foreach % where-object where ? invoke-command icm measure-command".split()
)
_MOST_FILES = 200
_MAX_NAME_CHARS = 255
_ALIASES_OF = {
    "Add-Content": "ac",
    "Clear-Content": "clc",
    "Copy-Item": "copy cp cpi",
    "Invoke-Expression": "iex",
    "Invoke-RestMethod": "irm",
    "Invoke-WebRequest": "iwr",
    "Join-Path": "",
    "Move-Item": "move mv mi",
    "New-Item": "ni",
    "Out-File": "",
    "Pop-Location": "popd",
    "Push-Location": "pushd",
    "Remove-Item": "del erase rd ri rm rmdir",
    "Rename-Item": "ren rni",
    "Resolve-Path": "rvpa",
    "Set-Content": "sc",
    "Set-Location": "cd chdir sl",
    "Start-Process": "start saps",
    "Tee-Object": "tee",
    "Write-Output": "echo write",
}
_CMDLETS = {
    alias: cmdlet
    for cmdlet, aliases in _ALIASES_OF.items()
    for alias in (cmdlet.lower(), *aliases.split())
}
# The parameters that need no name, in their order. For the rest it is `path` alone.
_BY_POSITION = {
    "Add-Content": "path value",
    "Copy-Item": "path destination",
    "Invoke-Expression": "command",
    "Invoke-RestMethod": "uri",
    "Invoke-WebRequest": "uri",
    "Join-Path": "path childpath",
    "Move-Item": "path destination",
    "Out-File": "path encoding",
    "Rename-Item": "path newname",
    "Set-Content": "path value",
    "Start-Process": "path argumentlist",
    "Write-Output": "inputobject",
}
# A name may be cut short. It then stands for the first here that begins so.
_SWITCHES = (
    "recurse force append whatif confirm nonewline noclobber nonewwindow wait passthru verbose "
    "debug container resolve usebasicparsing asbytestream noenumerate".split()
)
_TAKE_A_VALUE = (
    "path value destination itemtype name newname encoding command argumentlist inputobject "
    "childpath outfile uri method headers body contenttype timeoutsec workingdirectory windowstyle "
    "verb redirectstandardoutput redirectstandarderror redirectstandardinput filter include "
    "exclude erroraction errorvariable warningaction outvariable width variable stackname "
    "target".split()
)
_SAME_PARAMETERS = {
    **dict.fromkeys(("literalpath", "lp", "pspath", "filepath"), "path"),
    "args": "argumentlist",
    "ea": "erroraction",
    "type": "itemtype",
}
# In lower case, a name with another verb may well be a program, such as `wait-on`.
_SURE_VERBS = tuple("get- set- write- select- out- where- foreach- stop- test- invoke-".split())
_SAME_IN_POSIX = ("rm", "cp", "mv", "cd", "pushd", "popd", "tee")
_MOVERS = {"Set-Location": "cd", "Push-Location": "pushd", "Pop-Location": "popd"}
_WRITERS = ("Set-Content", "Add-Content", "Clear-Content", "Out-File", "Tee-Object", "New-Item")
_WRITING_METHODS = ("writealltext", "writealllines", "writeallbytes", "create", "delete")
_APPENDING_METHODS = ("appendalltext", "appendalllines")


class Argument:
    """`is_parameter` says that it begins with a dash outside of quotes."""

    def __init__(self, value: Value, *, is_parameter: bool = False) -> None:
        self.value = value
        self.is_parameter = is_parameter
        self.has_commas = False

    def words(self) -> list[str]:
        """As a program would get it."""
        if self.has_commas:
            return [",".join(self.value)]
        return self.value


class _Call:
    """A cmdlet's arguments, by the full names of its parameters."""

    def __init__(self, cmdlet: str, arguments: list[Argument]) -> None:
        self.switches: list[str] = []
        self.is_understood = True
        self._values: dict[str, Value] = {}
        unnamed = []
        rest = iter(arguments)
        for argument in rest:
            if not argument.is_parameter:
                unnamed.append(argument.value)
                continue
            written, has_colon, attached = argument.value[0][1:].partition(":")
            name = _parameter(written.lower())
            if name in _SWITCHES:
                if attached.lower() != "$false":
                    self.switches.append(name)
            elif not name:
                self.is_understood = False
            elif has_colon and attached:
                self._values[name] = [attached, *argument.value[1:]]
            else:
                self._values[name] = next(rest, Argument([])).value
        self.unnamed = [text for value in unnamed for text in value]
        for name in _BY_POSITION.get(cmdlet, "path").split():
            if name not in self._values and unnamed:
                self._values[name] = unnamed.pop(0)

    def value(self, name: str) -> Value:
        return self._values.get(name, [])

    def text(self, name: str) -> str:
        return " ".join(self.value(name))

    def files(self, name: str) -> list[str]:
        return files_in(self.value(name))


def _parameter(written: str) -> str:
    if written in _SAME_PARAMETERS:
        return _SAME_PARAMETERS[written]
    if written in _TAKE_A_VALUE:
        return written
    if not written:
        return ""
    for name in (*_SWITCHES, *_TAKE_A_VALUE):
        if name.startswith(written):
            return name
    return ""


def name_in(arguments: list[Argument]) -> str:
    """Of the command. It is asked for at each block, so a long word is not read whole."""
    return plain_name("".join(arguments[0].value[:1])[-_MAX_NAME_CHARS:])


def text_of(value: Value) -> str | None:
    """As it would be written to a file, if the line shows that."""
    if not value or any(text.startswith("$") and " " not in text for text in value):
        return None
    return "\n".join(value)


def files_in(value: Value) -> list[str]:
    return list(filter(None, map(file_path, value[:_MOST_FILES])))


def output_of(arguments: list[Argument], fed: str | None) -> Value:
    """What a command gives to the next in its pipeline, or to the expression around it."""
    if not arguments:
        return []
    cmdlet = _cmdlet_in(arguments)
    if cmdlet == "Tee-Object" and fed is not None:
        return [fed]
    if cmdlet not in ("Write-Output", "Join-Path", "Resolve-Path"):
        return [UNKNOWN]
    call = _Call(cmdlet, arguments[1:])
    if cmdlet == "Write-Output":
        return call.unnamed or call.value("inputobject")
    if len(call.unnamed) > 2:
        return ["/".join(call.unnamed)]
    return ["/".join(call.value("path") + call.value("childpath")) or UNKNOWN]


def note_method(invocation: Invocation, method: str, arguments: Value) -> None:
    """Give the invocation what a call such as `[IO.File]::WriteAllText(…)` writes."""
    owner, _, name = method.lower().partition("::")
    if owner not in ("[io.file]", "[system.io.file]"):
        return
    if name in _WRITING_METHODS or name in _APPENDING_METHODS:
        invocation.outputs = [
            (path, name in _APPENDING_METHODS) for path in files_in(arguments[:1])
        ]
        if name.endswith("text"):
            invocation.prints = text_of(arguments[1:2])


def resolved(invocation: Invocation, arguments: list[Argument], depth: int) -> list[Invocation]:
    """The command as it is written, and then those that it amounts to."""
    invocation.words = [word for argument in arguments for word in argument.words()]
    if invocation.words[:1] in ([], [UNKNOWN]):  # an expression, or a block that was called
        invocation.words = []
        return [invocation]
    cmdlet = _cmdlet_in(arguments)
    if not cmdlet:
        return _other_command(invocation, depth)
    call = _Call(cmdlet, arguments[1:])
    written, *rest = invocation.words
    if written.lower() in _SAME_IN_POSIX and not call.is_understood:
        return respelled(invocation, depth)  # as in `rm -rf`

    found = [invocation]
    if written.lower() in (*_SAME_IN_POSIX, cmdlet.lower()):
        invocation.words = [cmdlet, *rest]
    else:
        invocation.words = [written.lower(), *rest]
        found.append(invocation.running([cmdlet, *rest]))
    if "whatif" in call.switches or not call.is_understood:
        return found
    return found + _effects(cmdlet, call, invocation, depth)


def _other_command(invocation: Invocation, depth: int) -> list[Invocation]:
    name = invocation.words[0]
    if name.lower() == "cd..":
        invocation.words = ["cd", ".."]
    if not is_cmdlet(name):
        return respelled(invocation, depth)
    if name.startswith(_SURE_VERBS):
        invocation.words[0] = name.title()  # its capitals tell it from a program
    return [invocation]


def _cmdlet_in(arguments: list[Argument]) -> str:
    return _CMDLETS.get("".join(arguments[0].value).lower(), "")


def _effects(cmdlet: str, call: _Call, invocation: Invocation, depth: int) -> list[Invocation]:
    if cmdlet == "Invoke-Expression":
        line = call.text("command") or invocation.input or ""
        return invocations(line, depth, invocation.subshells, Grammar.POWERSHELL)
    if cmdlet == "Start-Process":
        return _started(call, invocation, depth)
    if cmdlet in _WRITERS:
        _note_writes(cmdlet, call, invocation)
    invocation.outputs += [(path, False) for path in call.files("outfile")]
    words = _in_posix(cmdlet, call)
    if not words:
        return []
    return [invocation.running(words)]


def _started(call: _Call, invocation: Invocation, depth: int) -> list[Invocation]:
    for name in ("redirectstandardoutput", "redirectstandarderror"):
        invocation.outputs += [(path, False) for path in call.files(name)]
    if not call.text("path"):
        return []
    inner = invocation.running([call.text("path"), *split_arguments(call.text("argumentlist"))])
    inner.subshells = (*invocation.subshells, object())
    return in_folder(call.text("workingdirectory"), inner) + respelled(inner, depth)


def _note_writes(cmdlet: str, call: _Call, invocation: Invocation) -> None:
    paths = call.files("path")
    if cmdlet == "New-Item":
        if not "file".startswith(call.text("itemtype").lower()):
            return
        if call.text("name"):
            paths = files_in([f"{folder}/{call.text('name')}" for folder in paths or ["."]])
    appends = cmdlet == "Add-Content" or "append" in call.switches
    invocation.outputs += [(path, appends) for path in paths]
    given = call.value("value") or call.value("inputobject")
    if given:
        invocation.prints = text_of(given)
    else:
        invocation.prints = invocation.input


def _in_posix(cmdlet: str, call: _Call) -> list[str]:
    paths = call.files("path")
    if cmdlet == "Pop-Location":
        return ["popd"]
    if cmdlet in _MOVERS:
        return [_MOVERS[cmdlet], *(paths or [UNKNOWN])]
    if call.value("path") and not paths:
        return []  # a variable, or a key of the registry
    flags = ["-" + name[0] for name in ("recurse", "force") if name in call.switches]
    if cmdlet == "Remove-Item":
        if call.value("include") or call.value("filter") or call.value("exclude"):
            paths = []  # only some of what lies there goes
        return ["rm", *flags, *paths]
    if cmdlet == "Rename-Item" and paths:
        folder, slash, _ = paths[0].rpartition("/")
        return ["mv", paths[0], folder + slash + call.text("newname").replace("\\", "/")]
    if cmdlet in ("Copy-Item", "Move-Item"):
        program = {"Copy-Item": "cp", "Move-Item": "mv"}[cmdlet]
        return [program, *flags, *(paths or [UNKNOWN]), *(call.files("destination") or ["."])]
    return []
