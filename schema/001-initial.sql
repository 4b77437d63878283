-- Large values, in parts of at most 1 MiB so that no transaction is large. id is blob · 2²⁰ + part.
CREATE TABLE blob_parts (
    id   INTEGER PRIMARY KEY,
    data BLOB NOT NULL
) STRICT;

-- Blobs that no row refers to: still being written (staged), or waiting to be swept away.
CREATE TABLE loose_blobs (
    blob   INTEGER PRIMARY KEY,
    staged INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Transitions and labels, once for all MDPs that have the same. src/formats/model.h gives the layout.
CREATE TABLE models (
    digest TEXT PRIMARY KEY,
    blob   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- MDPs, experiments and jobs share the columns from owner to created. tags is a JSON list, and search is the name,
-- notes and tags with their case folded.
CREATE TABLE mdps (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    owner   TEXT NOT NULL,
    name    TEXT,
    notes   TEXT,
    tags    TEXT NOT NULL DEFAULT '[]',
    search  TEXT,
    created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    gamma   REAL NOT NULL,
    digest  TEXT NOT NULL REFERENCES models,
    start   INTEGER NOT NULL, -- blob of float64: the initial distribution, then the copies if there are any
    facts   TEXT NOT NULL     -- JSON: counts, the hash, and what was read
) STRICT;
CREATE INDEX mdps_by_digest ON mdps (digest);

CREATE TRIGGER mdps_drop AFTER DELETE ON mdps BEGIN
    DELETE FROM tags WHERE kind = 'mdps' AND id = old.id;
    INSERT INTO loose_blobs (blob) VALUES (old.start);
    DELETE FROM models WHERE digest = old.digest AND NOT EXISTS (SELECT * FROM mdps WHERE digest = old.digest);
END;

CREATE TRIGGER models_drop AFTER DELETE ON models BEGIN
    INSERT INTO loose_blobs (blob) VALUES (old.blob);
END;

CREATE TABLE experiments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    owner      TEXT NOT NULL,
    name       TEXT,
    notes      TEXT,
    tags       TEXT NOT NULL DEFAULT '[]',
    search     TEXT,
    created    TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    reproduces INTEGER -- the experiment whose jobs it repeats
) STRICT;

CREATE TRIGGER experiments_drop AFTER DELETE ON experiments BEGIN
    DELETE FROM tags WHERE kind = 'experiments' AND id = old.id;
END;

CREATE TABLE jobs (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    owner          TEXT NOT NULL,
    name           TEXT,
    notes          TEXT,
    tags           TEXT NOT NULL DEFAULT '[]',
    search         TEXT,
    created        TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    mdp            INTEGER NOT NULL REFERENCES mdps,
    experiment     INTEGER REFERENCES experiments ON DELETE CASCADE,
    algorithm      TEXT NOT NULL,
    state          TEXT NOT NULL DEFAULT 'queued',
    priority       INTEGER NOT NULL,
    seeds          INTEGER NOT NULL,
    finished_seeds INTEGER NOT NULL DEFAULT 0, -- as of when it last stopped
    gap            REAL,                       -- the mean over its runs, as of then
    generation     INTEGER NOT NULL DEFAULT 0, -- counts the changes of its stop
    numerics       INTEGER,                    -- the engine's numerics version
    error          TEXT,
    started        TEXT,
    ended          TEXT
) STRICT;
-- Each serves a filter or an order of the list, and holds the other filters' columns so that counting needs no more.
CREATE INDEX jobs_by_state ON jobs (state, id, algorithm, owner, mdp);
CREATE INDEX jobs_by_algorithm ON jobs (algorithm, id, owner, mdp);
CREATE INDEX jobs_by_owner ON jobs (owner, id, mdp);
CREATE INDEX jobs_by_mdp ON jobs (mdp);
CREATE INDEX jobs_by_experiment ON jobs (experiment) WHERE experiment IS NOT NULL;
CREATE INDEX jobs_by_gap ON jobs (gap, id, state, algorithm, owner, mdp);
CREATE INDEX jobs_by_name ON jobs (name, id, state, algorithm, owner, mdp);
CREATE INDEX jobs_to_search ON jobs (id, search) WHERE search IS NOT NULL;
-- These two give an experiment's progress without reading all of its jobs.
CREATE INDEX jobs_to_tally ON jobs (experiment, state, ended) WHERE experiment IS NOT NULL;
CREATE INDEX jobs_under_way ON jobs (experiment) WHERE started IS NOT NULL AND ended IS NULL;

-- Apart from jobs, whose rows stay small and change often.
CREATE TABLE specs (
    job         INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    seconds     REAL NOT NULL, -- this and the next three are forecasts, by which jobs are admitted
    run_bytes   REAL NOT NULL,
    study_bytes REAL NOT NULL,
    disk_bytes  REAL NOT NULL,
    original    INTEGER,       -- the job that it repeats
    spec        TEXT NOT NULL  -- JSON, with every default filled in
) STRICT;

-- Deleted jobs whose runs and traces are still to be swept away.
CREATE TABLE deleted_jobs (
    job INTEGER PRIMARY KEY
) STRICT;

CREATE TRIGGER jobs_drop AFTER DELETE ON jobs BEGIN
    DELETE FROM tags WHERE kind = 'jobs' AND id = old.id;
    INSERT INTO deleted_jobs VALUES (old.id);
END;

CREATE TABLE tags (
    kind TEXT NOT NULL, -- the table
    tag  TEXT NOT NULL,
    id   INTEGER NOT NULL,
    PRIMARY KEY (kind, tag, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX tags_by_id ON tags (kind, id);

-- A run's result, or while stop_reason is NULL its last checkpoint.
CREATE TABLE runs (
    job          INTEGER NOT NULL,
    seed         INTEGER NOT NULL,
    steps        INTEGER NOT NULL,
    interactions INTEGER NOT NULL,
    epochs       INTEGER NOT NULL,
    seconds      REAL NOT NULL,
    value        REAL NOT NULL,
    gap          REAL NOT NULL,
    gap_max      REAL NOT NULL,
    stop_reason  TEXT,
    generation   INTEGER NOT NULL, -- the job's, when this was written
    points       INTEGER NOT NULL, -- the length of the trace to go on from
    policy       INTEGER NOT NULL, -- blob of float64: probabilities by pair, values by state, then Λ if it is kept
    checkpoint   INTEGER,          -- blob: the engine's saved run; NULL if the run has ended and is quick to repeat
    PRIMARY KEY (job, seed)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER runs_replace AFTER UPDATE OF policy, checkpoint ON runs BEGIN
    INSERT INTO loose_blobs (blob) SELECT old.policy WHERE old.policy IS NOT new.policy;
    INSERT INTO loose_blobs (blob) SELECT old.checkpoint WHERE old.checkpoint IS NOT new.checkpoint AND old.checkpoint;
END;

CREATE TRIGGER runs_drop AFTER DELETE ON runs BEGIN
    INSERT INTO loose_blobs (blob) VALUES (old.policy);
    INSERT INTO loose_blobs (blob) SELECT old.checkpoint WHERE old.checkpoint;
END;

CREATE TABLE trace_chunks (
    job         INTEGER NOT NULL,
    seed        INTEGER NOT NULL,
    first_point INTEGER NOT NULL,
    points      INTEGER NOT NULL,
    last_place  INTEGER NOT NULL, -- of its last point, on the trace's axis
    data        BLOB NOT NULL     -- little-endian float64, column after column
) STRICT;
CREATE UNIQUE INDEX trace_chunks_in_order ON trace_chunks (job, seed, first_point);

-- Users' tokens, invitations and share links. Only digests of the secrets are kept.
CREATE TABLE tokens (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    kind          TEXT NOT NULL, -- token, invitation or share
    user          TEXT NOT NULL, -- of a share, who made it
    role          TEXT NOT NULL,
    experiment    INTEGER REFERENCES experiments ON DELETE CASCADE,
    digest        TEXT NOT NULL UNIQUE,
    cookie_digest TEXT NOT NULL UNIQUE,
    created       TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    expires       TEXT
) STRICT;
CREATE INDEX tokens_by_experiment ON tokens (experiment);

-- What a request with an Idempotency-Key has made.
CREATE TABLE requests (
    owner       TEXT NOT NULL,
    key         TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    made        INTEGER NOT NULL,
    created     INTEGER NOT NULL DEFAULT (unixepoch()),
    UNIQUE (owner, key)
) STRICT;
