"""A real PowerShell for tests, where CULI_TEST_PWSH names one."""

import os
import shlex
from pathlib import Path

import pytest

from tests.support.systems import IS_WINDOWS, PWSH

_QUIET = "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off"


def put_pwsh_on_the_path():
    """It may be a script that needs the system's tools, which the scratch PATH lacks."""
    if not PWSH:
        pytest.skip("CULI_TEST_PWSH names no PowerShell")
    if IS_WINDOWS:
        return  # its folder is there already
    wrapper = Path(os.environ["PATH"].split(os.pathsep)[0], "pwsh")
    wrapper.write_text(f'#!/bin/sh\nPATH={os.defpath} {_QUIET} exec {shlex.quote(PWSH)} "$@"\n')
    wrapper.chmod(0o755)
