"""Run headroom's transcript scanners, and nothing else of it, over the corpus."""

import sys
from pathlib import Path

from headroom.learn.plugins.claude import ClaudeCodePlugin
from headroom.learn.plugins.codex import CodexPlugin

corpus = Path(sys.argv[1])
for folder, scanner in (("claude", ClaudeCodePlugin(corpus)), ("codex", CodexPlugin(corpus))):
    for file in sorted((corpus / folder).glob("*.jsonl")):
        try:
            scanner._scan_session(file)
        except (AttributeError, TypeError) as error:
            print(f"{file.name}: {error}", file=sys.stderr)
