"""Programming languages, by the files that show a project to use one."""

import os
from itertools import islice

_MOST_FILES = 500
# name -> names, or endings, of files in the project's top folder
LANGUAGES = {
    "python": ("pyproject.toml", "requirements.txt", ".py"),
    "typescript": ("tsconfig.json", ".ts"),
    "javascript": ("package.json", ".js"),
    "go": ("go.mod", ".go"),
    "rust": ("Cargo.toml", ".rs"),
    "java": ("pom.xml", "build.gradle", ".java"),
    "kotlin": (".kts", ".kt"),
    "ruby": ("Gemfile", ".rb"),
    "php": ("composer.json", ".php"),
    "swift": (".swift", ".xcodeproj"),
    "c#": (".csproj", ".sln"),
    "c++": ("CMakeLists.txt", ".cpp", ".cc"),
    "c": (".c",),
    "elixir": ("mix.exs",),
    "dart": ("pubspec.yaml",),
    "scala": ("build.sbt",),
}


def languages_in(folder: str) -> set[str]:
    try:
        with os.scandir(folder) as entries:
            # One text is quicker to search than many names. No name holds a slash.
            names = "".join(f"{entry.name}/" for entry in islice(entries, _MOST_FILES))
    except (OSError, ValueError):
        return set()
    found = set()
    for language, endings in LANGUAGES.items():
        for ending in endings:
            if f"{ending}/" in names:
                found.add(language)
    return found
