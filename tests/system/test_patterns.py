import time

import pytest

from culi_learn.system.globs import longest_literal, matches_name, matches_path
from culi_learn.system.patterns import runs, violated
from culi_learn.system.shell import commands

FORCE = "git push --force"


@pytest.mark.parametrize(
    "line",
    [
        f"rtk {FORCE}",
        f"rtk proxy {FORCE}",
        f"retry --times 3 {FORCE}",
        f"vault-run staging -- {FORCE}",
        f"./scripts/with-token.sh {FORCE}",
        f"sudo quiet /usr/bin/{FORCE}",
        f"quiet sudo -u ci {FORCE}",
        f"quiet bash -c 'cd web && {FORCE}'",
        f"uv run {FORCE}",
        f"docker exec web {FORCE}",
        f"docker exec web sh -c 'git fetch && {FORCE}'",
        f"quiet /bin/bash -c '{FORCE}'",
        f"bash <(echo {FORCE})",
        f"ssh build '{FORCE}'",
        f"bash <<EOF\ncd web\n{FORCE}\nEOF",
        f"sudo bash -euo pipefail <<-'EOF'\n\t{FORCE}\n\tEOF",
        f"sh -s -- one <<EOF\n{FORCE}\nEOF",
        f"cat <<'EOF' | sh\n{FORCE}\nEOF",
        f"zsh <<< '{FORCE}'",
        f"echo '{FORCE}' | bash",
        f"echo '{FORCE}' |\n  tee ran.txt | bash",
        f'printf "cd web\\n{FORCE}\\n" | sh',
        f"source /dev/stdin <<< '{FORCE}'",
        f'bash -c "$(cat <<EOF\n{FORCE}\nEOF\n)"',
        f"bash -c $'ls\\n{FORCE}'",
        f"cat > go.sh <<EOF\n{FORCE}\nEOF\nbash go.sh",
        f"watch -n 5 '{FORCE}'",
        f"flock /tmp/lock -c '{FORCE}'",
        f"PUSH='{FORCE}'; $PUSH origin",
        f"find . -exec ls {{}} \\; -exec {FORCE} \\;",
        f"((cd web; ls) && {FORCE})",
        "echo --force | xargs git push",
        "git push -f",
        "git push -uf origin topic",
        "git push origin +topic",
        "git -c color.ui=never push --force",
    ],
)
def test_the_doing_is_stopped_however_it_is_spelt(line):
    assert violated([FORCE], line)


