"""Render the figures as one self-contained page."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

import jinja2

from culi_learn.reports.page.figures import Figures
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, write_atomic


def write(home: Home, figures: Figures, destination: Path | None) -> Path:
    """Write the page to a file, into a folder, or else into the home. Returns the file."""
    if destination is None:
        home.create()
        destination = Path(home.report)
    file = destination.expanduser().resolve()
    if file.is_dir():
        file = file / "report.html"
    is_special = file.exists() and not file.is_file()
    if is_special or not file.parent.is_dir():
        raise UsageError(f"{file} cannot be written. Give a plain file in a folder that exists.")
    write_atomic(str(file), render(figures).encode())
    return file


def render(figures: Figures) -> str:
    folder = files("culi_learn.reports.page")
    page = (folder / "page.html").read_text("utf-8")
    style = (folder / "page.css").read_text("utf-8")
    script = (folder / "page.js").read_text("utf-8")
    # The page's policy lets only this script run, and lets nothing be fetched.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(page)
    return template.render(**figures, style=style, script=script, script_hash=script_hash)
