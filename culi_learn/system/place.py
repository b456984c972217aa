"""Where a session ran, and the names by which its repository can be recognised later.

Git's files are read directly: this runs in hooks, where starting `git` would cost too much.
"""

import os


class Place:
    """`root` is the repository's top folder, or the plain folder. `aliases` go strongest first."""

    def __init__(self, root: str, aliases: list[str], branch: str = "") -> None:
        self.root = root
        self.aliases = aliases
        self.branch = branch

    def aliases_of(self, *kinds: str) -> list[str]:
        """The aliases of some kinds, such as `dir`, without the kind."""
        values = []
        for alias in self.aliases:
            kind, _, value = alias.partition(":")
            if kind in kinds:
                values.append(value)
        return values

    @property
    def name(self) -> str:
        """`owner/repository` if it has a remote, and else the folder's name."""
        remotes = self.aliases_of("remote")
        if remotes:
            _host, *path = _path_parts(remotes[0])
            return "/".join(path[-2:])
        return _path_parts(self.root)[-1] or "unknown"


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")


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
        git_dir = _git_dir(candidate)
        if git_dir:
            place = _repository(candidate, git_dir)
            if not remotes or remotes[0] in place.aliases or os.path.isdir(folder):
                return place
            break
    root = folder.partition(os.path.join(os.sep, ".claude", "worktrees", ""))[0]
    return Place(root, [*remotes, "dir:" + root])


def ancestors(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    found = [folder]
    while os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        found.append(folder)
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
    if os.path.isfile(os.path.join(dot_git, "HEAD")):
        return dot_git
    return ""


def _repository(checkout: str, git_dir: str) -> Place:
    common = os.path.normpath(os.path.join(git_dir, _read(git_dir, "commondir")))
    root = checkout
    if os.path.basename(common) == ".git":  # a worktree belongs to the main checkout
        root = os.path.dirname(common)
    aliases = _remote_aliases(_remote_urls(_read(common, "config")))
    try:
        # Git writes this file once, so it identifies the repository after its folder is renamed.
        born = os.stat(os.path.join(common, "description"))
        aliases.append(f"born:{born.st_ino}:{born.st_mtime_ns}")
    except OSError:
        pass
    aliases.append("git:" + common)
    for folder in dict.fromkeys([root, checkout, *_worktrees(common)]):
        aliases.append("dir:" + folder)
    branch = _read(git_dir, "HEAD").partition("refs/heads/")[2]  # "" for a detached head
    return Place(root, aliases, branch)


def _worktrees(common: str) -> list[str]:
    listing = os.path.join(common, "worktrees")
    if not os.path.isdir(listing):
        return []
    folders = []
    for name in os.listdir(listing)[:200]:
        dot_git = _read(listing, name, "gitdir")
        if os.path.isabs(dot_git):
            folders.append(os.path.dirname(dot_git))
    return folders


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
    usual = [urls[name] for name in ("origin", "upstream") if name in urls]
    return usual or list(urls.values())[:1]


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
        if has_scheme:
            host, separator, path = address.partition("/")
        else:  # git@example.com:acme/shop
            host, separator, path = address.partition(":")
        if separator:
            host = host.rpartition("@")[2].partition(":")[0]
            path = path.partition("?")[0].strip("/").removesuffix(".git")
            aliases.append(f"remote:{host}/{path}".lower())
    return aliases
