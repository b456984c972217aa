"""PowerShell's and cmd's lines, as patterns see them."""

import base64
import json
import random
import subprocess
import sys

import pytest

from culi_learn.cards.checks.action import Action, Site
from culi_learn.system import powershell
from culi_learn.system.patterns import matches
from culi_learn.system.shell import Grammar, commands, grammar_at
from tests.system.powershell import put_pwsh_on_the_path

ENCODED = base64.b64encode("cd web; npm install".encode("utf-16-le")).decode()

POWERSHELL_INSTALLS = [
    r"& 'C:\Program Files\nodejs\npm.cmd' install",
    r'&"$env:ProgramFiles\nodejs\npm.ps1" i',
    r"C:\tools\NPM.CMD install",
    r". .\bin\npm.ps1 install",
    r"& (Join-Path $root 'npm.cmd') install",
    r"$npm = 'C:\a b\npm.cmd'; & $npm install",
    "$given = @('install', 'dayjs'); npm @given",
    r"& ${env:ProgramFiles(x86)}\nodejs\npm.cmd install",
    "Write-Host $a['];'].Name; npm install",
    "Start-Process cmd '/c \"cd web && npm install\"'",
    "Npm install @types/node",
    "n`pm `\r\n  install",
    "npm 'install' 2>&1 | Out-Null",
    "npm --% install a;b",
    r'cd "C:\shop\"; npm install',
    "Write-Host 'it''s'; npm install",
    'Write-Host "a `" b ""c"""; npm install',
    "Write-Host ‘a’; npm install",
    "git pull &&\n  npm install",
    "git pull || npm install &",
    "$env:CI = 'true'; npm install",
    "$env:CI=1\nnpm install",
    "$out = npm install",
    "[string[]]$out += npm install",
    "$null = & npm install",
    'Write-Host "got $(npm install)"',
    "[void](npm install)",
    "(npm install).Length",
    "if (-not (Test-Path node_modules)) { npm install }",
    "if ($a) { ls } elseif ($b -eq 'x') { ls }\nelse\n{\n npm install\n}",
    "if ($?) { ls } npm install",
    "foreach ($d in 'a', 'b') { Push-Location $d; npm install; Pop-Location }",
    ":outer foreach ($a in $b) { npm install }",
    "foreach ($line in npm install) { $line }",
    "for ($i = 0; $i -lt 3; $i++) { npm install }",
    "do { ls } while ($x)\nnpm install",
    "try { ls } catch [System.IO.IOException], [Exception] { npm install } finally { ls }",
    "switch ($x) { a { ls } default { npm install } }",
    "function Get-All($x) { return npm install }; Get-All",
    "$r = @{ name = 'a'; out = npm install }",
    "gci -Directory | % { npm install }",
    "1..3 | foreach { npm install }",
    "& { npm install }",
    "Measure-Command { npm install }",
    "<# a #> npm install # b",
    "$t = @'\nit's\n'@\nnpm install",
    '@"\n$(npm install)\n"@',
    "Start-Process npm install",
    "Start-Process -Wait -NoNewWindow -FilePath npm.cmd -ArgumentList 'install', 'dayjs'",
    "start cmd -Args '/c npm install' -WindowStyle Hidden",
    "Invoke-Expression 'npm install'",
    "$c = 'npm ' + 'install'; iex $c",
    "'npm install' | iex",
    "powershell { npm install }",
    "bash.exe -lc 'npm install'",
    "cmd /c 'cd web && npm install'",
]
POWERSHELL_OTHERS = [
    "Write-Host 'npm install'",
    "Write-Host npm install",
    "write-host npm install",
    "write-output npm install",
    "ECHO npm install",
    "'npm install'",
    r"'C:\nodejs\npm.cmd'",
    "$c = 'npm install'",
    "$later = { npm install }",
    "Write-Output { npm install }",
    "$r = @{ npm = 'install'; text = 'a; npm install' }",
    "switch ($x) {\n npm { ls }\n}",
    "enum Tool {\n npm\n}",
    "Select-String -Pattern 'npm install' -Path *.md",
    "sls npm install",
    "findstr.exe npm install",
    "rg.exe npm install",
    "Get-Command npm",
    "where.exe npm",
    "git.exe commit -m 'npm install'",
    'git commit -m "use `"pnpm`"; npm install is out"',
    'Write-Host "`$(npm install)"',
    "Write-Host a`; npm install",
    "git commit -m @'\nit's\nnpm install\n$(npm install)\n'@",
    '@"\n"a"\nnpm install\n"@ | Set-Content a.md',
    "# npm install",
    "<#\nnpm install\n#>",
    "if ($c -eq 'npm install') { throw 'npm install' }",
    "npm.cmd install --help",
    "pnpm.cmd install",
    "Start-Process notepad 'npm install'",
    "Start-Process npm install -WhatIf",
]
CMD_INSTALLS = [
    "npm install",
    "@NPM.cmd install >nul 2>&1",
    r'"C:\Program Files\nodejs\npm.cmd" install',
    r"cd /d C:\shop\ && npm install",
    "set CI=1&& npm install",
    'set "A=b & c" & npm install',
    "echo it's & npm install",
    "n^pm ^\ninstall",
    "git pull || npm install <nul",
    'if "%A%"== "b" npm install',
    'for /f "usebackq" %a in (`npm install`) do echo %a',
    "call npm install",
    "call :before & npm install",
    'start "" /b /wait npm install',
    "start /min npm install",
    'start "a title" cmd /k npm install',
    "if not exist node_modules npm install",
    'if "%A%"=="b" (echo a) else (npm install)',
    "if /i %A% equ b npm install",
    "for /d %d in (*) do (cd %d & npm install)",
    "for /f \"tokens=*\" %a in ('npm install') do echo %a",
    "rem a\r\nnpm install\r\n",
]
CMD_OTHERS = [
    "echo npm install",
    "echo.npm install",
    "echo a ^& npm install",
    'echo "a & npm install"',
    "echo a; npm install",
    "echo (npm install)",
    "rem a & npm install",
    ":: npm install",
    "findstr npm install",
    "set C=npm install",
    "title npm install",
    'start "npm" install',
    "for %a in (npm install) do echo %a",
]


