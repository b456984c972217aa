"""The English in which a rule names a file, a branch, a step or an exception.

These are parts of regular expressions, to be matched in any case. `§0`, `§1` and so on stand for
code spans.
"""

SPAN = r"§\d+"
OR = r"(?:,? (?:or|nor|and) |, |/)"

OPENING = (
    r"(?:(?:important|note|rule|critical|warning|remember|please|also|and|so|just)[:,!]? )*"
    r"(?:(?:you|we|agents?|the agent) )?"
)
NEVER = (
    r"(?:(?:must|should) never|never|do not|don'?ts?|must not|mustn't|should not|shouldn't|avoid"
    r"|stop|no)(?: ever)?:?"
)
ALWAYS = r"(?:(?:always|must|should|only|make sure to|be sure to|remember to|first) )*"
BY_HAND = r"(?:directly|manually|by hand|straight|yourself)"

# What may follow a rule and change nothing.
HARMLESS_END = (
    rf"(?:,? (?:{BY_HAND}|here|ever|again|anymore|first|locally|please|at all|instead"
    r"|under any circumstances|(?:in|for) (?:this|the) (?:repo|repository|project|codebase)))*"
)
REASON = r"(?:because|since|as|so|it|it's|they|they're|that's|these|those)\b.*"
# What may follow a rule and limit it.
CONDITION = r"(?:unless|except|if|when|whenever|while|until|without|outside|other than|but|only)\b"
PERMISSION = (
    r"\b(?:ask\w*|approv\w*|permission|told|tells?|request\w*|confirm\w*|says?|consent|instruct\w*"
    r"|on your own|automatically)\b"
)
# Wherever one of these stands in a card, its rule may not hold always.
EXCEPTION = (
    r"\b(?:unless|except|exceptions?|if|when|whenever|while|until|during|outside|otherwise|but|only"
    r"|fine|ok|okay|allowed|acceptable|may|can|usually|normally|generally|sometimes|try to"
    r"|where possible|apart from|other than)\b"
)
LEADING_CONDITION = r"(?:if|when|whenever|while|for|in|on|inside|during|after|before|outside)\b"

EDITING = (
    r"(?:hand[- ])?(?:edit(?:s|ed|ing)?|modif(?:y|ied|ying)|chang(?:es?|ed|ing)|touch(?:ed|ing)?"
    r"|alter(?:ed|ing)?|overwrit(?:e|ten|ing)|writ(?:e|ing)|make (?:any )?(?:changes|edits))"
)
UNTOUCHABLE = r"(?:read[- ]only|off[- ]limits|frozen)"
FOLDER = r"(?:folders?|director(?:y|ies)|dir|tree)"
INSIDE = r"(?:under|in|inside|within|below|beneath|matching|to)"
BEFORE_A_FOLDER = r"\b(?:under|inside|below|beneath|(?:files?|anything) in) $"
FILE_ENDINGS = frozenset(
    "md mdx rst txt json jsonc yaml yml toml ini cfg conf xml csv lock sum mod env sql graphql "
    "proto html css scss js jsx mjs cjs ts tsx vue svelte py pyi ipynb go rs java kt rb php swift "
    "cs c h cc cpp ex exs dart scala sh tf gradle snap po pbxproj".split()
)
FILE_NAMES = frozenset(
    "Makefile Dockerfile Gemfile Procfile LICENSE CODEOWNERS VERSION CHANGELOG README "
    "node_modules".split()
)
LOCK_FILES = ("*.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum")
CHANGELOGS = ("CHANGELOG*", "CHANGES*", "changelog*", ".changeset/")
# Code that is too short to be sought as it is: `any` is also in "company".
AS_WRITTEN = {
    "any": (": any", "as any", "<any>"),
    "print": ("print(",),
    "eval": ("eval(",),
    "alert": ("alert(",),
    "panic": ("panic(", "panic!("),
    "unwrap": (".unwrap(",),
}

