"""Two people, a bare remote and real git."""

PNPM = "Use pnpm, not npm."
SHORT = "Keep files under 400 lines."
LONG = "Keep files under 800 lines."
TABS = "Indent shell scripts with tabs."


def test_a_team_shares_pulls_edits_rejects_branches_and_reverts(author, mate):
    pnpm, size, tabs = map(author.remember, (PNPM, SHORT, TABS))
    author.run("guard", pnpm)
    author.run("share", pnpm, size, tabs)
    author.push()
    author.sync_cleanly()
    assert author.gets() == [TABS, SHORT, PNPM]

    mate.pull()
    assert "this repository shares 3 cards" in mate.new_session().notice
    assert mate.new_session() == {}
    assert not mate.is_denied("npm install")
    shown = mate.sync_cleanly()
    assert SHORT in shown
    assert "Its guard stops `npm`" in shown
    assert mate.gets() == [TABS, SHORT, PNPM]
    assert PNPM in mate.is_denied("npm install")

    name = author.file_of(size).name
    author.run("edit", size, "--text", LONG)
    author.run("reject", tabs)
    assert author.git("status", "--porcelain") == ""
    assert author.gets() == [LONG, PNPM]
    author.run("sync")
    assert author.file_of(size).name == name
    author.push()
    author.sync_cleanly()

    mate.pull()
    assert mate.gets() == [LONG, PNPM]
    mate.sync_cleanly()
    assert mate.cards() == []

    mate.git("checkout", "-qb", "trial")
    mate.file_of(pnpm).unlink()
    mate.git("commit", "-qam", "Try without")
    assert mate.gets() == [LONG]
    assert not mate.is_denied("npm install")
    mate.sync_cleanly()
    mate.git("checkout", "-q", "main")
    assert mate.gets() == [LONG, PNPM]
    assert mate.is_denied("npm install")

    mate.git("revert", "--no-edit", "HEAD")
    mate.git("push", "-q")
    author.pull()
    for person in (author, mate):
        assert person.gets() == [TABS, SHORT, PNPM]
        person.sync_cleanly()


def shared_by(author, mate, *texts):
    ids = list(map(author.remember, texts))
    author.run("share", *ids)
    author.push()
    mate.pull()
    mate.run("sync", "--yes")
    return ids


def test_a_file_holds_only_the_card_and_an_edit_changes_one_line(author):
    card = author.remember(SHORT, "--when-path", "src/**", "--when-word", "refactor")
    author.run("guard", card, "--path", "vendor/**", "--contains", " x, y", "--once")
    author.run("share", card)
    assert author.file_of(card).read_text() == (
        "---\ntype: rule\nscope:\n- project\n"
        "when:\n  paths:\n  - src/**\n  words:\n  - refactor\n"
        "guard:\n  path:\n  - vendor/**\n  contains:\n  - ' x, y'\n  strength: once\n"
        f"---\n\n{SHORT}\n"
    )
    author.push()
    author.run("edit", card, "--text", LONG)
    author.run("sync")
    assert author.git("diff", "--shortstat").endswith("1 insertion(+), 1 deletion(-)")


def test_two_people_sharing_at_once_merge_and_get_a_common_rule_once(author, mate):
    ours = author.remember(PNPM, "--when-word", "install")
    theirs = mate.remember(PNPM)
    mate.run("guard", theirs)
    author.run("share", ours, author.remember(SHORT))
    mate.run("share", theirs, mate.remember(TABS))
    author.push()
    mate.push()
    author.pull()
    for person in (author, mate):
        assert person.gets() == [TABS, SHORT, PNPM]
        assert person.is_denied("npm ci")
        person.sync_cleanly()
    author.run("reject", ours)
    author.run("sync")
    assert len(list(author.project.glob(".culi/*"))) == 2


def test_triggers_and_guards_that_a_teammate_adds_travel_back(author, mate):
    (card,) = shared_by(author, mate, PNPM)
    author.new_session()
    mate.run("edit", card, "--when-path", "web/**")
    assert "`culi sync` writes it" in mate.run("guard", card, "--pattern", "yarn")
    assert mate.is_denied("yarn add x")
    mate.run("sync")
    mate.push()
    author.pull()
    start = author.new_session()
    assert PNPM not in start.context
    assert "with 1 guard" in start.notice
    assert author.is_denied("yarn add x")
    read = author.tell("PostToolUse", tool_name="Read", tool_input={"file_path": "web/a.ts"})
    read = read or author.tell("PreToolUse", tool_name="Read", tool_input={"file_path": "web/a.ts"})
    assert PNPM in read.context


def test_rejecting_anothers_card_or_guard_is_for_oneself(author, mate):
    pnpm, size = shared_by(author, mate, PNPM, SHORT)
    author.run("guard", pnpm)
    author.run("sync")
    author.push()
    mate.pull()
    assert "for you alone" in mate.run("reject", size)
    assert "for you alone" in mate.run("guard", pnpm, "--off")
    mate.sync_cleanly()
    author.run("edit", size, LONG)
    author.run("sync")
    author.push()
    mate.pull()
    assert mate.gets() == [PNPM]
    assert not mate.is_denied("npm ci")
    mate.run("approve", size)
    assert mate.gets() == [LONG, PNPM]


