-- Format 1. A change here is a new format, and needs a step that upgrades this one.

CREATE TABLE recorded_sessions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL,
    timestamp REAL NOT NULL, -- seconds since the epoch
    summary TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX recorded_sessions_by_time ON recorded_sessions (timestamp, id);
CREATE INDEX recorded_sessions_by_user ON recorded_sessions (user, timestamp, id);

CREATE TABLE recorded_details (
    number INTEGER PRIMARY KEY REFERENCES recorded_sessions,
    session TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE journal (
    number INTEGER PRIMARY KEY,
    user TEXT NOT NULL,
    account TEXT NOT NULL,
    created_at INTEGER NOT NULL, -- microseconds since the epoch
    id TEXT NOT NULL,
    subject TEXT,
    tags TEXT NOT NULL, -- JSON
    body TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX journal_by_time ON journal (user, account, created_at);
CREATE INDEX journal_by_subject ON journal (user, account, subject, created_at)
    WHERE subject IS NOT NULL;

CREATE TABLE journal_tags (
    user TEXT NOT NULL,
    account TEXT NOT NULL,
    tag TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    number INTEGER NOT NULL REFERENCES journal,
    PRIMARY KEY (user, account, tag, created_at)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    user TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
) STRICT;
