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

ALTER TABLE tokens ADD COLUMN last_used TEXT;
-- The user who asked for it; NULL where that is not known.
ALTER TABLE tokens ADD COLUMN issuer TEXT;
CREATE INDEX tokens_by_user ON tokens (user);

-- A request that was let in before its sender was removed must leave no job behind.
CREATE TRIGGER jobs_need_an_owner BEFORE INSERT ON jobs WHEN (SELECT removed FROM users WHERE name = new.owner) IS NOT NULL
BEGIN
    SELECT RAISE(ABORT, 'the user has just been removed');
END;