def test_an_edit_that_a_teammate_overtook_is_shown_and_not_written(author, mate):
    (card,) = shared_by(author, mate, SHORT)
    mate.run("edit", card, "Keep files under 600 lines.", "--pin")
    author.run("edit", card, LONG)
    author.run("sync")
    author.push()
    mate.pull()
    assert mate.gets() == [LONG]
    assert "Yours was not written: Keep files under 600 lines." in mate.run("sync")
    assert LONG in mate.file_of(card).read_text()
    assert "pinned: true" in mate.file_of(card).read_text()


def test_an_edit_never_brings_back_a_removed_file(author, mate):
    size, _ = shared_by(author, mate, SHORT, PNPM)
    mate.run("edit", size, LONG)
    author.run("reject", size)
    author.run("sync")
    author.push()
    mate.pull()
    mate.sync_cleanly()
    assert mate.gets() == [PNPM]


def test_a_card_that_its_author_lost_to_a_teammates_removal_stays_gone(author, mate):
    size, _ = shared_by(author, mate, SHORT, PNPM)
    mate.file_of(size).unlink()
    mate.push()
    author.pull()
    author.sync_cleanly()
    assert author.gets() == [PNPM]
    author.run("approve", size)
    assert author.gets() == [SHORT, PNPM]


def test_a_running_session_hears_of_a_pull_at_its_next_prompt(author, mate):
    size, tabs = shared_by(author, mate, SHORT, TABS)
    mate.start("long")
    author.run("edit", size, LONG)
    author.run("reject", tabs)
    author.run("share", author.remember(PNPM))
    author.run("sync")
    author.push()
    mate.pull()
    context = mate.prompt("go on", "long").context
    assert f"no longer apply:\n- The card [{tabs}]" in context
    assert LONG in context
    assert PNPM in context
    assert mate.prompt("go on", "long").context == ""


def test_sharing_withdraws_nothing_from_a_running_session(author):
    card = author.remember(SHORT)
    author.start("long")
    author.run("share", card)
    assert author.prompt("go on", "long").context == ""


def test_each_worktree_has_the_cards_of_its_own_files(author, mate):
    (card,) = shared_by(author, mate, SHORT)
    other = mate.root / "other"
    mate.git("worktree", "add", "-q", other, "-b", "other")
    (other / "src").mkdir()
    file = other / ".culi" / mate.file_of(card).name
    file.write_text(file.read_text().replace("400", "800"))
    assert LONG in mate.start("a", cwd=other / "src").context
    assert mate.gets() == [SHORT]


def test_leaving_gives_back_only_ones_own_cards(author, mate):
    shared_by(author, mate, SHORT)
    mate.run("share", mate.remember(PNPM))
    mate.run("sync", "--leave")
    assert mate.gets() == [PNPM]
    assert len(list(mate.project.glob(".culi/*"))) == 2


def test_exports_of_the_first_release_are_followed_and_stale_imports_go(author, mate):
    size, tabs, _ = map(author.remember, (SHORT, TABS, PNPM))
    author.run("export", "--dir", ".culi")
    author.push()
    mate.pull()
    assert "`culi sync`" in mate.run("import", ".culi")
    author.run("edit", size, LONG)
    author.run("reject", tabs)
    author.run("export", "--dir", ".culi")
    author.push()
    mate.pull()

    assert "someone has removed or changed it" in mate.run("export", "--dir", ".culi")
    assert mate.git("status", "--porcelain") == ""
    for person in (mate, author):
        person.sync_cleanly()
        assert person.gets() == [LONG, PNPM]
        person.run("export", "--dir", ".culi")
        assert person.git("status", "--porcelain") == ""

    author.run("reject", size)
    author.run("sync")
    author.push()
    mate.pull()
    assert mate.gets() == [PNPM]


def test_whoever_exported_all_their_projects_counts_as_having_shared(author):
    size, _ = map(author.remember, (SHORT, PNPM))
    author.run("export", "--dir", ".culi", "--all")
    author.run("sync", "--yes")
    author.run("reject", size)
    assert "Removed .culi/shop/keep-files" in author.run("sync")


def test_an_export_leaves_out_what_left_a_folder_outside_git(author, mate, tmp_path):
    size = author.remember(SHORT)
    folder = tmp_path / "drive"
    author.run("export", "--dir", folder)
    mate.run("import", folder)
    author.run("reject", size)
    author.run("export", "--dir", folder)
    mate.run("export", "--dir", folder)
    assert list(folder.iterdir()) == []


def test_an_export_writes_again_what_only_it_had_taken_out(author):
    size = author.remember(SHORT)
    for command in ("approve", "reject", "approve"):
        author.run(command, size)
        author.run("export", "--dir", "cards")
        author.push()
    assert len(list(author.project.glob("cards/*"))) == 1


def test_git_tells_an_export_what_was_removed_before_imports_were_recorded(author, mate):
    file = author.write("size.md", SHORT)
    author.push()
    file.unlink()
    author.push()
    mate.pull()
    mate.add(SHORT, origin="import")
    mate.run("export", "--dir", ".culi")
    assert mate.git("status", "--porcelain") == ""
