-- The turn of the chat's last /new. Nothing of an earlier turn is shown to the model.
ALTER TABLE chats ADD COLUMN cleared_by TEXT NOT NULL DEFAULT '';

CREATE INDEX turns_waiting ON turns (person, chat) WHERE state = 'waiting';

ALTER TABLE deliveries ADD COLUMN chat TEXT NOT NULL DEFAULT '';
UPDATE deliveries SET chat = coalesce((SELECT chat FROM turns WHERE turns.id = deliveries.turn), '');

CREATE TRIGGER chats_take_what_waits BEFORE DELETE ON chats BEGIN
    DELETE FROM deliveries WHERE person = old.person
        AND (chat = old.chat OR (chat = '' AND channel = old.channel AND route = old.route));
    DELETE FROM state WHERE person = old.person AND key = 'fold failures ' || old.chat;
    -- A stranger who waits to be let in and a skill's draft are no part of the chat.
    DELETE FROM approvals WHERE person = old.person AND chat = old.chat
        AND NOT (state = 'pending' AND kind IN ('person', 'skill'));
    UPDATE usage SET chat = '(deleted chats)' WHERE person = old.person AND chat = old.chat;
END;

-- A browser that is signed in.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    cookie_hash TEXT NOT NULL UNIQUE,
    tokens TEXT NOT NULL, -- a digest of the tokens in force when it began, so that changing one ends it
    browser TEXT NOT NULL,
    created REAL NOT NULL
);

-- The chat that holds a conversation of an OpenAI client, by a digest of all that was said up to a turn.
CREATE TABLE conversations (
    person INTEGER NOT NULL,
    chat TEXT NOT NULL,
    digest TEXT NOT NULL,
    turn TEXT NOT NULL,
    PRIMARY KEY (person, chat),
    FOREIGN KEY (person, chat) REFERENCES chats ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX conversations_by_digest ON conversations (person, digest);