BRANCH_NAMES = r"(?:main|master|trunk|develop|dev|staging|production)"
MAIN_BRANCHES = ("main", "master")

_A = r"(?:(?:an?|the|each|every|any|your) )?(?:new )?"
_WORK = r"(?: (?:your |any |the )?(?:changes|code|work|anything))?"
_PULL_REQUEST = r"(?:pull[- ]requests?|PRs?)"
_OPENING = (
    r"(?:open(?:ing)?|creat(?:e|ing)|rais(?:e|ing)|submit(?:ting)?|mak(?:e|ing)|send(?:ing)?)"
)
# The steps of working with a repository -> their patterns. The more specific come first.
STEPS = {
    rf"force[- ]push(?:es|ing)?{_WORK}": ("git push --force", "git push -f"),
    r"amend(?:ing)?(?: (?:a )?commits?)?": ("git commit --amend",),
    rf"merg(?:e|ing) {_A}{_PULL_REQUEST}": ("gh pr merge",),
    rf"(?:{_OPENING} )?{_A}{_PULL_REQUEST}": ("gh pr create",),
    rf"(?:{_OPENING} )?{_A}(?:merge requests?|MRs?)": ("glab mr create",),
    rf"(?:{_OPENING} )?{_A}(?:git |auto-?)?commit(?:s|ting)?{_WORK}": ("git commit",),
    rf"{_A}(?:git )?push(?:es|ing)?{_WORK}": ("git push",),
}
FLAGS = {"--no-verify": ("git commit --no-verify", "git push --no-verify")}


def _scripts(*names: str) -> list[str]:
    runners = ("make", "npm run", "pnpm", "yarn", "bun run", "just", "task", "mise run")
    return [f"{runner} {name}" for name in names for runner in runners]


def _listed(text: str) -> list[str]:
    return text.split(",")


_ALL_CHECKS = _scripts("check", "ci", "verify")
_THE = r"(?:all )?(?:the )?(?:full |whole |unit )?"
# A task that names no command -> the usual ways to do it.
TASKS = {
    rf"{_THE}lint(?:s|ers?|ing)?(?: checks?| (?:the|your) (?:code|changes))?": (
        *_scripts("lint"),
        *_listed(
            "ruff check,eslint,flake8,pylint,biome,oxlint,golangci-lint,go vet,cargo clippy,"
            "rubocop,mix credo,swiftlint,ktlint,phpcs,shellcheck,deno lint,pre-commit run,"
            "turbo lint,turbo run lint,nx lint,next lint,gradlew lint,gradlew check,tox,nox"
        ),
        *_ALL_CHECKS,
    ),
    rf"{_THE}test(?:s| suite| (?:the|your) (?:code|changes))?": (
        *_scripts("test"),
        *_listed(
            "pytest,unittest,tox,nox,jest,vitest,mocha,playwright test,node --test,deno test,"
            "go test,gotestsum,cargo test,cargo nextest,rspec,rake test,rails test,mix test,"
            "mvn test,mvn verify,mvnw test,gradle test,gradlew test,gradlew check,dotnet test,"
            "swift test,phpunit,ctest,bazel test,flutter test,turbo test,turbo run test,nx test,"
            "python manage.py test"
        ),
        *_ALL_CHECKS,
    ),
    rf"{_THE}format(?:ters?|ting)?(?: (?:the |your )?(?:code|changes))?": (
        *_scripts("format", "fmt"),
        *_listed(
            "ruff format,black,prettier,biome,gofmt,go fmt,cargo fmt,mix format,deno fmt,"
            "dotnet format,clang-format,pre-commit run"
        ),
    ),
    rf"{_THE}type[- ]?check(?:s|er|ing)?": (
        *_scripts("typecheck", "type-check"),
        *_listed("tsc,vue-tsc,mypy,pyright,ty check"),
        *_ALL_CHECKS,
    ),
}
