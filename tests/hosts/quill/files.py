from types import MappingProxyType

from culi_learn.hosts.files import SKILLS, Files, Format


class QuillFiles(Files):
    context_names = ("QUILL.md",)
    instruction_patterns = ("QUILL.md",)
    project_folders = (".quill",)
    formats = MappingProxyType(
        {
            "skill": Format(f".quill/{SKILLS}"),
            "command": Format(".quill/spells/*.toml", has_name=False, toml_body_key="spell"),
            "agent": Format(".quill/familiars/*.md"),
        }
    )


FILES = QuillFiles
