"""Commits and branches for tests."""

from tests.support.world import git


def commit(repo, files, message="Change things"):
    """`files` maps a path to its text or bytes, or to None to delete it."""
    for path, content in files.items():
        file = repo / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            file.unlink()
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    git(repo, "add", "-Af")
    git(repo, "commit", "-q", "--allow-empty", "-m", message)


def on_branch(repo, branch, files, message="Change things"):
    """Commit to a branch, made from main if need be, and go back to main."""
    exists = git(repo, "branch", "--list", branch)
    git(repo, "checkout", "-q", *([] if exists else ["-b"]), branch)
    commit(repo, files, message)
    git(repo, "checkout", "-q", "main")


def contents(repo):
    return {file: file.read_bytes() for file in repo.rglob("*") if file.is_file()}