def fires(pattern, line, grammar):
    return any(matches(pattern, words) for words in commands(line, grammar))


@pytest.mark.parametrize("line", POWERSHELL_INSTALLS)
def test_a_powershell_line_runs_the_command(line):
    assert fires("npm install", line, Grammar.POWERSHELL)


@pytest.mark.parametrize("line", [*POWERSHELL_OTHERS, "cat <<'END' > a.md\nnpm install\nEND"])
def test_a_powershell_line_only_names_the_command(line):
    assert not fires("npm install", line, Grammar.POWERSHELL)


@pytest.mark.parametrize("line", CMD_INSTALLS)
def test_a_cmd_line_runs_the_command(line):
    assert fires("npm install", line, Grammar.CMD)


@pytest.mark.parametrize("line", CMD_OTHERS)
def test_a_cmd_line_only_names_the_command(line):
    assert not fires("npm install", line, Grammar.CMD)


@pytest.mark.parametrize("grammar", [Grammar.POSIX, Grammar.POWERSHELL, Grammar.CMD])
@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("npm.cmd install", True),
        ("winpty npm.cmd install", True),
        ("echo npm.cmd install", False),
        ("cmd /c npm install", True),
        ("CMD.EXE /C npm install", True),
        ('cmd.exe //c "npm install"', True),
        ('cmd /d /s /c "set CI=1 && npm install"', True),
        ('cmd /d/s/c"npm install"', True),
        (r'cmd /c "C:\Program Files\nodejs\npm.cmd" install', True),
        (r'cmd /d /s /c ""C:\Program Files\nodejs\npm.cmd" install"', True),
        ('powershell -NoProfile -ExecutionPolicy Bypass -Command "cd web; npm install"', True),
        ("powershell.exe npm install", True),
        ("pwsh -nop -c npm install", True),
        (f"pwsh -EncodedCommand {ENCODED}", True),
        (f"powershell -w hidden -e {ENCODED}", True),
        ('echo "npm install" | pwsh -Command -', True),
        ("wsl npm install", True),
        ('echo "npm install" | wsl', True),
        ('wsl.exe -d Ubuntu -- bash -c "npm install"', True),
        ("cmd /c echo npm install", False),
        ('cmd /c "rem npm install"', False),
        ("cmd npm install", False),
        ('pwsh -c "Write-Host npm install"', False),
        ("pwsh -File run.ps1 'npm install'", False),
        ("pwsh -EncodedCommand é", False),
        ("wsl --install npm install", False),
        ("wsl echo npm install", False),
    ],
)
def test_a_windows_shell_is_seen_into_from_any_other(line, runs, grammar):
    assert fires("npm install", line, grammar) == runs


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("rm -rf", "Remove-Item -Recurse -Force dist", True),
        ("rm -rf", "gci dist | ri -r -fo", True),
        ("rm -rf", "rm -rf dist", True),
        ("rm -rf dist", r"rm .\dist\ -Recurse -Force -ErrorAction SilentlyContinue", True),
        ("rm -rf", "cmd /c rd /s /q dist", True),
        ("rm -r", "rm -Force a.txt", False),
        ("rm -rf", "Remove-Item dist -Recurse -Force:$false", False),
        ("rm -rf", "Remove-Item dist -Recurse -Force -WhatIf", False),
        ("rm", "Remove-Item Env:CI", False),
        ("Remove-Item -Recurse", "del dist -recurse", True),
        ("remove-item -recurse", "Remove-Item -Force dist", False),
        ("Stop-Process", "stop-process -Name node", True),
        ("Stop-Process", "Get-Help Stop-Process", False),
        ("del", "del a.txt", True),
        ("tee", "Set-Content a.txt b", False),
        ("pytest", "uv.exe run pytest", False),
        ("pytest", "py -3 -m pytest -q", False),
        ("wait-on", "wait-on tcp:3000", True),
        ("pytest", "UV run pytest", False),
        ("git push --force", "git.exe -C web push -f", True),
        ("gradlew build", r".\gradlew.bat build", True),
        ("MSBuild", "MSBuild.exe shop.sln", True),
        ("deploy.ps1", r"pwsh -File .\deploy.ps1", True),
        ("deploy.ps1", "fly deploy", False),
        ("python.exe", "python a.py", False),
    ],
)
def test_a_pattern_may_name_either_spelling(pattern, line, expected):
    assert fires(pattern, line, Grammar.POWERSHELL) == expected


