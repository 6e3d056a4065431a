-- +goose Up

-- Times in these two tables are Unix nanoseconds, so that a job that waits for
-- an instant runs neither before it nor a tick after it.

-- One row for each subject that has work to do, now or later.
CREATE TABLE work (
    kind         TEXT NOT NULL,
    key          TEXT NOT NULL,
    installation BIGINT NOT NULL,
    generation   BIGINT NOT NULL DEFAULT 0,      -- counts wakes, to notice one during a run
    due_since    BIGINT,                         -- set from a wake until the end of the run that serves it
    urgent       BOOLEAN NOT NULL DEFAULT FALSE,
    wake_at      BIGINT,                         -- asked for by WakeAt; outlives earlier runs
    wake_urgent  BOOLEAN NOT NULL DEFAULT FALSE,
    retry_at     BIGINT,                         -- asked for by the last run; any wake replaces it
    failures     INTEGER NOT NULL DEFAULT 0,     -- since the last success
    ticket       BIGINT,                         -- the one River job that may run this row
    lane         TEXT,                           -- the River queue of that ticket
    PRIMARY KEY (kind, key)
);
CREATE INDEX work_due ON work (due_since) WHERE due_since IS NOT NULL;
CREATE INDEX work_waiting ON work (urgent, installation, due_since) WHERE due_since IS NOT NULL AND ticket IS NULL;
CREATE INDEX work_ticketed ON work (lane, installation) WHERE ticket IS NOT NULL;
CREATE INDEX work_wake ON work (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX work_retry ON work (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX work_failing ON work (failures) WHERE failures > 0;

-- One row for each write to GitHub in the last hour.
CREATE TABLE spent (
    installation BIGINT NOT NULL,
    at           BIGINT NOT NULL
);
CREATE INDEX spent_recent ON spent (installation, at);
