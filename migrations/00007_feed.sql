-- +goose Up

-- How far each chain has been delivered to each receiver: "feed" or "slack".
CREATE TABLE feed_cursor (
    sink   text NOT NULL,
    tenant text COLLATE "C" NOT NULL,
    -- The last event that was dealt with. The hash shows whether the chain still has it.
    seq    bigint NOT NULL,
    hash   bytea NOT NULL,
    time   timestamptz NOT NULL,
    PRIMARY KEY (sink, tenant)
);

-- Null for a key that release 1.0.0 issued, which does not expire.
ALTER TABLE agent_key ADD expires_at timestamptz;
