from tests.hosts.agents import Claude, Codex, Gemini, Quill
from tests.hosts.copilot.agent import Copilot
from tests.hosts.cursor.agent import Cursor
from tests.hosts.opencode.agent import OpenCode
from tests.hosts.pi.agent import Pi

AGENTS = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "cursor": Cursor,
    "copilot": Copilot,
    "opencode": OpenCode,
    "pi": Pi,
    "quill": Quill,
}
