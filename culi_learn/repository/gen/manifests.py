"""Read dependencies and commands out of a project's manifests. Nothing in them is run."""

import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from xml.etree import ElementTree

from packaging.requirements import InvalidRequirement, Requirement

from culi_learn.redaction.redact import redact
from culi_learn.repository.gen import recipes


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
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy", "tox": "tox"}
# Scripts that npm runs by itself.
_NPM_EVENT = re.compile(r"(?:pre|post)?(?:install|publish|pack|version)|prepare|prepublishOnly")
_SCRIPT_NAME = re.compile(r"[\w:./-]+")
# What pip allows after a requirement: a comment, an option such as `--hash`, or a further line.
_AFTER_REQUIREMENT = re.compile(r"#|\s--|\\$")
_GO_REQUIRE = re.compile(r"(?m)^require\s*(?:\((?P<block>[^)]*)\)|(?P<line>.*))")
_GO_DIRECT_MODULE = re.compile(r"(?m)^[ \t]*(\w\S*) v(?!.*// indirect)")
_GEM = re.compile(r"""(?m)^[ \t]*gem[ (]+["']([\w.-]+)""")
_MAVEN_NAME = re.compile(r"[\w.-]+")  # not a `${property}`
_GRADLE_DEPENDENCY = re.compile(r"""(?:mplementation|api)[ (]+["']([\w.-]+:[\w.-]+)""")


def _manager_by_lock(locks: dict[str, str], near: Near) -> str:
    for name in near:
        if name in locks:
            return locks[name]
    return ""


def _package_json(text: str, near: Near) -> Manifest:
    data = json.loads(text)
    declared = data.get("packageManager", "").partition("@")[0]
    manifest = Manifest(manager=declared or _manager_by_lock(_NODE_LOCKS, near))
    manifest.dependencies += data.get("dependencies") or ()
    manifest.dependencies += data.get("peerDependencies") or ()
    manifest.development += data.get("devDependencies") or ()
    node = dict(data.get("engines") or {}).get("node")
    if node:
        manifest.requires = f"node {node}"
    runner = manifest.manager or "npm"
    for name, runs in (data.get("scripts") or {}).items():
        if _SCRIPT_NAME.fullmatch(name) and not _NPM_EVENT.fullmatch(name):
            manifest.scripts[f"{runner} run {name}"] = str(runs)
    manifest.implied.append(f"{runner} install")
    return manifest


def _requirement_names(entries: Iterable[object]) -> list[str]:
    names = []
    for entry in entries:
        if not isinstance(entry, str):
            continue  # such as a group that includes another
        try:
            names.append(Requirement(entry.strip()).name)
        except InvalidRequirement:
            continue  # such as an option, a path or a bare address
    return names


def _requirements_txt(text: str, near: Near) -> Manifest:
    entries = [_AFTER_REQUIREMENT.split(line.strip())[0] for line in text.splitlines()]
    return Manifest(_requirement_names(entries))


def _pyproject(text: str, near: Near) -> Manifest:
    data = tomllib.loads(text)
    project = data.get("project", {})
    tools = data.get("tool", {})
    poetry = tools.get("poetry", {})
    manifest = Manifest(manager=_manager_by_lock(_PYTHON_LOCKS, near))

    needed = [*project.get("dependencies", ()), *poetry.get("dependencies", ())]
    manifest.dependencies = [name for name in _requirement_names(needed) if name != "python"]

    groups = list(project.get("optional-dependencies", {}).values())
    groups += data.get("dependency-groups", {}).values()
    for group in poetry.get("group", {}).values():
        groups.append(group.get("dependencies", ()))
    groups.append(poetry.get("dev-dependencies", ()))
    for group in groups:
        manifest.development += _requirement_names(group)

    python = project.get("requires-python")
    if python:
        manifest.requires = f"python {python}"
    for name, command in _PYTHON_TOOLS.items():
        if name not in tools:
            continue
        if manifest.manager:
            command = f"{manifest.manager} run {command}"
        manifest.implied.append(command)
    return manifest


def _tox_ini(text: str, near: Near) -> Manifest:
    if "[tox]" in text:
        return Manifest(implied=["tox"])
    return Manifest()  # the file may hold only other tools' settings


def _pytest_ini(text: str, near: Near) -> Manifest:
    return Manifest(implied=["pytest"])


def _cargo(text: str, near: Near) -> Manifest:
    data = tomllib.loads(text)
    workspace = data.get("workspace", {})
    manifest = Manifest(implied=["cargo build", "cargo test"])
    if workspace.get("members"):
        manifest.implied = ["cargo build --workspace", "cargo test --workspace"]
    package = data.get("package") or workspace.get("package", {})
    rust = package.get("rust-version")
    if isinstance(rust, str):  # else it is inherited from the workspace
        manifest.requires = f"rust {rust}"
    for table in (data, workspace, *data.get("target", {}).values()):
        manifest.dependencies += table.get("dependencies", ())
        manifest.development += table.get("dev-dependencies", ())
    return manifest


def _go_mod(text: str, near: Near) -> Manifest:
    manifest = Manifest(implied=["go build ./...", "go test ./..."])
    for require in _GO_REQUIRE.finditer(text):
        modules = require["block"] or require["line"] or ""
        manifest.dependencies += _GO_DIRECT_MODULE.findall(modules)
    version = re.search(r"(?m)^go \S+", text)
    if version:
        manifest.requires = version[0]
    return manifest


def _composer(text: str, near: Near) -> Manifest:
    data = json.loads(text)
    manifest = Manifest(list(data.get("require", ())), list(data.get("require-dev", ())))
    for name, runs in data.get("scripts", {}).items():
        if isinstance(runs, list):  # its steps are about to share a line
            runs = [redact(str(step)) for step in runs]
        manifest.scripts[f"composer {name}"] = str(runs)
    return manifest


def _gemfile(text: str, near: Near) -> Manifest:
    manifest = Manifest(_GEM.findall(text), implied=["bundle install"])
    if ".rspec" in near:
        manifest.implied.append("bundle exec rspec")
    return manifest


def _pom(text: str, near: Near) -> Manifest:
    if "<!ENTITY" in text:
        raise ValueError("Entities can expand a small file until it fills the memory.")
    manifest = Manifest(implied=["mvn test"])
    if "mvnw" in near:
        manifest.implied = ["./mvnw test"]
    for element in ElementTree.fromstring(text.lstrip()).iter():
        tag = element.tag.rpartition("}")[2]  # without its namespace
        if tag == "dependency":
            name = element.findtext("{*}artifactId", "").strip()
            if _MAVEN_NAME.fullmatch(name):
                manifest.dependencies.append(name)
    return manifest


def _gradle(text: str, near: Near) -> Manifest:
    manifest = Manifest(_GRADLE_DEPENDENCY.findall(text), implied=["gradle test"])
    if "gradlew" in near:
        manifest.implied = ["./gradlew test"]
    return manifest


def _makefile(text: str, near: Near) -> Manifest:
    return Manifest(scripts=recipes.of_makefile(text))


def _justfile(text: str, near: Near) -> Manifest:
    return Manifest(scripts=recipes.of_justfile(text))


READERS: dict[str, Callable[[str, Near], Manifest]] = {
    "Makefile": _makefile,
    "makefile": _makefile,
    "GNUmakefile": _makefile,
    "justfile": _justfile,
    "Justfile": _justfile,
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "requirements.txt": _requirements_txt,
    "tox.ini": _tox_ini,
    "pytest.ini": _pytest_ini,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "composer.json": _composer,
    "Gemfile": _gemfile,
    "pom.xml": _pom,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
}
