"""Read dependencies and commands out of a project's manifests. Nothing in them is run."""

import json
import re
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Manifest:
    dependencies: list[str] = field(default_factory=list)
    development: list[str] = field(default_factory=list)
    requires: str = ""  # the version of the language or runtime
    manager: str = ""
    scripts: dict[str, str] = field(default_factory=dict)  # command -> what it runs
    implied: list[str] = field(default_factory=list)  # the tool's usual commands


Near = Collection[str]  # the names of the files beside a manifest, then those at the top

_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_NPM_EVENT = r"(?:pre|post)?(?:install|publish|pack|version)|prepare|prepublishOnly"


def _locked_by(locks: dict[str, str], near: Near) -> str:
    return next((locks[name] for name in near if name in locks), "")


def _package_json(text: str, near: Near) -> Manifest:
    data = json.loads(text)
    manager = data.get("packageManager", "").partition("@")[0] or _locked_by(_NODE_LOCKS, near)
    scripts = data.get("scripts") or {}
    own = {
        f"{manager or 'npm'} run {name}": str(runs)
        for name, runs in scripts.items()
        if not re.fullmatch(_NPM_EVENT, name) and re.fullmatch(r"[\w:./-]+", name)
    }
    node = dict(data.get("engines") or {}).get("node")
    return Manifest(
        [*(data.get("dependencies") or ()), *(data.get("peerDependencies") or ())],
        list(data.get("devDependencies") or ()),
        f"node {node}" if node else "",
        manager,
        own,
        [f"{manager or 'npm'} install"],
    )


def _names(requirements: Any) -> list[str]:
    lines = (line.strip() for line in requirements if isinstance(line, str))
    return [m[0] for line in lines if (m := re.match(r"\w[\w.-]*+(?![+:/])", line))]


def _pyproject(text: str, near: Near) -> Manifest:
    data = tomllib.loads(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry, manager = tool.get("poetry", {}), _locked_by(_PYTHON_LOCKS, near)
    groups = [
        *project.get("optional-dependencies", {}).values(),
        *data.get("dependency-groups", {}).values(),
        *(group.get("dependencies", ()) for group in poetry.get("group", {}).values()),
        poetry.get("dev-dependencies", ()),
    ]
    needed = _names([*project.get("dependencies", ()), *poetry.get("dependencies", ())])
    tools = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy", "tox": "tox"}
    prefix = f"{manager} run " if manager else ""
    python = project.get("requires-python")
    return Manifest(
        [name for name in needed if name != "python"],
        [name for group in groups for name in _names(group)],
        f"python {python}" if python else "",
        manager,
        implied=[prefix + command for name, command in tools.items() if name in tool],
    )


def _cargo(text: str, near: Near) -> Manifest:
    data = tomllib.loads(text)
    workspace = data.get("workspace", {})
    rust = (data.get("package") or workspace.get("package", {})).get("rust-version")
    whole = " --workspace" if workspace.get("members") else ""
    tables = [data, workspace, *data.get("target", {}).values()]
    return Manifest(
        [name for table in tables for name in table.get("dependencies", ())],
        [name for table in tables for name in table.get("dev-dependencies", ())],
        f"rust {rust}" if isinstance(rust, str) else "",
        implied=[f"cargo build{whole}", f"cargo test{whole}"],
    )


def _go_mod(text: str, near: Near) -> Manifest:
    required = "\n".join(map("".join, re.findall(r"(?m)^require\s*(?:\(([^)]*)\)|(.*))", text)))
    direct = re.findall(r"(?m)^[ \t]*(\w\S*) v(?!.*// indirect)", required)
    version = "".join(re.findall(r"(?m)^go \S+", text))
    return Manifest(direct, requires=version, implied=["go build ./...", "go test ./..."])


def _composer(text: str, near: Near) -> Manifest:
    data = json.loads(text)
    scripts = {f"composer {name}": str(runs) for name, runs in data.get("scripts", {}).items()}
    return Manifest(
        list(data.get("require", ())), list(data.get("require-dev", ())), scripts=scripts
    )


def _gemfile(text: str, near: Near) -> Manifest:
    tests = ["bundle exec rspec"] if ".rspec" in near else []
    gems = re.findall(r"""(?m)^[ \t]*gem[ (]+["']([\w.-]+)""", text)
    return Manifest(gems, implied=["bundle install", *tests])


def _pom(text: str, near: Near) -> Manifest:
    entries = (part.partition("</dependency>")[0] for part in text.split("<dependency>")[1:])
    names = [name for entry in entries for name in re.findall(r"<artifactId>([\w.-]+)<", entry)[:1]]
    return Manifest(names, implied=["./mvnw test" if "mvnw" in near else "mvn test"])


def _gradle(text: str, near: Near) -> Manifest:
    names = re.findall(r"""(?:mplementation|api)[ (]+["']([\w.-]+:[\w.-]+)""", text)
    return Manifest(names, implied=["./gradlew test" if "gradlew" in near else "gradle test"])


def _recipes(tool: str, heading: str, text: str) -> Manifest:
    text = re.sub(r"(?ms)^define .*?(?:^endef|\Z)", "", text.replace("\\\n", " "))
    scripts: dict[str, str] = {}
    for names, rest, body in re.findall(rf"(?m)^{heading}(?![:=])(.*)((?:\n[ \t].*)*)", text):
        steps = [line.strip().lstrip("@") for line in body.split("\n")]
        runs = "; ".join(step for step in steps if step and not step.startswith(("#", "echo ")))
        needs, _, comment = rest.partition("#")
        if "=" not in needs:  # that would set a variable for the target
            about = (comment.strip("# "), needs.strip() and f"after {needs.strip()}", runs)
            scripts |= {f"{tool} {name}": "; ".join(filter(None, about)) for name in names.split()}
    return Manifest(scripts=scripts)


def _makefile(text: str, near: Near) -> Manifest:
    return _recipes("make", r"([A-Za-z][\w -]*)::?", text)


def _justfile(text: str, near: Near) -> Manifest:
    return _recipes("just", r"@?([A-Za-z][\w-]*+)(?: [^:\n]*)?:", text)


READERS: dict[str, Callable[[str, Near], Manifest]] = {
    **dict.fromkeys(("Makefile", "makefile", "GNUmakefile"), _makefile),
    **dict.fromkeys(("justfile", "Justfile"), _justfile),
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "requirements.txt": lambda text, near: Manifest(_names(text.splitlines())),
    "tox.ini": lambda text, near: Manifest(implied=["tox"] if "[tox]" in text else []),
    "pytest.ini": lambda text, near: Manifest(implied=["pytest"]),
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "composer.json": _composer,
    "Gemfile": _gemfile,
    "pom.xml": _pom,
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), _gradle),
}
