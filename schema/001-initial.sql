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

CREATE TABLE mdps (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    name    TEXT,
    gamma   REAL NOT NULL,
    digest  TEXT NOT NULL REFERENCES models,
    start   INTEGER NOT NULL, -- blob of float64: the initial distribution, then the copies if there are any
    facts   TEXT NOT NULL,    -- JSON: counts, the hash, and what was read
    created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
) STRICT;
CREATE INDEX mdps_by_digest ON mdps (digest);

CREATE TRIGGER mdps_drop_blobs AFTER DELETE ON mdps BEGIN
    INSERT INTO loose_blobs (blob) VALUES (old.start);
    DELETE FROM models WHERE digest = old.digest AND NOT EXISTS (SELECT * FROM mdps WHERE digest = old.digest);
END;

CREATE TRIGGER models_drop_blobs AFTER DELETE ON models BEGIN
    INSERT INTO loose_blobs (blob) VALUES (old.blob);
END;

CREATE TABLE jobs (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    mdp            INTEGER NOT NULL REFERENCES mdps,
    spec           TEXT NOT NULL, -- JSON, with every default filled in
    state          TEXT NOT NULL DEFAULT 'queued',
    error          TEXT,
    numerics       INTEGER,       -- the engine's numerics version
    seeds          INTEGER NOT NULL,
    finished_seeds INTEGER NOT NULL DEFAULT 0, -- written when the job ends
    created        TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    started        TEXT,
    ended          TEXT
) STRICT;
CREATE INDEX jobs_by_mdp ON jobs (mdp);
CREATE INDEX jobs_by_state ON jobs (state);

-- A run's result, or while stop_reason is NULL its last checkpoint.
CREATE TABLE runs (
    job          INTEGER NOT NULL REFERENCES jobs,
    seed         INTEGER NOT NULL,
    steps        INTEGER NOT NULL,
    interactions INTEGER NOT NULL,
    epochs       INTEGER NOT NULL,
    seconds      REAL NOT NULL,
    value        REAL NOT NULL,
    gap          REAL NOT NULL,
    gap_max      REAL NOT NULL,
    stop_reason  TEXT,
    points       INTEGER NOT NULL, -- the length of the trace at that moment
    policy       INTEGER NOT NULL, -- blob of float64: probabilities by pair, values by state, then Λ if it is kept
    checkpoint   INTEGER,          -- blob: the engine's saved run
    PRIMARY KEY (job, seed)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER runs_replace_blobs AFTER UPDATE OF policy, checkpoint ON runs BEGIN
    INSERT INTO loose_blobs (blob) SELECT old.policy WHERE old.policy IS NOT new.policy;
    INSERT INTO loose_blobs (blob) SELECT old.checkpoint WHERE old.checkpoint IS NOT new.checkpoint AND old.checkpoint;
END;

CREATE TRIGGER runs_drop_blobs AFTER DELETE ON runs BEGIN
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
