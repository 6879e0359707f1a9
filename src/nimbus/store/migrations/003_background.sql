-- Sub-agents. One's journal is the run j<id>.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL,
    chat TEXT NOT NULL,
    root TEXT NOT NULL, -- the turn that set the whole run going
    wave INTEGER NOT NULL,
    state TEXT NOT NULL, -- queued, running, done, failed, timed out or terminated
    created REAL NOT NULL,
    started REAL,
    starts INTEGER NOT NULL DEFAULT 0,
    ended REAL,
    host TEXT NOT NULL DEFAULT '',
    remote TEXT NOT NULL DEFAULT '', -- the provider's id for it, until that has been released
    synthesis TEXT NOT NULL DEFAULT '', -- the turn that reports it
    told INTEGER NOT NULL DEFAULT 0, -- the person has heard of its ending
    result TEXT NOT NULL DEFAULT '',
    spawn TEXT NOT NULL,
    origin TEXT NOT NULL, -- the inbound of the turn that asked, without its text
    FOREIGN KEY (person, chat) REFERENCES chats ON DELETE CASCADE
);
CREATE INDEX jobs_open ON jobs (person, chat) WHERE NOT told OR remote != '';
CREATE INDEX jobs_by_root ON jobs (root);
CREATE INDEX jobs_by_synthesis ON jobs (synthesis);
CREATE TRIGGER jobs_take_their_steps AFTER DELETE ON jobs BEGIN
    DELETE FROM steps WHERE run = 'j' || old.id;
END;

CREATE TABLE routines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    speaker INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    kind TEXT NOT NULL, -- routine, wakeup or reminder
    name TEXT NOT NULL,
    prompt TEXT NOT NULL,
    schedule TEXT NOT NULL,
    chat TEXT NOT NULL,
    model TEXT NOT NULL,
    state TEXT NOT NULL, -- waiting, active, paused or done
    due REAL,
    failures INTEGER NOT NULL DEFAULT 0,
    capped_on TEXT NOT NULL DEFAULT '', -- the last day on which a daily limit was announced
    hook_hash TEXT NOT NULL DEFAULT ''
);
CREATE INDEX routines_due ON routines (due) WHERE state = 'active';

CREATE TABLE firings (
    id INTEGER PRIMARY KEY,
    routine INTEGER NOT NULL REFERENCES routines ON DELETE CASCADE,
    turn TEXT NOT NULL,
    at REAL NOT NULL,
    late INTEGER NOT NULL
);
CREATE INDEX firings_by_routine ON firings (routine, at);

-- What a channel has taken from its server and has not yet turned into a turn.
CREATE TABLE arrivals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL,
    route TEXT NOT NULL,
    data TEXT NOT NULL
);
