"""The schema, as ordered steps. Step N makes format version N; a released step never changes.

Times are Unix seconds.
"""

_VERSION_1 = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE projects (id TEXT PRIMARY KEY, name TEXT NOT NULL, root TEXT NOT NULL);
CREATE TABLE aliases (alias TEXT PRIMARY KEY, project TEXT NOT NULL);
CREATE INDEX aliases_by_project ON aliases (project);

-- What must never be read. `kind` is session, transcript, project, folder or dictation.
CREATE TABLE exclusions (kind TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, value));

CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    offset_bytes INTEGER NOT NULL DEFAULT 0,
    fingerprint TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL DEFAULT '{}',
    file_stamp TEXT NOT NULL DEFAULT '',
    project TEXT NOT NULL DEFAULT '',
    skipped_older INTEGER NOT NULL DEFAULT 0,
    remined_at REAL NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    last_error TEXT NOT NULL DEFAULT '',
    recent_calls TEXT NOT NULL DEFAULT '[]'
);

-- `status` is pending, parked or mined; or, with no words kept, purged, wanted (purged, and asked
-- for again by a re-mine) or forgotten.
CREATE TABLE windows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    transcript TEXT NOT NULL,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    source_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    cue TEXT NOT NULL,
    opening INTEGER NOT NULL,
    size_bytes INTEGER NOT NULL,
    body TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending',
    seen_offline INTEGER NOT NULL DEFAULT 0,
    mined_at REAL
);
CREATE INDEX windows_by_status ON windows (status);
CREATE INDEX windows_by_transcript ON windows (transcript, status);
CREATE INDEX fixes_by_project ON windows (project) WHERE kind != 'turn';
CREATE TABLE window_hashes (hash TEXT PRIMARY KEY, window INTEGER NOT NULL) WITHOUT ROWID;

-- The ledger. `charged_usd` is the reservation until the cost is known.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    day TEXT NOT NULL,
    purpose TEXT NOT NULL,
    charged_usd REAL NOT NULL,
    receipt TEXT NOT NULL
);
CREATE INDEX calls_by_day ON calls (day);

CREATE TABLE cards (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    scope TEXT NOT NULL,
    project TEXT NOT NULL,
    qualifier TEXT NOT NULL,
    status TEXT NOT NULL,
    confidence REAL NOT NULL,
    stated INTEGER NOT NULL,
    origin TEXT NOT NULL,
    hold TEXT NOT NULL,
    note TEXT NOT NULL,
    overrides TEXT NOT NULL,
    replaced_by TEXT NOT NULL,
    failed TEXT NOT NULL,
    worked TEXT NOT NULL,
    failure TEXT NOT NULL,
    created_at REAL NOT NULL,
    changed_at REAL NOT NULL,
    renewed_at REAL NOT NULL,
    said_at REAL NOT NULL
);
CREATE INDEX cards_by_project ON cards (project, status);
-- Small ones, for the hooks.
CREATE INDEX candidates ON cards (id) WHERE status = 'candidate';
CREATE INDEX fixes ON cards (failure) WHERE kind = 'fix';
CREATE INDEX shadowing ON cards (overrides) WHERE overrides != '';
-- Holds `language.words.terms` of each card under its number, so that unspaced scripts match.
CREATE VIRTUAL TABLE card_terms USING fts5 (terms, tokenize = 'unicode61 remove_diacritics 2');

-- The latest change to each card, a deleted one too, in commit order. A running session is told of
-- those past the number that it has seen.
CREATE TABLE changes (number INTEGER PRIMARY KEY AUTOINCREMENT, card TEXT NOT NULL UNIQUE);
CREATE TRIGGER card_added AFTER INSERT ON cards BEGIN
    DELETE FROM changes WHERE card = new.id;
    INSERT INTO changes (card) VALUES (new.id);
END;
CREATE TRIGGER card_changed AFTER UPDATE ON cards
WHEN (old.status, old.text, old.scope, old.qualifier)
    != (new.status, new.text, new.scope, new.qualifier) BEGIN
    DELETE FROM changes WHERE card = new.id;
    INSERT INTO changes (card) VALUES (new.id);
END;
CREATE TRIGGER card_deleted AFTER DELETE ON cards BEGIN
    DELETE FROM card_terms WHERE rowid = old.number;
    DELETE FROM changes WHERE card = old.id;
    INSERT INTO changes (card) VALUES (old.id);
END;

CREATE TABLE evidence (
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    window INTEGER,
    session TEXT NOT NULL,
    at REAL NOT NULL,
    quote TEXT NOT NULL,
    source TEXT NOT NULL,
    wasted_tokens INTEGER NOT NULL,
    UNIQUE (card, window)
);
CREATE INDEX evidence_by_window ON evidence (window);

-- When a session first had a card.
CREATE TABLE deliveries (
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    session TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (card, session)
) WITHOUT ROWID;

-- `pattern` is a command's leading words, such as `git push --force`.
CREATE TABLE guards (
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    pattern TEXT NOT NULL,
    PRIMARY KEY (card, pattern)
);

-- Cards written into a file that a host loads in `folder` ('' for everywhere). While the file is
-- there and the text is the card's, hooks do not deliver the card a second time.
CREATE TABLE exports (
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    folder TEXT NOT NULL,
    file TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (card, host, file)
);

CREATE TABLE observations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    window INTEGER NOT NULL,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    at REAL NOT NULL,
    text TEXT NOT NULL,
    quote TEXT NOT NULL,
    UNIQUE (window, quote)
);

-- Projects whose branches are indexed as patterns, and the tips that have been.
CREATE TABLE watched (project TEXT PRIMARY KEY, looked_at REAL NOT NULL DEFAULT 0);
CREATE TABLE branch_tips (
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    tip TEXT NOT NULL,
    PRIMARY KEY (project, branch)
);

