"""What a scan lists as repeated, on made-up sessions."""

import pytest

ONE_RULE = {
    "English": [
        "Never add co-author lines to commits.",
        "don't put a co-author line in the commit",
        "I told you, no co-author lines in commit messages",
        "why is there a co-author line in the commit?",
        "please stop adding co-author lines",
    ],
    "a tool": ["no, we use pnpm here", "use pnpm, not npm", "always use pnpm instead of npm"],
    "asking first": [
        "never deploy without asking me",
        "don't deploy unless I tell you to",
        "stop deploying on your own",
        "I didn't ask you to deploy, wait for my go",
        "ask before you deploy",
    ],
    "a language": [
        "always reply in Dutch",
        "answer me in dutch please",
        "why English? I want Dutch",
        "speak Dutch to me",
        "again: Dutch, not English",
    ],
    "a tool and its rival": [
        "no, we use uv here",
        "don't use pip, use uv",
        "why pip again? uv please",
        "always install with uv",
        "I told you: uv, not pip",
    ],
    "a ban": [
        "never add emojis to the code",
        "stop writing emojis everywhere",
        "no emojis please",
        "remove these emojis, I don't want emojis in my code",
        "do not put emojis in code",
    ],
    "a ban and its cure": [
        "don't add signed-off-by lines to commits",
        "remove the Signed-Off-By trailer, never add it",
        "stop putting signed-off-by in the commit",
        "commit without the signed-off line, always",
    ],
    "German": ["Schreib immer Kommentare auf Englisch.", "Kommentare bitte immer auf Englisch"],
    "French": ["Utilise toujours des imports absolus.", "désormais, imports absolus partout"],
    "Spanish": ["Nunca hagas push a main.", "no hagas push directo a main"],
    "Russian": ["Всегда пиши комментарии на английском.", "комментарии пиши на английском языке"],
    "Chinese": ["以后提交信息一律用英文。", "提交信息请用英文"],
    "Japanese": ["コミットメッセージは必ず英語で書いて。", "今後コミットメッセージは英語にして"],
    "Korean": ["커밋 메시지는 항상 영어로 작성해", "앞으로 커밋 메시지를 영어로 써줘"],
    "Hindi": ["हमेशा टिप्पणी अंग्रेज़ी में लिखो", "आगे से टिप्पणी अंग्रेज़ी में ही लिखो"],
}
NO_RULE = [
    "fix it",
    "commit and push",
    "don't commit yet",
    "do not push",
    "the login page always shows a spinner",
    "should we always squash the commits?",
    "warning: never call render twice",
    "12:04:11 worker: do not retry the upload",
    "Review the open changes for bugs. Never modify any files. Report each finding with its "
    "severity and its line.",
    "es ist immer noch kaputt",
    "corrige el error y haz push",
    "テストを実行してください",
    "这次先不要提交代码",
    "항상 테스트를 돌려야 하나요?",
]


def repeats(world, turns):
    for number, words in enumerate(turns):
        world.session().user(f"task {number}").agent("Done.").user(words)
    return world.json("scan", world.root / "transcripts")["repeated"]


@pytest.mark.parametrize("language", ONE_RULE)
def test_a_rule_in_different_words_is_one_row(world, language):
    wordings = ONE_RULE[language]
    (row,) = repeats(world, wordings)
    assert row["sessions"] == len(wordings)
    assert row["text"] in wordings


def test_tasks_questions_logs_and_templates_are_not_listed(world):
    assert repeats(world, NO_RULE * 2) == []


@pytest.mark.parametrize(
    "turns",
    [
        ["always use pnpm, not npm", "always use npm, not pnpm"],
        ["never push to main", "push to main"],
        ["never commit without asking me", "commit without asking me"],
        ["always ask before you commit", "don't ask before you commit"],
        ["never commit without asking me", "never push without asking me"],
        ["never commit without asking me", "commit and push", "I told you to commit"],
        ["never add comments", "don't delete comments"],
        ["always reply in Dutch", "always write commits in Dutch"],
        ["always reply in Dutch", "not Dutch", "translate the footer to Dutch"],
        ["always run the linter", "fix the linter", "the linter crashed"],
        ["always use the deploy skill", "make sure to use the skill"],
        ["never resize the sidebar, honestly", "don't cache the avatar images, honestly"],
        ["always squash commits", "never squash commits"],
        ["always run the linter", "always run the migrations"],
    ],
)
def test_opposite_or_unrelated_orders_are_no_repeat(world, turns):
    assert repeats(world, turns) == []


def test_the_most_repeated_rule_comes_first(world):
    turns = ["always squash commits"] * 2 + ["use tabs instead of spaces"] * 3
    assert [row["sessions"] for row in repeats(world, turns)] == [3, 2]


def test_a_rule_of_one_session_is_no_repeat(world):
    world.session().corrected().corrected()
    assert repeats(world, []) == []
