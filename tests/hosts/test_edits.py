from culi_learn.hosts import registry
from culi_learn.hosts.moment import HookLine, Payload


def test_a_patch_gives_each_files_old_and_new_text():
    patch = "*** Update File: a.py\n@@\n kept\n-old\n+new\n+lines\n*** Delete File: b.py\n"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    assert edits_of("codex", call) == [("a.py", "old", "new\nlines"), ("b.py", "", "")]


def test_replacements_give_their_old_and_new_text():
    one = {"old_string": "old", "new_string": "new"}
    edit = ("a.py", "old", "new")
    assert edits_of("claude", {"tool_input": {"file_path": "a.py", **one}}) == [edit]
    assert edits_of("claude", {"tool_input": {"file_path": "a.py", "edits": [one]}}) == [edit]
    assert edits_of("claude", {"tool_input": {"file_path": "a.py"}}) == []


def edits_of(host, call):
    payload = Payload({"hook_event_name": "PreToolUse", **call}, HookLine([]))
    edits = registry.hook(host).moment(payload).edits
    return [(edit.path, edit.old_text, edit.new_text) for edit in edits]
