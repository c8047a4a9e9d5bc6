-- +goose Up

-- The server now verifies each chain by itself. A row is the latest attempt,
-- and what is known of the chain whatever became of that attempt.
DROP TABLE console_verification;
CREATE TABLE chain_health (
    tenant      text PRIMARY KEY,
    due_at      timestamptz NOT NULL DEFAULT now(),
    -- The attempt that is under way, if there is one.
    run         text NOT NULL DEFAULT '',
    actor       text NOT NULL DEFAULT '', -- who asked for it; empty for the schedule
    progress    bigint NOT NULL DEFAULT 0,
    heartbeat   timestamptz NOT NULL DEFAULT now(),
    failure     text NOT NULL DEFAULT '', -- why the last attempt did not finish
    -- The last attempt that passed.
    verified_at timestamptz,
    checkpoint  text NOT NULL DEFAULT '',
    replays     text NOT NULL DEFAULT '', -- the tally of the last one that replayed verdicts
    differed    boolean NOT NULL DEFAULT false,
    -- A break, until an attempt passes.
    broken_at   timestamptz,
    break_seq   bigint NOT NULL DEFAULT 0,
    break_cause text NOT NULL DEFAULT ''
);

-- The forms that a session has sent, so that each acts once.
CREATE TABLE console_action (
    id         bytea PRIMARY KEY,
    session_id bytea NOT NULL REFERENCES console_session ON DELETE CASCADE,
    outcome    bytea, -- sealed as the session is; null while the action runs
    created    timestamptz NOT NULL
);
CREATE INDEX console_action_by_session ON console_action (session_id);

ALTER TABLE repository
    ADD survey_tip      text NOT NULL DEFAULT '', -- the default branch's known tip when a survey last began
    ADD surveyed_commit text NOT NULL DEFAULT '', -- the last commit at which the latest recorded survey was found to hold
    ADD surveyed_at     timestamptz;