@pytest.mark.parametrize(
    "line",
    [
        r"& 'C:\Program Files\nodejs\npm.cmd' install",
        r"C:\nodejs\npm.cmd install",
        r".\npm install",
        "$out = npm install",
        r"Set-Location C:\shop\; npm install",
    ],
)
def test_a_line_that_no_posix_shell_could_run_is_read_as_powershell(line):
    assert fires("npm install", line, Grammar.POSIX)


@pytest.mark.parametrize("line", ["NPM install", r"echo a\; npm install", "start-all 'npm' x"])
def test_a_posix_line_keeps_its_own_rules(line):
    assert not fires("npm install", line, Grammar.POSIX)


@pytest.mark.parametrize("line", ["<#\nnpm install\n#>", "@'\nit's\nnpm install\n'@ | sc a.md"])
def test_powershells_comments_and_texts_are_no_commands_in_a_posix_tool(line):
    assert not fires("npm install", line, Grammar.POSIX)


def test_a_windows_folder_shows_the_systems_shell():
    assert grammar_at(r"C:\shop") == Grammar.POWERSHELL
    assert grammar_at(r"\\server\shop") == Grammar.POWERSHELL
    assert grammar_at("/mnt/c/shop") == Grammar.POSIX


def writes_of(world, line):
    (world.project / "web").mkdir(exist_ok=True)
    site = Site(str(world.project), [str(world.project)], "main")
    return Action(site, line=line, grammar=Grammar.POWERSHELL).writes


