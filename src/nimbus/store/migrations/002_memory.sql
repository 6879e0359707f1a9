CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    digest BLOB NOT NULL, -- of the normalised content: equal for repeats
    content TEXT NOT NULL,
    importance REAL NOT NULL,
    ttl TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    source TEXT NOT NULL,
    turn TEXT,
    batch INTEGER, -- shared by the consecutive lines of one imported text
    created REAL NOT NULL,
    expires REAL,
    superseded REAL,
    superseded_by INTEGER
);
CREATE INDEX memories_by_digest ON memories (person, digest);
CREATE INDEX memories_by_person ON memories (person, id);

-- In a word index the rowid is (person << 40) + id, so that a search reads one person's range and no other.
CREATE VIRTUAL TABLE memories_words USING fts5(words, tokenize = 'porter ascii', detail = none, columnsize = 0);
CREATE VIRTUAL TABLE messages_words USING fts5(words, tokenize = 'porter ascii', detail = none, columnsize = 0);
CREATE TRIGGER memories_leave_the_index AFTER DELETE ON memories BEGIN
    DELETE FROM memories_words WHERE rowid = (old.person << 40) + old.id;
END;
CREATE TRIGGER messages_leave_the_index AFTER DELETE ON messages BEGIN
    DELETE FROM messages_words WHERE rowid = (old.person << 40) + old.id;
END;

-- All from one model, which the state `embedder` names.
CREATE TABLE memories_vectors (
    id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    person INTEGER NOT NULL,
    vector BLOB NOT NULL
);
CREATE TABLE messages_vectors (
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    person INTEGER NOT NULL,
    vector BLOB NOT NULL
);
