"""Words that say how far a rule reaches: this project, or all of them."""

import re

_EVERYWHERE = (
    r"(?i)\b(?:"
    r"(?:all|every|any|each|other|across)\W+(?:\w+\W+){0,3}"
    r"(?:projects?|repos?|repositor\w+|codebases?)"
    r"|everywhere|anywhere|global(?:ly)?"
    r"|(?:whatever|whichever|matter (?:the|which|what)) (?:the )?(?:project|repo)"
    r"|überall|(?:all|jede)\w* (?:\w+ )?(?:projekt|repo)\w*"
    r"|partout|tous (?:\w+ )?projets"
    r"|(?:todos|tutti) (?:\w+ ){0,2}(?:proyectos|projetos|progetti)"
    r"|всех (?:\w+ )?проект\w*|везде"
    r"|(?:mọi|tất cả(?: các)?) dự án"
    r")\b"
    r"|所有.{0,4}[项項]目|每个项目|任何项目|全局|(?:全て|すべて|どの|全)の?プロジェクト"
    r"|모든 ?프로젝트"
)
_ALL_OVER_THIS_ONE = r"(?i)\b(?:everywhere|anywhere|globally) (?:\w+ ){0,2}(?:this|the|our|here)\b"
_THIS_PROJECT = r"(?i),?\s+(?:(?:in|for) this (?:repo|repository|project|codebase)\b|here(?=\W*$))"


def says_everywhere(said: str) -> bool:
    beyond_this_project = re.sub(_ALL_OVER_THIS_ONE, "", said)
    return re.search(_EVERYWHERE, beyond_this_project) is not None


def without_this_project(text: str) -> str:
    return re.sub(_THIS_PROJECT, "", text)
