-- Counts the edits of name, notes, tags, priority and view, so that one edit does not erase another unseen.
ALTER TABLE mdps ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- JSON: how the dashboard shows it.
ALTER TABLE experiments ADD COLUMN view TEXT;

-- Finished seeds and the parts of the others, as of when it last stopped.
ALTER TABLE jobs ADD COLUMN seeds_done REAL NOT NULL DEFAULT 0;
-- A DynpgGapScale, once the MDP has been solved for the job.
ALTER TABLE jobs ADD COLUMN optimal_value REAL;
ALTER TABLE jobs ADD COLUMN uniform_gap REAL;
ALTER TABLE jobs ADD COLUMN resolution REAL;

-- JSON: what the numbers of its traces and policies are. src/store/layout.h describes it.
ALTER TABLE specs ADD COLUMN layout TEXT NOT NULL DEFAULT '{}';
-- JSON: the fields that the user gave, by their dotted names; NULL where that is not known.
ALTER TABLE specs ADD COLUMN posted TEXT;
-- JSON: a list of sentences.
ALTER TABLE specs ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]';

-- With a checkpoint: the float64 point that ends the trace if the run never goes on; empty if it needs none.
ALTER TABLE runs ADD COLUMN closing_point BLOB;

-- Browsers that are signed in. Only digests of the secrets are kept.
CREATE TABLE sessions (
    id           INTEGER PRIMARY KEY,
    digest       TEXT NOT NULL UNIQUE, -- of the cookie
    token_digest TEXT NOT NULL,        -- of a row of tokens, or of admin.token
    expires      INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_token ON sessions (token_digest);

-- One row, which tells this database from others.
CREATE TABLE installation (id TEXT NOT NULL) STRICT;
INSERT INTO installation VALUES (hex(randomblob(16)));

-- Drops tokens.cookie_digest. ALTER TABLE cannot, since it is UNIQUE.
ALTER TABLE tokens RENAME TO old_tokens;
CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL, -- token, invitation or share
    user       TEXT NOT NULL, -- of a share, who made it
    role       TEXT NOT NULL,
    experiment INTEGER REFERENCES experiments ON DELETE CASCADE,
    digest     TEXT NOT NULL UNIQUE,
    created    TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    expires    TEXT,
    last_used  TEXT,
    issuer     TEXT           -- the user who asked for it; NULL where that is not known
) STRICT;
-- The ids of revoked tokens stay used.
UPDATE sqlite_sequence SET name = 'tokens' WHERE name = 'old_tokens';
INSERT INTO tokens SELECT id, kind, user, role, experiment, digest, created, expires, NULL, NULL FROM old_tokens;
DROP TABLE old_tokens;
CREATE INDEX tokens_by_experiment ON tokens (experiment);
CREATE INDEX tokens_by_user ON tokens (user);

-- Every name that has had a token or an invitation, or owns something.
CREATE TABLE users (
    id        INTEGER PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    last_used TEXT,
    removed   TEXT -- when, until the name gets a token or an invitation again
) STRICT;
-- The user of admin.token.
INSERT INTO users (name) VALUES ('admin');
INSERT OR IGNORE INTO users (name)
SELECT user FROM tokens UNION SELECT owner FROM mdps UNION SELECT owner FROM experiments UNION SELECT owner FROM jobs;

-- What each takes of the disk: a job's results as of when it last stopped, and a model once for each MDP that has it.
ALTER TABLE runs ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mdps ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0;

