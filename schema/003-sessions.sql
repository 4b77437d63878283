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
    expires    TEXT
) STRICT;
-- The ids of revoked tokens stay used.
UPDATE sqlite_sequence SET name = 'tokens' WHERE name = 'old_tokens';
INSERT INTO tokens SELECT id, kind, user, role, experiment, digest, created, expires FROM old_tokens;
DROP TABLE old_tokens;
CREATE INDEX tokens_by_experiment ON tokens (experiment);
