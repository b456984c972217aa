"""Programming languages, by their files. Hooks use this."""

import os

from culi_learn.system.paths import is_within
from culi_learn.system.place import ancestors

_MOST_FOLDERS = 200
_DEPENDENCIES = ("node_modules", "vendor", "venv")

# name -> the endings of its source files, and the files at the top of a project that uses it
LANGUAGES = {
    "python": (".py .pyi .ipynb", "pyproject.toml requirements.txt"),
    "typescript": (".ts .tsx .mts .cts", "tsconfig.json"),
    "javascript": (".js .jsx .mjs .cjs", "package.json"),
    "go": (".go", "go.mod"),
    "rust": (".rs", "Cargo.toml"),
    "java": (".java", "pom.xml build.gradle"),
    "kotlin": (".kt .kts", ""),
    "ruby": (".rb", "Gemfile"),
    "php": (".php", "composer.json"),
    "swift": (".swift", ".xcodeproj"),
    "c#": (".cs", ".csproj .sln"),
    "c++": (".cpp .cc .cxx .hpp", "CMakeLists.txt"),
    "c": (".c", ""),
    "elixir": (".ex .exs", ""),
    "dart": (".dart", "pubspec.yaml"),
    "scala": (".scala", "build.sbt"),
}
LANGUAGE_BY_ENDING = {
    ending: language for language, (endings, _) in LANGUAGES.items() for ending in endings.split()
}


def languages_in(folder: str) -> set[str]:
    try:
        return languages_of(os.listdir(folder))
    except (OSError, ValueError):
        return set()


def languages_below(folder: str, top: str) -> set[str]:
    """Those of the folder, of the two levels under it, and of the folders between it and `top`."""
    found: set[str] = set()
    for above in ancestors(os.path.normpath(folder)):
        if is_within(above, top):
            found |= languages_in(above)
    waiting = [(folder, 0)]
    for path, depth in waiting:
        _, folders, files = next(os.walk(path), ("", [], []))
        found |= languages_of(files)
        for name in sorted(folders):
            is_the_projects = not name.startswith(".") and name not in _DEPENDENCIES
            if is_the_projects and depth < 2 and len(waiting) < _MOST_FOLDERS:
                waiting.append((os.path.join(path, name), depth + 1))
    return found


def languages_of(paths: list[str]) -> set[str]:
    # One text is quicker to search than many names.
    names = "\0".join(paths) + "\0"
    found = set()
    for language, (endings, top_files) in LANGUAGES.items():
        for ending in f"{endings} {top_files}".split():
            if f"{ending}\0" in names:
                found.add(language)
    return found
