-- +goose Up

-- The keys of agents. A secret is 128 random bits, so a plain digest of it is safe to keep.
CREATE TABLE agent_key (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant     text NOT NULL,
    name       text NOT NULL,
    digest     bytea NOT NULL UNIQUE,
    repos      bigint[], -- null for all of the tenant's, now and later
    issued_by  text NOT NULL,
    issued_at  timestamptz NOT NULL DEFAULT now(),
    used_at    timestamptz,
    revoked_at timestamptz
);
CREATE UNIQUE INDEX agent_key_by_name ON agent_key (tenant, name) WHERE revoked_at IS NULL;

-- The key of the tokens that agents get for fetching a whole diff. It is apart
-- from every other secret, so that rotating one never makes an honest token wrong.
CREATE TABLE claim_secret (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    secret   bytea NOT NULL
);

INSERT INTO claim_secret (secret) VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));
