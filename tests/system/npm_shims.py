"""The `.cmd` files that npm writes on Windows."""


def npm_shim(target, interpreter="", flags="", setting=""):
    lines = ["@ECHO off", "GOTO start", ":find_dp0", "SET dp0=%~dp0", "EXIT /b", ":start"]
    lines += ["SETLOCAL", "CALL :find_dp0"]
    if setting:
        lines.append(f"@SET {setting}")
    if not interpreter:
        lines.append(f'"%dp0%\\{target}"   %*')
    else:
        lines += [
            "",
            f'IF EXIST "%dp0%\\{interpreter}.exe" (',
            f'  SET "_prog=%dp0%\\{interpreter}.exe"',
            ") ELSE (",
            f'  SET "_prog={interpreter}"',
            "  SET PATHEXT=%PATHEXT:;.JS;=;%",
            ")",
            "",
            "endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "
            f'"%_prog%" {flags} "%dp0%\\{target}" %*',
        ]
    return "".join(line + "\r\n" for line in lines).encode()
