"""A change to a file, as a hook or a transcript shows it."""


class Edit:
    """What a tool call writes to one file. `path` may be relative to the agent's folder."""

    def __init__(
        self, path: str, new_text: str = "", old_text: str = "", *, is_new_file: bool = False
    ) -> None:
        self.path = path
        self.new_text = new_text
        self.old_text = old_text  # what it replaces, where that is known
        self.is_new_file = is_new_file

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edit) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.path)