-- Answers kept so that the same input costs no second call, and gives the same bytes.
CREATE TABLE drafts (
    project TEXT NOT NULL,
    purpose TEXT NOT NULL,
    name TEXT NOT NULL,
    input_hash TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, purpose, name)
);
"""

_VERSION_2 = """
-- `triggers` and `drafted_check` are JSON.
ALTER TABLE cards ADD triggers TEXT NOT NULL
    DEFAULT '{"commands": [], "paths": [], "words": [], "always": false}';
ALTER TABLE cards ADD placed_by TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cards ADD drafted_check TEXT NOT NULL DEFAULT '{}';
ALTER TABLE cards ADD offers_guard INTEGER NOT NULL DEFAULT 0;

-- `body` is a check as JSON, and `strength` a `check.Strength`.
CREATE TABLE checks (
    card TEXT PRIMARY KEY REFERENCES cards (id) ON DELETE CASCADE,
    body TEXT NOT NULL,
    strength TEXT NOT NULL,
    set_at REAL NOT NULL
);
INSERT INTO checks
    SELECT card, json_object('pattern', json_group_array(pattern)), 'block', 0
    FROM guards WHERE card IN (SELECT id FROM cards) GROUP BY card;
DROP TABLE guards;
DROP INDEX candidates;
DROP INDEX fixes;

-- Whether the card was active, and not with the agent, when the person said it again.
ALTER TABLE evidence ADD is_miss INTEGER NOT NULL DEFAULT 0;

CREATE TABLE arrivals (
    session TEXT NOT NULL,
    at REAL NOT NULL,
    project TEXT NOT NULL,
    moment TEXT NOT NULL,
    card TEXT NOT NULL,
    why TEXT NOT NULL,
    size_bytes INTEGER NOT NULL,
    UNIQUE (session, at, card)
);

-- What tidying would do to `card`, for the sake of `other`. See `proposals.Proposal`.
CREATE TABLE proposals (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    other TEXT REFERENCES cards (id) ON DELETE CASCADE,
    found_by TEXT NOT NULL,
    missing TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    before TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX proposals_by_card ON proposals (card, other);
CREATE INDEX proposals_by_other ON proposals (other);
-- The cards that a model has compared with their neighbours.
CREATE TABLE compared (card TEXT PRIMARY KEY REFERENCES cards (id) ON DELETE CASCADE);
CREATE TRIGGER card_reworded AFTER UPDATE ON cards
WHEN (old.text, old.scope, old.qualifier) != (new.text, new.scope, new.qualifier) BEGIN
    DELETE FROM proposals WHERE state != 'settled' AND (card = new.id OR other = new.id);
    DELETE FROM compared WHERE card = new.id;
END;
-- The duplicate from which a merge copied it, and with which it is forgotten.
ALTER TABLE evidence ADD copied_from TEXT REFERENCES cards (id) ON DELETE CASCADE;
CREATE INDEX copied_evidence ON evidence (copied_from) WHERE copied_from IS NOT NULL;

-- What a merge has changed, so that a split can undo it: see `store.origins`.
CREATE TABLE origins (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- The person's own say on the cards in a repository's `.culi/`: see `store.teams`.
CREATE TABLE teams (project TEXT PRIMARY KEY, is_joined INTEGER NOT NULL, changed_at REAL NOT NULL);
CREATE TABLE team_choices (
    project TEXT NOT NULL,
    card TEXT NOT NULL,
    is_mine INTEGER NOT NULL,
    is_rejected INTEGER NOT NULL,
    approved TEXT NOT NULL,
    edits TEXT NOT NULL,
    changed_at REAL NOT NULL,
    PRIMARY KEY (project, card)
);

-- By these a restore knows a card again, and which change is the later: see `store.lineage`.
CREATE TABLE births (
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    at REAL NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (card, at, id)
) WITHOUT ROWID;
INSERT INTO births SELECT id, created_at, id FROM cards;
CREATE TABLE part_times (
    card TEXT NOT NULL REFERENCES cards (id) ON DELETE CASCADE,
    part TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (card, part)
) WITHOUT ROWID;
INSERT INTO part_times
    SELECT id, 'standing', changed_at FROM cards WHERE status != 'candidate'
    UNION ALL SELECT id, 'wording', changed_at FROM cards WHERE origin = 'edited'
    UNION ALL SELECT id, 'scope', changed_at FROM cards WHERE origin = 'edited'
    UNION ALL SELECT id, 'check', created_at FROM cards WHERE id IN (SELECT card FROM checks);
CREATE INDEX hashes_by_window ON window_hashes (window);

-- Another number after each change to what hooks read. A count could recur in a restored backup.
CREATE TABLE revision (mark INTEGER NOT NULL);
INSERT INTO revision VALUES (random());
CREATE TRIGGER alias_moved AFTER UPDATE ON aliases WHEN old.project != new.project BEGIN
    UPDATE revision SET mark = random();
END;
""" + "".join(
    f"CREATE TRIGGER revise_{table}_{change} AFTER {change} ON {table} "
    "BEGIN UPDATE revision SET mark = random(); END;"
    for table, changes in (
        ("cards", "insert update delete"),
        ("checks", "insert update delete"),
        ("exports", "insert update delete"),
        ("proposals", "insert update delete"),
        ("teams", "insert update delete"),
        ("team_choices", "insert update delete"),
        ("aliases", "insert delete"),
        ("exclusions", "insert delete"),
    )
    for change in changes.split()
)

STEPS = (_VERSION_1, _VERSION_2)
