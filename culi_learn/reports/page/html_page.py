"""Render the figures as one self-contained page."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2


def render(figures: dict[str, Any]) -> str:
    folder = files("culi_learn.reports.page")
    style, script, page = ((folder / f"page.{e}").read_text("utf-8") for e in ("css", "js", "html"))
    # The page's policy lets only this script run, and lets nothing be fetched.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(page)
    return template.render(**figures, style=style, script=script, script_hash=script_hash)
