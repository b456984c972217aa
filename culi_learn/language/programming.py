"""Programming languages, by the files that show a project to use one."""

import os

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
            names = "".join(f"{entry.name}/" for _, entry in zip(range(500), entries, strict=False))
    except (OSError, ValueError):
        return set()
    return {name for name, marks in LANGUAGES.items() if any(f"{m}/" in names for m in marks)}
