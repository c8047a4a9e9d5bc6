-- +goose Up

-- Who is signed in to the console. Neither column is of use without the
-- browser's cookie, which is stored nowhere.
CREATE TABLE console_session (
    id      bytea PRIMARY KEY,
    sealed  bytea NOT NULL,
    expires timestamptz NOT NULL
);

-- The latest verification that the console started on each chain, for any replica to show.
CREATE TABLE console_verification (
    tenant     text PRIMARY KEY,
    actor      text NOT NULL,
    length     bigint NOT NULL,
    verified   bigint NOT NULL,
    state      text NOT NULL,
    detail     text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);
