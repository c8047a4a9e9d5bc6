-- What the server currently knows of GitHub. The past is in the ledger.

-- +goose Up
CREATE TABLE installation (
    id         bigint PRIMARY KEY,
    account_id bigint NOT NULL,
    login      text NOT NULL,
    tenant     text NOT NULL, -- the account's login at first sight, which outlives a change of name
    active     boolean NOT NULL,
    listed_at  timestamptz, -- when the last listing of its repositories began
    listed     boolean NOT NULL DEFAULT false -- one has finished
);

CREATE TABLE repository (
    id              bigint PRIMARY KEY,
    installation_id bigint NOT NULL REFERENCES installation,
    full_name       text NOT NULL,
    default_branch  text NOT NULL,
    clone_url       text NOT NULL,
    private         boolean NOT NULL,
    active          boolean NOT NULL,
    deleted         boolean NOT NULL DEFAULT false, -- as opposed to hidden from the App
    changed_at      timestamptz NOT NULL DEFAULT now(),
    swept_at        timestamptz,
    survey_due      timestamptz, -- null until the first survey is planned
    survey_cause    text NOT NULL DEFAULT '',
    survey_failure  text NOT NULL DEFAULT '' -- why the last attempt failed, if it did
);
CREATE INDEX repository_by_name ON repository (lower(full_name));
CREATE INDEX repository_by_sweep ON repository (installation_id, swept_at NULLS FIRST) WHERE active;

-- The files of other repositories that a repository's policy has been read from.
CREATE TABLE reliance (
    repo_id bigint NOT NULL,
    source  text NOT NULL, -- a name in the same account, in lower case
    path    text NOT NULL,
    kind    text NOT NULL,
    PRIMARY KEY (source, path, repo_id)
);

-- An evaluation draws a ticket before it asks GitHub anything, so of two
-- results the one with the higher ticket saw the later state.
CREATE SEQUENCE ticket;

-- The latest result of each pull request and merge group.
CREATE TABLE standing (
    tenant        text NOT NULL,
    repo_id       bigint NOT NULL,
    pull          integer NOT NULL,
    merge_group   text NOT NULL, -- the group's commit; empty for the pull request itself
    head          text NOT NULL,
    base          text NOT NULL,
    base_ref      text NOT NULL,
    check_name    text NOT NULL,
    open          boolean NOT NULL,
    ticket        bigint NOT NULL,
    verdict_seq   bigint NOT NULL, -- zero when judging failed
    digest        text NOT NULL,   -- of what the verdict was decided from
    failure       text NOT NULL,
    waived_until  text NOT NULL,   -- the last day of the first waiver to expire
    flagged       boolean NOT NULL, -- it has had a finding that calls for a comment
    note          text NOT NULL,   -- why the last acceptance was turned down
    shown         text NOT NULL,   -- the digest of the check run that GitHub has
    decided_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, repo_id, pull, merge_group)
);
CREATE INDEX standing_by_head ON standing (repo_id, head);
CREATE INDEX standing_open ON standing (repo_id) WHERE open;
CREATE INDEX standing_waived ON standing (waived_until) WHERE open AND waived_until <> '';

-- Who has pushed to a branch or a pull request, and so may not accept its findings.
CREATE TABLE pusher (
    repo_id    bigint NOT NULL,
    ref        text NOT NULL,
    account_id bigint NOT NULL,
    login      text NOT NULL,
    pushed_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (repo_id, ref, login)
);

-- The last tip of each default branch whose arrival was examined.
CREATE TABLE branch_tip (
    repo_id bigint NOT NULL,
    branch  text NOT NULL,
    tip     text NOT NULL,
    PRIMARY KEY (repo_id, branch)
);

-- When failed deliveries were last looked for. It has at most one row.
CREATE TABLE delivery_sweep (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    swept_at timestamptz NOT NULL
);
