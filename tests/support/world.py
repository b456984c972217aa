"""One user's machine: a scratch home, repositories, and the real commands."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil

from culi_learn import Options, learn
from culi_learn.cards import creation
from culi_learn.cards.view import describe
from culi_learn.cli.state import snapshot
from culi_learn.queue.lock import worker_lock
from culi_learn.store.card import Card
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from tests.support.sessions import Session
from tests.support.systems import NO_PYTHON, needs

BIN = Path(sysconfig.get_path("scripts"))
DETACHED_WORKER = "culi_learn.cli.detached_worker"
# On a slow machine, a typed command would miss the real hook's deadline.
PATIENT_HOOK = (
    "from culi_learn.hosts.claude import hook; hook._WAIT_SECS = 25\n"
    "from culi_learn.hook.main import run; run()"
)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def complaints(done):
    """The lines on stderr, but for the progress that only a slow machine shows."""
    return [line for line in done.stderr.splitlines() if not re.fullmatch(r"\w+ \d+/\d+", line)]


def git(folder, *arguments):
    needs("git")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    command = ["git", "-C", str(folder), *identity, *map(str, arguments)]
    done = subprocess.run(command, check=True, capture_output=True, encoding="utf-8")
    return done.stdout.strip()


def _is_a_worker(process, home):
    try:
        return process.cwd() == str(home) and DETACHED_WORKER in process.cmdline()
    except (psutil.Error, OSError):  # it has just ended, or is not ours to ask
        return False


class Reply(dict):
    @property
    def context(self):
        """What the model gets."""
        return self.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def notice(self):
        """What the user gets."""
        return self.get("systemMessage", "")

    @property
    def denial(self):
        """Why the tool call must not run."""
        return self.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


class World:
    waits_for_typed_commands = True

    def __init__(self, root):
        self.root = Path(root)
        self.user_home, self.home = self.root / "user", self.root / "culi"
        self.bin = self.root / "bin"  # first on the PATH, for fake clients
        self.project = self.root / "shop"
        for folder in (self.user_home, self.bin, self.project):
            folder.mkdir(parents=True)
        self._sessions = 0

    def repo(self, name="shop", remote=None):
        folder = self.root / name
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "-q", "-b", "main")
        git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
        if remote:
            git(folder, "remote", "add", "origin", remote)
        return folder

    def session(self, name=None, cwd=None, folder=None, **options):
        self._sessions += 1
        path = (folder or self.root / "transcripts") / f"{name or f's{self._sessions:03}'}.jsonl"
        return Session(path, cwd or self.project, **options)

    def configure(self, text):
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(text, encoding="utf-8")

    def learn(self, *sessions, **options):
        """Run the worker in this process."""
        return learn(Options([getattr(s, "path", s) for s in sessions], **options))

    def culi(self, *arguments, env=None, cwd=None, input=""):
        return subprocess.run(
            [BIN / "culi", *map(str, arguments)],
            env=os.environ | (env or {}),
            cwd=cwd or self.project,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )

    def json(self, *arguments, **options):
        return json.loads(self.culi(*arguments, "--json", **options).stdout)

    def hook(self, payload, *arguments, env=None):
        text = payload if isinstance(payload, str) else json.dumps(payload)
        command, env = [BIN / "culi-hook", *arguments], os.environ | (env or {})
        if self.waits_for_typed_commands and '"prompt": "culi: ' in text:
            command = [sys.executable, "-P", "-c", PATIENT_HOOK, *arguments]
        return subprocess.run(
            command, input=text, env=env, capture_output=True, encoding="utf-8", timeout=30
        )

    def tell(self, event, session="s1", cwd=None, host="claude", env=None, **fields):
        """Fire a hook, and return its reply."""
        where = {"session_id": session, "transcript_path": "", "cwd": str(cwd or self.project)}
        done = self.hook({"hook_event_name": event, **where, **fields}, "--host", host, env=env)
        assert (done.returncode, done.stderr) == (0, ""), done
        assert "Traceback" not in self.log()
        return Reply(json.loads(done.stdout or "{}"))

    def see(self, session, event, env=None, **fields):
        """Fire a session's hook. Its worker cannot start, so that the test can run its own."""
        payload = session.payload(event, **fields)
        program = (
            f"import sys; sys.executable = {NO_PYTHON!r}\n"
            "from culi_learn.hook.main import main; main()"
        )
        done = subprocess.run(
            [sys.executable, "-c", program],
            input=json.dumps(payload),
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )
        assert (done.returncode, done.stderr) == (0, ""), done
        assert "Traceback" not in self.log()

    def locked(self):
        """As if another worker were running."""
        Home(self.home).create()
        return worker_lock(Home(self.home))

    def start(self, session="s1", source="startup", **options):
        return self.tell("SessionStart", session, source=source, **options)

    def prompt(self, prompt, session="s1", **options):
        return self.tell("UserPromptSubmit", session, prompt=prompt, **options)

    def add(self, *texts, cwd=None, **fields):
        """Store active cards directly, and return the last one's id."""
        with open_database(Home(self.home)) as db, db.transaction():
            project = db.projects.register(locate(str(cwd or self.project)))
            now = time.time()
            defaults = {"project": project, "status": "active", "stated": True}
            defaults |= dict.fromkeys(("created_at", "changed_at", "renewed_at", "said_at"), now)
            for text in texts:
                card = Card(text, id=creation.unused_id(db, text), **defaults | fields)
                db.cards.save(card)
        return card.id

    def cards(self, status=None):
        with snapshot(Home(self.home)) as db:
            cards = [describe(db, card) for card in db.cards.find()]
        return [card for card in cards if status in (None, card["status"])]

    def rows(self, sql, *values):
        with snapshot(Home(self.home)) as db:
            return [tuple(row) for row in db._sql.rows(sql, *values)]

    def jobs(self, folder="inbox"):
        return sorted((self.home / folder).glob("*.json"))

    def log(self):
        file = self.home / "logs" / "culi.log"
        return file.read_text("utf-8") if file.exists() else ""

    def is_unlocked(self):
        with worker_lock(Home(self.home)) as free:
            return free

    def detached_workers(self):
        """Those that this test's hooks started, known by their working directory."""
        return [process for process in psutil.process_iter() if _is_a_worker(process, self.home)]

    def wait_for_workers(self):
        """A free lock does not show that they have ended: one may not have taken it yet."""
        wait_until(lambda: not self.detached_workers(), 180)

    def wait_until_drained(self):
        wait_until(lambda: not self.jobs())
        self.wait_for_workers()

    def stored_bytes(self):
        return b"".join(file.read_bytes() for file in self.home.rglob("*") if file.is_file())
