"""Claude Code's payloads and replies."""

import os

from culi_learn.hosts.claude import SETTINGS_FILE, config_folder
from culi_learn.hosts.moment import Moment, Payload
from culi_learn.hosts.nested_hook import NestedHook


class ClaudeHook(NestedHook):
    def moment(self, payload: Payload) -> Moment:
        moment = super().moment(payload)
        # Its `cwd` follows the agent around, but a session belongs where it started.
        moment.started_in = os.environ.get("CLAUDE_PROJECT_DIR") or moment.working_folder
        return moment

    def is_scripted(self, payload: Payload) -> bool:
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    def is_duplicate(self, payload: Payload) -> bool:
        """It runs a hook twice when that is both in a plugin and in the settings."""
        is_bare_line_in_a_plugin = "CLAUDE_PLUGIN_ROOT" in os.environ and not payload.line.home
        if not (payload.line.is_plugin or is_bare_line_in_a_plugin):
            return False
        from culi_learn.hosts.nested_entries import is_registered

        return is_registered(os.path.join(config_folder(), SETTINGS_FILE), payload.event)


HOOK = ClaudeHook