@pytest.mark.parametrize(
    "line",
    [
        f"echo {FORCE}",
        f"rtk echo {FORCE}",
        f"rtk grep {FORCE}",
        f"man {FORCE}",
        f"git commit -m '{FORCE}'",
        f"tracker create '{FORCE} is banned'",
        f"helper explain {FORCE}",
        f"uv run echo {FORCE}",
        f"cat > notes.sh <<EOF\n{FORCE}\nEOF",
        f"python3 - <<EOF\n{FORCE}\nEOF",
        f"bash count-lines.sh <<EOF\n{FORCE}\nEOF",
        f"bash -n <<EOF\n{FORCE}\nEOF",
        f"echo '{FORCE}' | grep bash",
        f"echo '{FORCE}'; bash",
        f"echo '{FORCE}' || bash",
        f"{FORCE} --dry-run",
        "git push -nf",
        "rtk git push --force-with-lease",
    ],
)
def test_words_that_are_only_data_pass(line):
    assert not violated([FORCE], line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("npm", "rtk npm install"),
        ("npm", "secrets run --env dev -- npm start"),
        ("npm", "npm view left-pad"),
        ("pytest", "rtk pytest"),
        ("rm -rf", "quiet rm -rf build"),
        ("rm -rf", "rm --force -R build"),
        ("rm -rf", "rm -rf logs"),
        ("rm -rf data", "rm -rf build ./data/"),
        ("git add .", "git add ./"),
        ("npm install", "npm i diff"),
        ("npm install -g", "npm install --global tsx"),
        ("git commit --no-verify", "git commit -anm fix"),
        ("git commit", "git commit -m --help"),
        ("git commit", "git commit -m -h"),
        ("git branch -D", "git branch --delete --force old"),
        ("git branch", "git branch topic"),
        ("git checkout", "git checkout status"),
        ("git stash", "git stash"),
        ("git stash", "git stash -m list"),
        ("git stash", "git stash list && git stash pop"),
        ("git stash list", "git stash list"),
        ("git config", "git config user.name Sam"),
        ("git push --dry-run", "git push --dry-run"),
        ("helm install", "helm install shop ./chart --version 2"),
        ("kubectl delete", "kubectl -n prod delete pod web --dry-run=none"),
        ("docker compose down -v", "docker compose -f dev.yml down --volumes"),
        ("make deploy", "make -j4 build deploy"),
        ("prisma migrate reset", "npx prisma migrate reset"),
        ("./deploy.sh", "bash scripts/deploy.sh"),
        ("sed -i", "sed -i.bak s/a/b/ x"),
    ],
)
def test_a_pattern_stops(pattern, line):
    assert violated([pattern], line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("pytest", "uv run pytest"),
        ("pytest", "rtk uv run pytest"),
        ("pytest", "python3.12 -m pytest"),
        ("pytest", "docker compose exec web pytest -x"),
        ("pytest", "pip install pytest"),
        ("pytest", "which pytest"),
        ("pytest", "pytest --version"),
        ("pip install", "uv pip install requests"),
        ("pip install", "rtk uv pip install requests"),
        ("ruff check", "uv run ruff check ."),
        ("npm", "rtk pnpm install"),
        ("npm", "brew install npm"),
        ("npm", "toolbox install npm yarn"),
        ("npm", "scaffold --manager npm shop"),
        ("npm", "./setup.sh npm"),
        ("npm", "npm help install"),
        ("rm", "worktrees rm old"),
        ("rm", "pnpm rm left-pad"),
        ("git add .", "git add ./web"),
        ("rm -rf", "git rm -rf old"),
        ("rm -R build", "rm -R cache"),
        ("git stash", "git stash list"),
        ("git stash", "rtk git stash show -p"),
        ("git stash", "git stash --help"),
        ("git stash", "git stash -h"),
        ("git branch", "git branch -a"),
        ("git tag", "git tag --list 'v*'"),
        ("git config", "git config user.name"),
        ("git clean", "git clean -nd"),
        ("git commit --no-verify", "git commit -m -n"),
        ("git push --no-verify", "git push -n"),
        ("gh pr", "gh pr view 3"),
        ("prisma migrate", "prisma migrate status"),
        ("kubectl apply", "kubectl apply --dry-run=client -f web.yml"),
        ("find -delete", "find . -type l -mindepth 1 -ls"),
        ("make test", "make -C test build"),
        ("make -C web test", "make -C api test"),
        ("bun test", "bun run test"),
        ("", "ls"),
    ],
)
def test_a_pattern_spares(pattern, line):
    assert not violated([pattern], line)


@pytest.mark.parametrize(
    ("pattern", "line", "expected"),
    [
        ("pytest", "uv run --with pytest-cov --python 3.12 pytest -x", True),
        ("pytest", "uv --directory api run python -m pytest", True),
        ("pytest", "rtk uv run pytest", True),
        ("pytest", "docker compose exec web pytest", True),
        ("pytest", ".venv/bin/pytest", True),
        ("ruff check", "uvx --from ruff==0.9 ruff check", True),
        ("eslint", "npx -y eslint@9 .", True),
        ("eslint", "pnpm --filter web exec eslint .", True),
        ("eslint", "yarn eslint .", True),
        ("pnpm lint", "pnpm run lint:css", True),
        ("npm run test", "npm test", True),
        ("make lint", "make format lint", True),
        ("npm run test:unit", "npm run test:e2e", False),
        ("pytest", "uv add pytest", False),
        ("pytest", "uv run --with pytest python seed.py", False),
        ("pytest", "uv run pytest --collect-only", False),
        ("eslint", "pnpm add -D eslint", False),
        ("make lint", "make -n lint", False),
    ],
)
def test_a_run_is_seen_through_runners(pattern, line, expected):
    assert any(runs(pattern, command) for command in commands(line)) == expected


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("generated/", "api/generated/types.ts", True),
        ("generated/", "regenerated/types.ts", False),
        ("api/generated/**", "web/api/generated/types.ts", False),
        ("src/**/*.py", "src/main.py", True),
        ("src/*.py", "src/deep/main.py", False),
        ("*.{ts,tsx}", "web/page.tsx", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("v[0-9].sql", "db/v7.sql", True),
    ],
)
def test_a_glob_matches_as_in_gitignore(glob, path, expected):
    assert matches_path(glob, path) == expected
    assert not expected or longest_literal(glob) in path


def test_a_star_in_a_branch_glob_crosses_slashes():
    assert matches_name("release/*", "release/2/fix")
    assert not matches_name("main", "maintenance")


def test_a_glob_with_many_braces_ends_soon():
    started = time.process_time()
    matches_path("{a,b}" * 200, "ab" * 100)
    assert time.process_time() - started < 1
