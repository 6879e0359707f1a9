-- Until this format, what the model stored with no lifetime got `weeks`, and cannot be told from a chosen one.
-- Such a row does not expire, and the nightly pass makes it permanent unless its person chooses a lifetime first.
ALTER TABLE memories ADD COLUMN ttl_assumed INTEGER NOT NULL DEFAULT 0;
UPDATE memories SET ttl_assumed = 1 WHERE source = 'assistant' AND ttl = 'weeks';

CREATE INDEX memories_pinned ON memories (person, id) WHERE pinned AND superseded IS NULL;

-- Every text that an import has brought, so that importing it again undoes no deletion or edit.
CREATE TABLE imported (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    digest BLOB NOT NULL,
    PRIMARY KEY (person, digest)
) WITHOUT ROWID;
INSERT OR IGNORE INTO imported SELECT person, digest FROM memories WHERE source NOT IN ('owner', 'assistant');

-- Memories deleted in the last days, so that an older turn or the nightly review does not store them again.
CREATE TABLE forgotten (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    digest BLOB NOT NULL,
    stored_in TEXT, -- the turn that stored it
    deleted_in TEXT,
    at REAL NOT NULL
);

-- A deleted memory that a run's calls still hold. It is erased from them once the run has ended.
CREATE TABLE erasures_due (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    run TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE TRIGGER turns_take_their_erasures AFTER DELETE ON turns BEGIN
    DELETE FROM erasures_due WHERE run = old.id;
END;
CREATE TRIGGER jobs_take_their_erasures AFTER DELETE ON jobs BEGIN
    DELETE FROM erasures_due WHERE run = 'j' || old.id;
END;

-- The places in the file that still hold deleted text: a word index, or 'free pages'.
CREATE TABLE leftovers (place TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TRIGGER memories_leave_words_behind AFTER DELETE ON memories BEGIN
    INSERT OR IGNORE INTO leftovers VALUES ('memories_words');
END;
CREATE TRIGGER messages_leave_words_behind AFTER DELETE ON messages BEGIN
    INSERT OR IGNORE INTO leftovers VALUES ('messages_words');
END;
INSERT INTO leftovers
SELECT value FROM json_each('["free pages", "memories_words", "messages_words"]')
WHERE EXISTS (SELECT 1 FROM sqlite_sequence WHERE name IN ('memories', 'messages') AND seq > 0);
