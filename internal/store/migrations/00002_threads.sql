-- +goose Up

-- Columns of type TEXT that are named after a Go type hold it as JSON. The other
-- columns repeat from it what queries select on. Times are Unix seconds.

-- One row.
CREATE TABLE app (redelivered BIGINT NOT NULL);
INSERT INTO app (redelivered) VALUES (0);

CREATE TABLE installations (
    id      BIGINT PRIMARY KEY,
    created BIGINT NOT NULL
);

CREATE TABLE repos (
    id           BIGINT PRIMARY KEY,
    installation BIGINT NOT NULL,
    owner        TEXT NOT NULL,                  -- lower case
    name         TEXT NOT NULL,                  -- lower case
    active       BOOLEAN NOT NULL,               -- the App is installed on it, and not suspended
    stale        BOOLEAN NOT NULL DEFAULT FALSE, -- heed.yml may have changed since it was read
    repo         TEXT NOT NULL,
    settings     TEXT NOT NULL DEFAULT '{}',
    digest       TEXT NOT NULL DEFAULT '{}',
    cursors      TEXT NOT NULL DEFAULT '{}',
    caught_up    BIGINT NOT NULL,                -- when a poll last reached the end of every feed
    behind       BOOLEAN NOT NULL DEFAULT TRUE   -- the last poll did not
);
CREATE INDEX repos_named ON repos (owner, name);
CREATE INDEX repos_installed ON repos (installation);

-- What intake has seen and reconcile has not ruled on.
CREATE TABLE observations (
    id          {{id}},
    repo        BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    observation TEXT NOT NULL
);
CREATE INDEX observations_of ON observations (repo, number, id);

-- Each person's latest everyday comment on a thread. No rule reads the earlier ones.
CREATE TABLE remarks (
    repo    BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    login   TEXT NOT NULL,
    bot     BOOLEAN NOT NULL,
    comment BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (repo, number, login)
) {{keyed}};

-- Every issue that Heed has read.
CREATE TABLE threads (
    repo     BIGINT NOT NULL,
    number   BIGINT NOT NULL,
    state    TEXT NOT NULL,
    live     BOOLEAN NOT NULL,
    reserves BOOLEAN NOT NULL,
    audited  BOOLEAN NOT NULL,
    switch   TEXT,
    face     TEXT NOT NULL,
    reading  TEXT NOT NULL,
    task     TEXT NOT NULL,
    PRIMARY KEY (repo, number)
);
CREATE INDEX threads_live ON threads (repo, number) WHERE live;
CREATE INDEX threads_audited ON threads (repo, number) WHERE audited;
CREATE INDEX threads_reserving ON threads (repo, number) WHERE reserves;
CREATE INDEX threads_switching ON threads (repo) WHERE switch IS NOT NULL;

-- What lists show of each task, so that they decode none. A wait is the time it began, or 0.
CREATE TABLE listings (
    repo     BIGINT NOT NULL,
    number   BIGINT NOT NULL,
    state    TEXT NOT NULL,
    since    BIGINT NOT NULL,
    title    TEXT NOT NULL,
    builder  TEXT NOT NULL,
    priority TEXT NOT NULL,
    goal     BOOLEAN NOT NULL,
    halted   BIGINT NOT NULL,
    held     BIGINT NOT NULL,
    asked    BIGINT NOT NULL,
    directed BIGINT NOT NULL,
    silent   BIGINT NOT NULL,
    rank     BIGINT NOT NULL,
    PRIMARY KEY (repo, number)
);
CREATE INDEX listings_ranked ON listings (repo, state, rank, since, builder);
CREATE INDEX listings_goals ON listings (repo) WHERE goal;
CREATE INDEX listings_waiting ON listings (repo) WHERE halted + held + asked + directed + silent > 0;

CREATE TABLE journal (
    id      {{id}},
    repo    BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    name    TEXT NOT NULL,
    measure TEXT NOT NULL,                       -- with about and took, what the charts count
    about   TEXT NOT NULL,
    took    BIGINT NOT NULL,
    entry   TEXT NOT NULL
);
CREATE INDEX journal_measured ON journal (repo, at, measure, about, took) WHERE measure <> '';
CREATE INDEX journal_of ON journal (repo, number, id);
CREATE INDEX journal_named ON journal (repo, name, at);

CREATE TABLE links (
    repo      BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    kind      TEXT NOT NULL,
    to_repo   BIGINT NOT NULL,
    to_number BIGINT NOT NULL,
    PRIMARY KEY (repo, number, kind, to_repo, to_number)
);
CREATE INDEX links_to ON links (to_repo, to_number, kind);

-- Heed's own comments: those to write, and those written.
CREATE TABLE comments (
    id      {{id}},
    repo    BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    key     TEXT NOT NULL,
    pending BOOLEAN NOT NULL,
    refused BOOLEAN NOT NULL,
    comment TEXT NOT NULL,
    UNIQUE (repo, number, key)
);
CREATE INDEX comments_pending ON comments (repo, number, id) WHERE pending;
CREATE INDEX comments_refused ON comments (repo, id) WHERE refused;

CREATE TABLE pulls (
    repo   BIGINT NOT NULL,
    number BIGINT NOT NULL,
    pull   TEXT NOT NULL,
    PRIMARY KEY (repo, number)
);

-- The commits on which open pull requests need the check: their heads, and their merge groups'.
CREATE TABLE heads (
    repo   BIGINT NOT NULL,
    number BIGINT NOT NULL,
    sha    TEXT NOT NULL,
    PRIMARY KEY (repo, number, sha)
);
CREATE INDEX heads_at ON heads (repo, sha);

-- A digest of the check run last written on a commit.
CREATE TABLE checks (
    repo    BIGINT NOT NULL,
    sha     TEXT NOT NULL,
    name    TEXT NOT NULL,
    written TEXT NOT NULL,
    PRIMARY KEY (repo, sha, name)
);

-- The end of each channel's pause, in Unix nanoseconds. A job's own wait ends at any wake.
CREATE TABLE channels (
    name  TEXT PRIMARY KEY,
    rests BIGINT NOT NULL
);

-- Journal entries that a channel has yet to hear of.
CREATE TABLE notices (
    channel TEXT NOT NULL,
    journal BIGINT NOT NULL,
    PRIMARY KEY (channel, journal)
);

-- Sign-ins and sessions that are over, until they would have expired anyway.
CREATE TABLE tickets (
    id      TEXT PRIMARY KEY,
    expires BIGINT NOT NULL
);