@pytest.mark.parametrize(
    ("line", "written"),
    [
        (
            r"Set-Content web\x a; ac -Value a -LiteralPath y; 'a' | Out-File -Enc utf8 z",
            "web/x y z",
        ),
        ("ls > x; ls 2>> y; 'a' *>z; ls | tee w", "x y z w"),
        ("New-Item x; ni -Path web -Name y -ItemType File -Force", "x web/y"),
        ("Remove-Item x, y -Force; del z; Clear-Content w", "x y z w"),
        ("Copy-Item x web; cp -Destination y -Path x", "web/x y"),
        (r"Move-Item x y; Rename-Item web\a b", "y x web/b web/a"),
        ("(Get-Content x -Raw) -replace 'a', 'b' | Set-Content x -NoNewline", "x"),
        (r"$p = Join-Path $PWD 'web\x'; [IO.File]::WriteAllText($p, $t.Trim())", "web/x"),
        ("ni -Path:x; ni (Join-Path web a y)", "x web/a/y"),
        ("wsl --cd web rm x; cmd /c 'start /d web git rm y'", "web/x web/y"),
        (r"cmd /c 'copy web\x'", "x"),
        ("iwr https://example.com -OutFile x", "x"),
        (r"git rm web\x", "web/x"),
        (r"Set-Location -Path .\web; ni x; sl ..; ni y", "web/x y"),
        ("Push-Location web; ni x; Pop-Location; ni y", "web/x y"),
        ("(cd web); ni x; cd..; ni y", "web/x y"),
        ("$a, $b = 'x', 'y'; ni $b; $c = 'x'; $c += 'y'; ni $c", ""),
        ("pwsh -wd web -c 'ni x'; Start-Job { cd web }; ni y", "web/x y"),
        ("Start-Process git 'rm x' -WorkingDirectory web; ni y", "web/x y"),
        (r"cmd /c 'cd /d web & echo a>x & del /q y & cd.. & copy /y a z'; ni w", "web/x web/y z w"),
        (r"cmd /c 'type nul > x & ren web\a b & move c web'", "x web/b web/a web/c c"),
        ("ls > $null; ls 2>&1; echo a>x; Write-Host '>' x; cmd /c 'dir >NUL 2>&1'", ""),
        (r"ni $env:TEMP\x; ni $unknown; ni (Get-Name); cmd /c 'del %TEMP%\x'; ni $HOME\x", ""),
        ("cd $elsewhere; ni x", ""),
        (r"ni web -ItemType Directory; rm Env:X; ni HKCU:\x; rm x -WhatIf; gc x", ""),
        (r"Remove-Item web -Recurse -Include *.log; .\install.ps1 a b; sc.exe query x", ""),
    ],
)
def test_the_files_that_a_line_writes(world, line, written):
    assert [write.path for write in writes_of(world, line)] == written.split()


@pytest.mark.parametrize(
    "line",
    [
        r"Set-Content C:\Shop\web\x a",
        r"cd c:/shop/web; 'a' > .\x",
        r"cmd /c 'cd /d C:\SHOP\web && del x'",
        r"ni D:\shop\y; ni \\server\shop\y; ni ..\shop\web\x",
    ],
)
def test_the_files_of_a_project_on_a_drive(line):
    site = Site(r"C:\shop", [r"C:\shop"], "main")
    action = Action(site, line=line, grammar=Grammar.POWERSHELL)
    assert [write.path for write in action.writes] == ["web/x"]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("Set-Content x 'a $b'", "a $b"),
        ('Set-Content x -Value "a`nb", c', "a\nb\nc"),
        ("@'\r\nit's\r\n'@ | Out-File x", "it's"),
        ('$n = \'b\'; $t = @"\na "$n"\n"@\nAdd-Content x $t', 'a "b"'),
        ("echo a > x", "a"),
        ("New-Item x -Value a", "a"),
        ("[System.IO.File]::WriteAllText('x', 'a', [Text.UTF8Encoding]::new($false))", "a"),
        ("cmd /c 'echo a b>> x'", "a b"),
        ("Set-Content x $unknown", ""),
        ("'a' -replace 'a', 'b' | Set-Content x", ""),
    ],
)
def test_written_text_is_known_where_it_is_literal(world, line, text):
    (write,) = writes_of(world, line)
    assert write.edit.new_text == text


PIECES = [
    *"&|;(){}[]'\"`^$@<>#,=+-.%\\\n ",
    *"$( @( @{ @' '@ @\" \"@ <# #> << && || :: --% $a $a= ${ 2>&1 /c -c -e -Path -Path: in".split(),
    *" cmd | pwsh | wsl | iex | start | if | for | switch | rm | ni | cp | ren | cd ".split("|"),
    *" bash | sudo | echo | npm.cmd | Join-Path |[IO.File]::Delete(| find | -exec ".split("|"),
]


@pytest.mark.parametrize("grammar", [Grammar.POSIX, Grammar.POWERSHELL, Grammar.CMD])
def test_no_line_raises(world, grammar):
    chance = random.Random(7)
    site = Site(str(world.project), [str(world.project)], "main")
    for _ in range(3000):
        line = "".join(chance.choices(PIECES, k=chance.randint(1, 25)))
        action = Action(site, line=line, grammar=grammar)
        assert all(step.words for step in action.steps), line


