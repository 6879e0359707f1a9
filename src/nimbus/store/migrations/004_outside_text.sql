-- What was written after outside text had been read, and where that text came from. store/marks.py names the subjects.
CREATE TABLE marks (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    subject TEXT NOT NULL,
    sources TEXT NOT NULL,
    fresh INTEGER NOT NULL DEFAULT 0, -- a run read it itself, and did not only inherit it
    PRIMARY KEY (person, subject)
) WITHOUT ROWID;
CREATE TRIGGER chats_take_their_marks AFTER DELETE ON chats BEGIN
    DELETE FROM marks WHERE person = old.person AND subject = 'chat:' || old.chat;
END;
CREATE TRIGGER messages_take_their_marks AFTER DELETE ON messages BEGIN
    DELETE FROM marks WHERE person = old.person AND subject = printf('m%08x', old.id);
END;
CREATE TRIGGER jobs_take_their_marks AFTER DELETE ON jobs BEGIN
    DELETE FROM marks WHERE person = old.person AND subject = 'j' || old.id;
END;
CREATE TRIGGER memories_take_their_marks AFTER DELETE ON memories BEGIN
    DELETE FROM marks WHERE person = old.person AND subject = 'memory:' || old.id;
END;

-- Earlier formats recorded outside text only in a turn's message and journal.
INSERT INTO marks (person, subject, sources)
SELECT person, id, '["tool"]' FROM turns
WHERE json_extract(inbound, '$.outside') OR json_array_length(inbound, '$.attachments')
   OR EXISTS (SELECT 1 FROM steps WHERE run = turns.id AND kind = 'Returned' AND json_extract(data, '$.result.outside'));
-- A turn from before the window lives on only in a summary, which /new empties.
INSERT OR IGNORE INTO marks (person, subject, sources)
SELECT turns.person, 'chat:' || chat, sources
FROM turns JOIN chats USING (person, chat) JOIN marks ON marks.person = turns.person AND subject = turns.id
WHERE summary != '' OR turns.id > printf('m%08x', window_after);
-- Nothing says which turn set a wake-up, so each takes the mark of any turn of its chat.
INSERT OR IGNORE INTO marks (person, subject, sources)
SELECT routines.person, 'routine:' || routines.id, sources
FROM routines JOIN turns USING (person, chat) JOIN marks ON marks.person = turns.person AND subject = turns.id
WHERE kind = 'wakeup';
INSERT INTO marks (person, subject, sources)
SELECT memories.person, 'memory:' || id, sources FROM memories JOIN marks ON marks.person = memories.person AND subject = turn;

-- Digests of the web addresses that a chat has been given.
CREATE TABLE given_addresses (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL,
    chat TEXT NOT NULL,
    digest BLOB NOT NULL,
    UNIQUE (person, chat, digest),
    FOREIGN KEY (person, chat) REFERENCES chats ON DELETE CASCADE
);

-- An "always".
CREATE TABLE allowances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, -- who gave it
    tool TEXT NOT NULL,
    scope TEXT NOT NULL,
    routine INTEGER NOT NULL, -- 0: wherever that person speaks
    label TEXT NOT NULL,
    UNIQUE (tool, scope, routine, person)
);
-- In earlier formats one covered a whole tool. It stays where that is still what it would cover. The others are
-- listed as withdrawn, because nothing says which program, host or server had been shown.
INSERT INTO allowances (person, tool, scope, routine, label)
SELECT person, tool, 'telegram', 0, 'sending to your own Telegram chat' FROM allowed_tools
WHERE tool IN ('reply.telegram', 'files.send');
INSERT INTO allowances (person, tool, scope, routine, label)
SELECT person, tool, 'withdrawn', 0, 'nothing since the upgrade, because it covered every call. You will be asked again'
FROM allowed_tools WHERE tool NOT IN ('reply.telegram', 'files.send');
DROP TABLE allowed_tools;
CREATE TRIGGER routines_take_their_marks_and_allowances AFTER DELETE ON routines BEGIN
    DELETE FROM marks WHERE person = old.person AND subject = 'routine:' || old.id;
    DELETE FROM allowances WHERE routine = old.id;
END;

ALTER TABLE approvals ADD COLUMN scope TEXT NOT NULL DEFAULT ''; -- of the allowance that "always" would give
ALTER TABLE approvals ADD COLUMN always TEXT NOT NULL DEFAULT ''; -- the same, in words
ALTER TABLE approvals ADD COLUMN routine INTEGER NOT NULL DEFAULT 0; -- whose run is asking

ALTER TABLE jobs ADD COLUMN evicted INTEGER NOT NULL DEFAULT 0; -- its trace made room for newer ones
-- A sub-agent's last steps can arrive after its chat has been deleted.
CREATE TRIGGER deleted_jobs_gain_no_steps BEFORE INSERT ON steps
WHEN new.run GLOB 'j[0-9]*' AND NOT EXISTS (SELECT 1 FROM jobs WHERE id = CAST(substr(new.run, 2) AS INTEGER))
BEGIN
    SELECT RAISE(IGNORE);
END;