-- Their sums.
CREATE TABLE stored_bytes (
    owner TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER jobs_grow AFTER UPDATE OF bytes ON jobs BEGIN
    INSERT INTO stored_bytes VALUES (new.owner, new.bytes) ON CONFLICT DO UPDATE SET bytes = bytes + new.bytes - old.bytes;
END;

CREATE TRIGGER jobs_shrink AFTER DELETE ON jobs BEGIN
    UPDATE stored_bytes SET bytes = bytes - old.bytes WHERE owner = old.owner;
END;

CREATE TRIGGER mdps_grow AFTER UPDATE OF bytes ON mdps BEGIN
    INSERT INTO stored_bytes VALUES (new.owner, new.bytes) ON CONFLICT DO UPDATE SET bytes = bytes + new.bytes - old.bytes;
END;

CREATE TRIGGER mdps_shrink AFTER DELETE ON mdps BEGIN
    UPDATE stored_bytes SET bytes = bytes - old.bytes WHERE owner = old.owner;
END;

-- The rest describes the jobs of format 1, by the rules under which they were computed.
CREATE TEMP TABLE old_jobs (
    job INTEGER PRIMARY KEY, algorithm, is_sampled, every, density, has_epoch_marks, watched, added, keeps, gamma, horizon,
    starts_uniform, stop, transitions, pairs, sweeps
);
INSERT INTO old_jobs
SELECT job, algorithm, json_extract(spec, '$.gradient') = 'sampled',
       json_extract(spec, '$.trace.every'), json_extract(spec, '$.trace.density'),
       json_extract(spec, '$.gradient') = 'exact' AND algorithm != 'pg' AND json_extract(spec, '$.trace.policy') = 'returned',
       coalesce(json_array_length(spec, '$.trace.watch'), 0),
       iif(json_extract(spec, '$.trace.entropy'), ',"entropy"', '')
           || iif(json_extract(spec, '$.trace.optimal_probability'), ',"optimal_probability"', ''),
       json_extract(spec, '$.keep_policies') OR json_extract(spec, '$.horizon'),
       json_extract(spec, '$.gamma'), json_extract(spec, '$.horizon'),
       json_extract(spec, '$.init') IS NULL OR (algorithm != 'pg' AND json_extract(spec, '$.trace.policy') = 'returned'),
       json_extract(spec, '$.stop'), json_extract(facts, '$.transition_count'), json_extract(facts, '$.pair_count'),
       coalesce(json_extract(spec, '$.horizon'), min(1 + json_extract(facts, '$.state_count') / 4.0, 30))
FROM specs JOIN jobs ON job = jobs.id JOIN mdps ON mdp = mdps.id;

WITH RECURSIVE decades (decade) AS (VALUES (1) UNION ALL SELECT 10 * decade FROM decades WHERE decade < 1e15),
    round_numbers (number) AS (SELECT decade * column1 FROM decades, (VALUES (1), (2), (5))),
    watches (count, names) AS (
        VALUES (0, '') UNION ALL SELECT count + 1, names || ',"watch_' || count || '"' FROM watches WHERE count < 32)
UPDATE specs SET layout = json_object(
    'columns', json('["steps","interactions","epochs","seconds","value","gap","gap_max"' || added
                    || (SELECT names FROM watches WHERE count = watched) || ']'),
    'axis', iif(is_sampled, 'interactions', 'steps'),
    'spacing', CASE
        WHEN every THEN every
        WHEN has_epoch_marks THEN NULL
        WHEN is_sampled THEN (SELECT min(number) FROM round_numbers
                              WHERE number >= max(10, transitions * sweeps / 100.0 * iif(transitions > 20000, 30, 3)))
        WHEN transitions * sweeps <= 600000 OR algorithm = 'policy_iteration' THEN 1
        WHEN algorithm = 'pg' THEN 2
        ELSE (SELECT min(number) FROM round_numbers WHERE number >= 1.0 * transitions * sweeps / pairs) END,
    'density', iif(every, 2097152, density),
    'policy', json(iif(keeps, '["probabilities","values","kept"]', '["probabilities","values"]')))
FROM old_jobs WHERE old_jobs.job = specs.job;

UPDATE specs SET warnings = json_array('gamma is above 1 - 1e-10, where float64 cannot measure a policy, so the '
                                       || 'values and gaps of this job may be wrong in every digit.')
FROM old_jobs WHERE old_jobs.job = specs.job AND horizon IS NULL AND gamma > 1 - 1e-10;

-- Unless a run starts elsewhere, the first point of its trace is the uniform policy's. Its value and gap lead the
-- fifth and sixth columns.
UPDATE jobs SET (optimal_value, uniform_gap) = (
    SELECT float64_at(data, 4 * points) + float64_at(data, 5 * points), iif(starts_uniform, float64_at(data, 5 * points), NULL)
    FROM trace_chunks WHERE trace_chunks.job = jobs.id AND first_point = 0 ORDER BY seed LIMIT 1)
FROM old_jobs WHERE job = id AND (horizon OR gamma <= 1 - 1e-10);
UPDATE jobs SET uniform_gap = 0 FROM old_jobs
WHERE job = id AND uniform_gap <= abs(optimal_value) * max(1e-12, 3.6e-15 * coalesce(horizon, 1 / (1 - gamma)));

UPDATE jobs SET seeds_done = finished_seeds + (
    SELECT total(min(1, max(coalesce(1.0 * epochs / json_extract(stop, '$.epochs'), 0),
                            coalesce(1.0 * steps / json_extract(stop, '$.steps'), 0),
                            coalesce(1.0 * interactions / json_extract(stop, '$.interactions'), 0),
                            coalesce(seconds / json_extract(stop, '$.seconds'), 0))))
    FROM runs WHERE runs.job = jobs.id AND coalesce(stop_reason, 'cancelled') = 'cancelled')
FROM old_jobs WHERE job = id;

DROP TABLE old_jobs;

CREATE TEMP TABLE old_blobs (blob INTEGER PRIMARY KEY, size);
INSERT INTO old_blobs SELECT id >> 20, sum(length(data)) FROM blob_parts GROUP BY id >> 20;
UPDATE runs SET bytes = (SELECT coalesce(sum(size), 0) FROM old_blobs WHERE blob IN (policy, checkpoint));
UPDATE jobs SET bytes = (SELECT coalesce(sum(runs.bytes), 0) FROM runs WHERE job = jobs.id)
                        + (SELECT coalesce(sum(length(data)), 0) FROM trace_chunks WHERE job = jobs.id)
                        + coalesce((SELECT length(spec) FROM specs WHERE job = jobs.id), 0);
UPDATE mdps SET bytes = (SELECT coalesce(sum(size), 0) FROM old_blobs
                         WHERE blob IN (start, (SELECT models.blob FROM models WHERE models.digest = mdps.digest)));
DROP TABLE old_blobs;
