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

STEPS = (_VERSION_1,)
