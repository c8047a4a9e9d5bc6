-- +goose Up

-- One hash chain per tenant. Only body is evidence: every other column repeats
-- or seals it, and verification holds each to that.
CREATE TABLE evidence (
    tenant    text COLLATE "C" NOT NULL,
    seq       bigint NOT NULL,
    kind      text NOT NULL,
    type      text NOT NULL,
    body      bytea NOT NULL,
    prev      bytea NOT NULL,
    hash      bytea NOT NULL,
    signature bytea NOT NULL,
    PRIMARY KEY (tenant, seq)
);
CREATE INDEX evidence_keys ON evidence (tenant, seq) WHERE type = 'keys';

-- Snapshots and policies, once for each tenant that has them.
CREATE TABLE evidence_part (
    tenant  text COLLATE "C" NOT NULL,
    digest  bytea NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (tenant, digest)
);

-- The decision code of each build, as gzipped WebAssembly.
CREATE TABLE evidence_kernel (
    digest  bytea PRIMARY KEY,
    content bytea NOT NULL
);

-- Source text, beside the chain so that it can be erased.
CREATE TABLE evidence_excerpt (
    tenant    text COLLATE "C" NOT NULL,
    digest    bytea NOT NULL,
    salt      bytea,
    text      bytea,
    erased_by bigint,
    PRIMARY KEY (tenant, digest)
);

-- +goose StatementBegin
CREATE FUNCTION evidence_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'evidence is append-only: % refused', TG_OP;
END
$$;
-- +goose StatementEnd

-- An excerpt changes once: it is emptied, by an erasure event that names it.
-- +goose StatementBegin
CREATE FUNCTION evidence_erase_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.erased_by IS NULL AND NEW.salt IS NULL AND NEW.text IS NULL
        AND (NEW.tenant, NEW.digest) = (OLD.tenant, OLD.digest)
        AND EXISTS (
            SELECT FROM evidence
            WHERE tenant = NEW.tenant AND seq = NEW.erased_by AND type = 'excerpt.erased'
              AND position(convert_to(encode(NEW.digest, 'hex'), 'UTF8') IN body) > 0)
    THEN
        RETURN NEW;
    END IF;
    RAISE EXCEPTION 'evidence is append-only: % refused', TG_OP;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON evidence
    FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON evidence_part
    FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON evidence_kernel
    FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse();
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON evidence_excerpt
    FOR EACH STATEMENT EXECUTE FUNCTION evidence_refuse();
CREATE TRIGGER erase_only BEFORE UPDATE ON evidence_excerpt
    FOR EACH ROW EXECUTE FUNCTION evidence_erase_only();

-- Without ALWAYS, session_replication_role = replica would skip them.
ALTER TABLE evidence ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE evidence_part ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE evidence_kernel ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE evidence_excerpt ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE evidence_excerpt ENABLE ALWAYS TRIGGER erase_only;

-- The rest is derived from the chain, for listing, and can be rebuilt.

CREATE TABLE listing_event (
    tenant  text COLLATE "C" NOT NULL,
    seq     bigint NOT NULL,
    time    timestamptz NOT NULL,
    kind    text COLLATE "C" NOT NULL,
    type    text COLLATE "C" NOT NULL,
    once    uuid, -- 128 bits of a digest of the tenant, the type and the idempotency key
    repo_id bigint,
    pr      bigint,
    commit  text COLLATE "C",
    actor   text COLLATE "C",
    refers  bigint,
    PRIMARY KEY (tenant, seq)
);
CREATE INDEX listing_event_type ON listing_event (tenant, type, seq);
CREATE INDEX listing_event_rare_kind ON listing_event (tenant, kind, seq) WHERE kind NOT IN ('verdict', 'enforcement');
CREATE INDEX listing_event_actor ON listing_event (tenant, actor, seq) WHERE actor IS NOT NULL;
-- Nearly every append writes to these. A first column that tells rows apart saves it most comparisons.
CREATE INDEX listing_event_once ON listing_event (once) WHERE once IS NOT NULL;
CREATE INDEX listing_event_repo ON listing_event (repo_id, tenant, seq) WHERE repo_id IS NOT NULL;
CREATE INDEX listing_event_pr ON listing_event (pr, repo_id, seq) WHERE pr IS NOT NULL;
CREATE INDEX listing_event_commit ON listing_event (commit) WHERE commit IS NOT NULL;
CREATE INDEX listing_event_refers ON listing_event (refers, tenant) WHERE refers IS NOT NULL;

-- A label is "name=value", in one column so that the planner knows how rare each is.
-- The mask is a Bloom filter of the event's labels and repository. With it, a scan
-- for one label passes over events that fail another filter, without looking each up.
CREATE TABLE listing_label (
    tenant text COLLATE "C" NOT NULL,
    label  text COLLATE "C" NOT NULL,
    seq    bigint NOT NULL,
    mask   bigint NOT NULL,
    PRIMARY KEY (tenant, label, seq) INCLUDE (mask)
);

-- How many events of a type bore a label, or none, on a UTC day, and the first and
-- last seq among them. Repository 0 and the empty type stand for all.
CREATE TABLE listing_count (
    tenant  text COLLATE "C" NOT NULL,
    repo_id bigint NOT NULL,
    type    text COLLATE "C" NOT NULL,
    name    text COLLATE "C" NOT NULL,
    day     date NOT NULL,
    value   text COLLATE "C" NOT NULL,
    events  bigint NOT NULL,
    first   bigint NOT NULL,
    last    bigint NOT NULL,
    PRIMARY KEY (tenant, repo_id, type, name, day, value)
) WITH (fillfactor = 70);
