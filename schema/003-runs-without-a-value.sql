-- At γ = 1 a policy that may never end has no value, so a run's value, gap and gap_max may be NULL. ALTER TABLE cannot
-- drop NOT NULL.
CREATE TABLE new_runs (
    job           INTEGER NOT NULL,
    seed          INTEGER NOT NULL,
    steps         INTEGER NOT NULL,
    interactions  INTEGER NOT NULL,
    epochs        INTEGER NOT NULL,
    seconds       REAL NOT NULL,
    value         REAL,
    gap           REAL,
    gap_max       REAL,
    stop_reason   TEXT,             -- NULL while this is the run's last checkpoint, and not its result
    generation    INTEGER NOT NULL, -- the job's, when this was written
    points        INTEGER NOT NULL, -- the length of the trace to go on from
    policy        INTEGER NOT NULL, -- blob of float64, whose parts the job's layout gives
    checkpoint    INTEGER,          -- blob: the engine's saved run; NULL if the run has ended and is quick to repeat
    closing_point BLOB,             -- with a checkpoint: the float64 point that ends the trace if the run never goes on
    bytes         INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (job, seed)
) STRICT, WITHOUT ROWID;
INSERT INTO new_runs SELECT * FROM runs;
-- This drops the table's triggers without firing them.
DROP TABLE runs;
ALTER TABLE new_runs RENAME TO runs;

CREATE TRIGGER runs_replace AFTER UPDATE OF policy, checkpoint ON runs BEGIN
    INSERT INTO loose_blobs (blob) SELECT old.policy WHERE old.policy IS NOT new.policy;
    INSERT INTO loose_blobs (blob) SELECT old.checkpoint WHERE old.checkpoint IS NOT new.checkpoint AND old.checkpoint;
END;

CREATE TRIGGER runs_drop AFTER DELETE ON runs BEGIN
    INSERT INTO loose_blobs (blob) VALUES (old.policy);
    INSERT INTO loose_blobs (blob) SELECT old.checkpoint WHERE old.checkpoint;
END;

-- Its runs whose gap is NULL, as of when it last stopped. If there are any, the job's gap is NULL too.
ALTER TABLE jobs ADD COLUMN without_value INTEGER NOT NULL DEFAULT 0;
