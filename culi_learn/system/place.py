"""Where a session ran, and the names by which its repository can be recognised later.

Git's files are read directly: this runs in hooks, where starting `git` would cost too much.
"""

import os
import sys

from culi_learn.system import paths

_WITH_A_PATH = ("dir", "git", "clone", "main", "pool")
_NO_BRANCH = ".invalid"  # what HEAD says where the refs are in a reftable


class Place:
    """`root` is the repository's top folder, or the plain folder. `aliases` go strongest first."""

    def __init__(self, root: str, aliases: list[str], branch: str = "") -> None:
        self.root = root
        self.aliases = aliases
        self.branch = branch
        self.shown: tuple[str, ...] = ()  # aliases that only a tool's output gave
        self.outer_folder = ""  # for a submodule, a folder of the repository that holds it

    @property
    def is_gone(self) -> bool:
        """Whether only its path is left to tell what repository it was."""
        return not (self.aliases_of("git") or os.path.isdir(self.root))

    def showing(self, shown: tuple[str, ...]) -> "Place":
        place = Place(self.root, self.aliases, self.branch)
        place.shown = shown
        return place

    def aliases_of(self, *kinds: str) -> list[str]:
        """The aliases of some kinds, such as `dir`, without the kind."""
        values = []
        for alias in self.aliases:
            kind, _, value = alias.partition(":")
            if kind in kinds:
                values.append(value)
        return values

    def top_of(self, folder: str) -> str:
        """The top of the worktree that holds a folder, which need not be the repository's first."""
        folder = paths.real(folder)
        checkouts = set(map(paths.key, self.aliases_of("dir")))
        for above in ancestors(folder):
            if paths.key(above) in checkouts:
                return above
        return folder

    @property
    def name(self) -> str:
        """`owner/repository` if it has a remote, and else the folder's name."""
        remotes = self.aliases_of("remote")
        if remotes:
            _host, *path = _path_parts(remotes[0])
            return "/".join(path[-2:])
        folders = [*self.aliases_of("pool"), self.root]
        return last_name(folders[0]) or "unknown"


def alias_key(alias: str) -> str:
    """The same for all spellings of an alias."""
    kind, _, value = alias.partition(":")
    if kind in _WITH_A_PATH:
        return f"{kind}:{paths.key(value)}"
    return alias


def last_name(path: str) -> str:
    """Of a folder or a remote."""
    return _path_parts(path)[-1]


def is_fork(origin: str, upstream: str) -> bool:
    """A fork keeps its source's name, and what was made from a template has its own."""
    are_remotes = origin.startswith("remote:") and upstream.startswith("remote:")
    return are_remotes and last_name(origin) == last_name(upstream)


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")


def locate(folder: str, remote: str = "") -> Place:
    """Identify a folder, which may be gone or on another system. `remote` is what a host saw."""
    remotes = remote_aliases([remote])
    if not paths.is_local(folder):
        if paths.SYSTEM != paths.WINDOWS:
            folder = paths.plain(folder)
        return Place(folder, [*remotes, "dir:" + folder])
    folder = paths.real(folder)
    for candidate in ancestors(folder):
        # A repository of dotfiles must not swallow every folder below the user's home.
        if candidate != folder and is_users_home(candidate):
            break
        git_dir = _git_dir(candidate)
        if git_dir:
            place = _repository(candidate, git_dir)
            if not remotes or remotes[0] in place.aliases or os.path.isdir(folder):
                return place
            break
    root = folder.partition(os.path.join(os.sep, ".claude", "worktrees", ""))[0]
    aliases = [*remotes, "dir:" + root]
    if root != folder:
        aliases.append("main:" + root)
    return Place(root, aliases)


def is_users_home(folder: str) -> bool:
    return paths.is_same(folder, paths.real(os.path.expanduser("~")))


def ancestors(folder: str) -> list[str]:
    """A folder and those above it, nearest first."""
    found = [folder]
    while (above := paths.parent(folder)) != folder:
        folder = above
        found.append(folder)
    return found


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb") as file:
            return file.read(1 << 20).decode(sys.getfilesystemencoding(), "surrogateescape").strip()
    except OSError:
        return ""


def _git_dir(folder: str) -> str:
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(dot_git):
        return paths.real(paths.joined(folder, _read(dot_git).removeprefix("gitdir: ")))
    if os.path.isfile(os.path.join(dot_git, "HEAD")):
        return dot_git
    return ""


def _repository(checkout: str, git_dir: str) -> Place:
    common = paths.joined(git_dir, _read(git_dir, "commondir"))
    root = checkout
    if os.path.basename(common) == ".git":  # a worktree belongs to the main checkout
        root = os.path.dirname(common)
    aliases, upstreams = _remotes(_remote_urls(_read(common, "config")))
    try:
        # Git writes this file once, so it identifies the repository after its folder is renamed.
        born = os.stat(os.path.join(common, "description"))
        aliases.append(f"born:{born.st_ino}:{born.st_mtime_ns}")
    except OSError:
        pass
    aliases.append("git:" + common)
    for folder in dict.fromkeys([root, checkout, *_worktrees(common)]):
        aliases.append("dir:" + folder)
    place = Place(root, aliases + upstreams, _branch(git_dir))
    if _is_submodule(checkout, git_dir):
        place.outer_folder = os.path.dirname(checkout)
    return place


def _branch(git_dir: str) -> str:
    """Empty for a detached head."""
    branch = _read(git_dir, "HEAD").partition("refs/heads/")[2]
    if branch != _NO_BRANCH:
        return branch
    from culi_learn.system.reftable import head_in

    return head_in(git_dir).partition("refs/heads/")[2]


def _is_submodule(checkout: str, git_dir: str) -> bool:
    outer, is_module, _ = git_dir.rpartition(os.sep + "modules" + os.sep)
    return bool(is_module) and ".git" in outer and not paths.is_within(git_dir, checkout)


def _worktrees(common: str) -> list[str]:
    listing = os.path.join(common, "worktrees")
    if not os.path.isdir(listing):
        return []
    folders = []
    for name in os.listdir(listing)[:200]:
        dot_git = _read(listing, name, "gitdir")
        if dot_git:  # it is relative with `worktree.useRelativePaths`
            folders.append(paths.parent(paths.joined(os.path.join(listing, name), dot_git)))
    return folders


def _remote_urls(config: str) -> dict[str, str]:
    urls: dict[str, str] = {}
    section = ""
    for line in config.splitlines():
        line = line.strip()
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith('[remote "') and key.strip().lower() == "url":
            url = value.strip().strip('"').replace("\\\\", "\\")
            urls.setdefault(section.split('"')[1], url)
    return urls


def _remotes(urls: dict[str, str]) -> tuple[list[str], list[str]]:
    """The repository's own, and its `upstream` if unrelated repositories may share that."""
    upstreams = remote_aliases([urls.pop("upstream", "")])
    own = remote_aliases([urls.get("origin") or next(iter(urls.values()), "")])
    if own and upstreams and is_fork(own[0], upstreams[0]):
        return own + upstreams, []
    return own, ["upstream:" + alias for alias in upstreams]


def remote_aliases(urls: list[str]) -> list[str]:
    """One spelling for HTTPS and SSH addresses, without credentials or a port."""
    aliases = []
    for url in filter(None, urls):
        url = url.removeprefix("file://")
        if url.startswith("/") or paths.is_local(url):
            aliases.append("clone:" + _source(url))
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


def _source(folder: str) -> str:
    """The git folder that a local clone was made from."""
    source = paths.real_unless_shared(folder)
    if paths.is_on_a_share(source):
        return source
    return _git_dir(source) or source
