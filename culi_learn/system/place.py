"""Where a session ran, and the names by which its repository can be recognised later.

Git's files are read directly: this runs in hooks, where starting `git` would cost too much.
"""

import os


class Place:
    """`root` is the repository's top folder, or the plain folder. `aliases` go strongest first."""

    def __init__(self, root: str, aliases: list[str], branch: str = "") -> None:
        self.root, self.aliases, self.branch = root, aliases, branch

    def aliases_of(self, *kinds: str) -> list[str]:
        """The aliases of some kinds, such as `dir`, without the kind."""
        split = (alias.partition(":") for alias in self.aliases)
        return [value for kind, _, value in split if kind in kinds]

    @property
    def name(self) -> str:
        remote = next((alias for alias in self.aliases if alias.startswith("remote:")), None)
        parts = (remote or self.root).replace("\\", "/").rstrip("/").split("/")
        return "/".join(parts[1:][-2:]) if remote else parts[-1] or "unknown"


def locate(folder: str, remote: str = "") -> Place:
    """Identify a folder, which may be gone or on another system. `remote` is what a host saw."""
    remotes = _remote_aliases([remote])
    if not os.path.isabs(folder):
        return Place(folder, [*remotes, "dir:" + folder])
    folder = os.path.realpath(folder)
    for candidate in ancestors(folder):
        # A repository of dotfiles must not swallow every folder below the user's home.
        if candidate != folder and candidate == os.path.realpath(os.path.expanduser("~")):
            break
        if git_dir := _git_dir(candidate):
            place = _repository(candidate, git_dir)
            if not remotes or remotes[0] in place.aliases or os.path.isdir(folder):
                return place
            break
    root = folder.partition(os.path.join(os.sep, ".claude", "worktrees", ""))[0]
    return Place(root, [*remotes, "dir:" + root])


def ancestors(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb") as file:
            return os.fsdecode(file.read(1 << 20)).strip()
    except OSError:
        return ""


def _git_dir(folder: str) -> str:
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(dot_git):
        return os.path.realpath(os.path.join(folder, _read(dot_git).removeprefix("gitdir: ")))
    return dot_git if os.path.isfile(os.path.join(dot_git, "HEAD")) else ""


def _repository(checkout: str, git_dir: str) -> Place:
    common = os.path.normpath(os.path.join(git_dir, _read(git_dir, "commondir")))
    root = os.path.dirname(common) if os.path.basename(common) == ".git" else checkout
    aliases = _remote_aliases(_remote_urls(_read(common, "config")))
    try:
        # Git writes this file once, so it identifies the repository after its folder is renamed.
        born = os.stat(os.path.join(common, "description"))
        aliases.append(f"born:{born.st_ino}:{born.st_mtime_ns}")
    except OSError:
        pass
    folders = [root, checkout, *_worktrees(common)]
    aliases += ["git:" + common, *("dir:" + folder for folder in dict.fromkeys(folders))]
    _, on_branch, branch = _read(git_dir, "HEAD").partition("refs/heads/")
    return Place(root, aliases, branch if on_branch else "")


def _worktrees(common: str) -> list[str]:
    listing = os.path.join(common, "worktrees")
    names = os.listdir(listing)[:200] if os.path.isdir(listing) else []
    links = (_read(listing, name, "gitdir") for name in names)
    return [os.path.dirname(link) for link in links if os.path.isabs(link)]


def _remote_urls(config: str) -> list[str]:
    urls: dict[str, str] = {}
    section = ""
    for line in config.splitlines():
        line = line.strip()
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith('[remote "') and key.strip().lower() == "url":
            urls.setdefault(section.split('"')[1], value.strip().strip('"'))
    # Other remotes (a template, a vendored library) are shared by unrelated repositories.
    return [urls[name] for name in ("origin", "upstream") if name in urls] or [*urls.values()][:1]


def _remote_aliases(urls: list[str]) -> list[str]:
    """One spelling for HTTPS and SSH addresses, without credentials or a port."""
    aliases = []
    for url in filter(None, urls):
        url = url.removeprefix("file://")
        if os.path.isabs(url):
            source = os.path.realpath(url)
            aliases.append("clone:" + (_git_dir(source) or source))
            continue
        _, has_scheme, address = url.rpartition("://")
        host, separator, path = address.partition("/" if has_scheme else ":")
        if separator:
            host = host.rpartition("@")[2].partition(":")[0]
            path = path.partition("?")[0].strip("/").removesuffix(".git")
            aliases.append(f"remote:{host}/{path}".lower())
    return aliases