@pytest.mark.parametrize("grammar", [Grammar.POSIX, Grammar.POWERSHELL, Grammar.CMD])
def test_no_damaged_line_raises(grammar):
    chance = random.Random(7)
    site = Site(r"C:\shop", [r"C:\shop"], "main")
    for line in (POWERSHELL_INSTALLS + POWERSHELL_OTHERS + CMD_INSTALLS + CMD_OTHERS) * 10:
        at = chance.randint(0, len(line))
        damaged = line[:at] + chance.choice(PIECES) + line[at + chance.choice((0, 1, 5, 99)) :]
        action = Action(site, line=damaged, grammar=grammar)
        assert all(step.words for step in action.steps), damaged


def test_powershell_finds_nothing_in_any_quoted_text_or_comment():
    chance = random.Random(7)
    for _ in range(500):
        text = "npm install".join("".join(chance.choices(PIECES, k=6)) + ";" for _ in range(2))
        escaped = text.replace("`", "``").replace('"', '`"').replace("$", "`$")
        for line in (
            "git commit -m '" + text.replace("'", "''") + "'",
            f'git commit -m "{escaped}"',
            "git commit -m @'\n" + text.replace("'@", "") + "\n'@",
            "<# " + text.replace("#>", "") + " #>",
            "ls # " + text.replace("\n", ""),
        ):
            assert not fires("npm install", line, Grammar.POWERSHELL), line
            assert fires("npm install", f"{line}\nnpm install", Grammar.POWERSHELL), line


def work_for(line, grammar):
    """In calls of functions, and in characters of the words that were found."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        found = commands(line, grammar)
    finally:
        sys.setprofile(None)
    return calls + sum(len(word) for words in found for word in words)


@pytest.mark.parametrize("grammar", [Grammar.POWERSHELL, Grammar.CMD])
def test_the_work_grows_in_step_with_the_line(grammar):
    chance = random.Random(7)
    units = ["cmd /c ", "iex ", "$a='iex $a;';iex $a$a;", "$a=$a+$a+'b';", "$a=$a,$a,'b';"]
    units += ["".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(100)]
    for unit in units:
        assert work_for(unit * 240, grammar) < 6 * work_for(unit * 60, grammar), unit


# It only parses. For each line: its errors, and each command's words, with null for a computed one.
REAL_PARSER = """
$lines = Get-Content -Raw -Encoding utf8 lines.json | ConvertFrom-Json
$read = foreach ($line in $lines) {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
    $found = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    $commands = @(foreach ($command in $found) {
        ,@(foreach ($word in $command.CommandElements) {
            switch ($word.GetType().Name) {
                StringConstantExpressionAst { $word.Value }
                CommandParameterAst { $word.Extent.Text }
                default { $null }
            }
        })
    })
    @{ errors = $errors.Count; commands = $commands }
}
ConvertTo-Json -Depth 5 -EscapeHandling EscapeNonAscii $read
"""


def as_the_real_parser_reads(lines, folder):
    put_pwsh_on_the_path()
    (folder / "lines.json").write_text(json.dumps(lines), encoding="utf-8")
    command = ["pwsh", "-NoProfile", "-NonInteractive", "-Command", REAL_PARSER]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def as_we_read(line):
    parser = powershell._Parser(line, 0, ())
    parser.read_block("")
    found = [[" ".join(given.words()) for given in arguments] for _, arguments in parser.found]
    return [words for words in found if words]


def test_powershell_itself_finds_the_same_commands_and_words(world):
    # It also lists the commands of a block that is never called, and splits after `--%` later.
    apart = ("$later", "Write-Output {", "npm --%")
    lines = [line for line in POWERSHELL_INSTALLS + POWERSHELL_OTHERS if not line.startswith(apart)]
    for line, real in zip(lines, as_the_real_parser_reads(lines, world.project), strict=True):
        ours = as_we_read(line)
        assert real["errors"] == 0, line
        assert len(ours) == len(real["commands"]), line
        for words in real["commands"]:
            assert any(agree(words, found) for found in ours), (line, words)


def agree(real, ours):
    return len(real) == len(ours) and all(a in (None, b) for a, b in zip(real, ours, strict=True))
