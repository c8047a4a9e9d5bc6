-- What keeps verdicts in step with their base branches, and comments within the forge's limits.

-- +goose Up
ALTER TABLE standing
    ADD COLUMN merge_base text NOT NULL DEFAULT '',
    ADD COLUMN inputs text[] NOT NULL DEFAULT '{}', -- the other repositories that were read, in lower case
    ADD COLUMN behind boolean NOT NULL DEFAULT false, -- a merge group whose base is another group
    ADD COLUMN passing boolean NOT NULL DEFAULT true; -- the check that was last posted may let a merge through
CREATE INDEX standing_by_input ON standing USING gin (inputs) WHERE open;

-- Up to when the forge has been asked for events that it did not deliver.
ALTER TABLE repository ADD COLUMN recovered_at timestamptz NOT NULL DEFAULT now();

-- The latest tip that was read of each default branch, and of any other that pull requests go into.
CREATE TABLE base_tip (
    repo_id bigint NOT NULL,
    branch  text NOT NULL,
    tip     text NOT NULL,
    ticket  bigint NOT NULL, -- of the latest reading
    since   bigint NOT NULL, -- the ticket of the first reading of this tip
    PRIMARY KEY (repo_id, branch)
);

-- The comments that were created in the last hour.
CREATE TABLE comment_slot (
    installation_id bigint NOT NULL,
    taken_at        timestamptz NOT NULL
);
CREATE INDEX comment_slot_by_time ON comment_slot (installation_id, taken_at);

-- Sweeps follow every guarded branch from a tip that is known.
INSERT INTO branch_tip (repo_id, branch, tip)
SELECT DISTINCT ON (repo_id, base_ref) repo_id, base_ref, base FROM standing
WHERE open AND merge_group = '' AND check_name = 'plumbgate' AND base <> ''
ORDER BY repo_id, base_ref, ticket DESC
ON CONFLICT DO NOTHING;
