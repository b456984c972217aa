"""What well-known programs do with their arguments. Hooks use this, once a pattern may match."""

# Their arguments are text, files, packages or their own subcommands, and never a command to run.
TAKE_DATA = frozenset(
    # Printing, searching and looking up.
    "echo printf print say logger yes cat bat less more head tail nl wc sort uniq cut tr tee diff "
    "cmp comm grep egrep fgrep zgrep rg ag ack fd fzf sed awk gawk jq yq man info tldr cheat help "
    "apropos whatis which whereis where type hash alias unalias complete compgen history locate "
    "ps pgrep pkill pidof killall kill lsof "
    # The shell's own.
    "cd pushd for case select in test [ [[ : true false export set unset local declare read "
    "return exit "
    # Files.
    "ls tree stat file du mkdir rmdir rm mv cp ln touch chmod chown tar zip unzip rsync scp "
    "basename dirname realpath readlink open xdg-open code vi vim nvim nano emacs curl wget "
    # Packages and versions.
    "apt apt-get apt-cache apt-file dpkg dnf yum rpm apk pacman zypper brew port snap choco winget "
    "scoop pip pip3 gem composer cargo rustup go nvm fnm pyenv rbenv corepack "
    # Tools with subcommands or targets, and interpreters.
    "git gh glab hg svn jj make cmake just task rake mix mvn gradle gradlew dotnet helm terraform "
    "aws gcloud az gsutil systemctl service journalctl node deno ruby perl php java pytest jest "
    "vitest ruff mypy eslint prettier tsc psql mysql sqlite3 culi claude codex gemini".split()
)
# The same, of cmd and PowerShell. These count only as a command's first word.
TAKE_DATA_ON_WINDOWS = frozenset(
    "findstr rem title dir del erase rd md ren rename copy xcopy robocopy move setx tasklist "
    "taskkill notepad sls gc gci gi gcm gps spps ri rni cpi mi ni ac sc clc sl chdir write iex iwr "
    "irm saps py foreach % ?".split()
)
# They run a command in an environment of their own, which is often just what a rule asks for.
LAUNCH_AT_ONCE = frozenset("uvx npx bunx pnpx ssh pnpm yarn bun".split())
ENVIRONMENTS = LAUNCH_AT_ONCE | frozenset(
    "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba tox nox npm bundle mise asdf "
    "volta nix devbox docker docker-compose podman kubectl vagrant".split()
)
# No environment supplies these, so a rule against one holds in all of them.
OF_THE_SYSTEM = frozenset("git gh glab rm sudo".split())
# Nor is a rule with one of these words about how to start a program.
HARMFUL_WORDS = frozenset(
    "reset drop destroy delete downgrade flush purge prune wipe truncate force push publish deploy "
    "release upload".split()
)

LAUNCHING_WORDS = frozenset("-- run exec execute x dlx proxy wrap with call do".split())
WORDS_BEFORE_DATA = frozenset(
    "install uninstall add remove update upgrade use search find query explain describe show list "
    "view doc docs create new init note comment log send ask allow deny block check why "
    "completion completions --help --message --title --body".split()
)
# Programs whose names other tools use for subcommands of their own.
ALSO_SUBCOMMANDS = frozenset(
    "rm mv cp ls cat find grep diff kill make test install open sleep sort patch touch sync go "
    "env time watch tail head tree file clear".split()
)
# As a line's last word, such a name says which tool is meant, and starts nothing.
IDLE_WITHOUT_ARGUMENTS = frozenset(
    "npm npx pnpm bun node deno pip pip3 python python3 uv poetry conda cargo git gh docker podman "
    "kubectl helm terraform brew sudo curl wget sed awk".split()
)

# Flags that mean the same, by program or by program and subcommand.
SAME_FLAGS = {
    "rm": ("-r -R --recursive", "-f --force"),
    "cp": ("-r -R --recursive", "-f --force"),
    "chmod": ("-R --recursive",),
    "chown": ("-R --recursive",),
    "sed": ("-i --in-place",),
    "curl": ("-k --insecure",),
    "git add": ("-A --all", "-f --force", "-u --update", "-p --patch"),
    "git branch": ("-d --delete", "-f --force", "-m --move"),
    "git checkout": ("-f --force",),
    "git clean": ("-f --force",),
    "git commit": ("-n --no-verify", "-a --all", "-m --message", "-s --signoff"),
    "git merge": ("-X --strategy-option",),
    "git pull": ("-r --rebase",),
    "git push": ("-f --force", "-d --delete", "-u --set-upstream"),
    "git rebase": ("-i --interactive",),
    "git stash": ("-u --include-untracked", "-a --all"),
    "git switch": ("-c --create", "-f --force --discard-changes"),
    "git tag": ("-d --delete", "-f --force"),
    "git worktree": ("-f --force",),
    "gh pr": ("-s --squash",),
    "npm": ("-g --global", "-f --force", "-D --save-dev"),
    "pnpm": ("-g --global", "-D --save-dev"),
    "pip": ("-U --upgrade", "-e --editable"),
    "jest": ("-u --updateSnapshot",),
    "vitest": ("-u --update",),
    "docker compose": ("-v --volumes", "-d --detach"),
    "docker-compose": ("-v --volumes", "-d --detach"),
    "docker rm": ("-f --force",),
    "docker system": ("-a --all", "-f --force"),
    "kubectl": ("-A --all-namespaces",),
    "terraform": ("-auto-approve --auto-approve",),
}
# In these, `-name` is one flag and not four.
SINGLE_DASH_WORDS = frozenset("find go gofmt terraform tofu java gcc clang ffmpeg openssl".split())

READING_SUBCOMMANDS = frozenset(
    "list ls show view status get get-url describe info inspect log logs diff history ps top "
    "checks current help".split()
)
# What follows one of these is a name, which may well be `diff` or `logs`.
TAKE_A_NAME = frozenset(
    "install i add remove rm uninstall update upgrade run exec x dlx test build create new init "
    "delete drop destroy start stop restart kill up down apply push pull publish deploy get set "
    "generate check format fmt lint".split()
)
GIT_GROUPS = frozenset(
    "stash remote worktree submodule notes reflog config bisect lfs sparse-checkout".split()
)
# Flags with which a command only reports, beside `--help` and `--dry-run`.
REPORTING_FLAGS = {
    "git add": "-n",
    "git apply": "--check --stat --numstat",
    "git branch": "-l --list --show-current --contains --merged --no-merged --points-at",
    "git clean": "-n",
    "git config": "-l --list --get --get-all --get-regexp",
    "git mv": "-n",
    "git push": "-n",
    "git rebase": "--show-current-patch",
    "git rm": "-n",
    "git tag": "-l --list -n --contains --merged --points-at -v --verify",
    "make": "-n --just-print",
    "just": "-n --list --show",
    "rsync": "-n",
    "pytest": "--collect-only --co",
    "sudo": "-l",
}
# With no more than this many names, these list or look up.
GIT_LISTINGS = {"branch": 0, "tag": 0, "remote": 0, "reflog": 0, "submodule": 0, "config": 1}
GIT_CHANGING_FLAGS = ("--unset", "--edit", "-e", "--set-upstream-to", "--remove-section")
H_IS_NOT_HELP = frozenset("ls df du free sort grep ln chown tar rsync shutdown".split())
