-- Times are seconds since 1970. A group is a person of its own.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    token_hash TEXT UNIQUE,
    is_group INTEGER NOT NULL DEFAULT 0,
    monthly_tokens INTEGER,
    monthly_dollars REAL
);
INSERT INTO people (id, name, role) VALUES (1, 'Owner', 'admin');

-- How a channel knows a person, such as telegram:101.
CREATE TABLE identities (
    identity TEXT PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE
);

CREATE TABLE chats (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    chat TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    channel TEXT NOT NULL DEFAULT 'web',
    route TEXT NOT NULL DEFAULT '',
    model TEXT NOT NULL DEFAULT '',
    running_memory TEXT NOT NULL DEFAULT '',
    summary TEXT NOT NULL DEFAULT '',
    window_after INTEGER NOT NULL DEFAULT 0, -- messages up to this id were folded or cleared
    fold_due INTEGER NOT NULL DEFAULT 0,
    updated REAL NOT NULL,
    PRIMARY KEY (person, chat)
) WITHOUT ROWID;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL,
    chat TEXT NOT NULL,
    turn TEXT NOT NULL,
    kind TEXT NOT NULL,
    role TEXT NOT NULL,
    aside INTEGER NOT NULL DEFAULT 0, -- shown to the person but never to the model
    at REAL NOT NULL,
    data TEXT NOT NULL DEFAULT '{}',
    text TEXT NOT NULL,
    whole TEXT, -- set when text was clipped
    FOREIGN KEY (person, chat) REFERENCES chats ON DELETE CASCADE
);
CREATE INDEX messages_by_chat ON messages (person, chat, id);

CREATE TABLE turns (
    id TEXT PRIMARY KEY,
    person INTEGER NOT NULL,
    chat TEXT NOT NULL,
    key TEXT,
    lane TEXT NOT NULL,
    state TEXT NOT NULL, -- open, waiting, joined or closed
    joined TEXT, -- the turn that answers for this one
    resumes INTEGER NOT NULL DEFAULT 0,
    source TEXT NOT NULL,
    at REAL NOT NULL,
    trace TEXT NOT NULL DEFAULT 'kept', -- kept, evicted, off or none
    trace_bytes INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,
    inbound TEXT NOT NULL,
    FOREIGN KEY (person, chat) REFERENCES chats ON DELETE CASCADE
);
CREATE UNIQUE INDEX turns_by_key ON turns (person, chat, key);
CREATE INDEX turns_open ON turns (person, chat, id) WHERE state = 'open';
CREATE INDEX turns_traced ON turns (id, trace_bytes, person) WHERE state = 'closed' AND trace = 'kept';

-- The journal of a run: a turn, or a sub-agent.
CREATE TABLE steps (
    run TEXT NOT NULL,
    seq INTEGER NOT NULL,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run, seq)
);
CREATE TRIGGER turns_take_their_steps AFTER DELETE ON turns BEGIN
    DELETE FROM steps WHERE run = old.id;
END;

-- Spend outlives the chat and the person, because it counts against a provider's budget.
CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL, -- who spoke
    at REAL NOT NULL,
    run TEXT NOT NULL,
    chat TEXT NOT NULL,
    source TEXT NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    dollars REAL
);
CREATE INDEX usage_by_time ON usage (at);
CREATE INDEX usage_by_run ON usage (run);
CREATE INDEX usage_by_source ON usage (at, source) WHERE source != '';

-- Running totals, so that checking a budget reads a few rows.
CREATE TABLE monthly_usage (
    month TEXT NOT NULL,
    provider TEXT NOT NULL,
    person INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    dollars REAL NOT NULL,
    PRIMARY KEY (month, provider, person)
) WITHOUT ROWID;
CREATE TRIGGER usage_adds_up AFTER INSERT ON usage BEGIN
    INSERT INTO monthly_usage
    VALUES (strftime('%Y-%m', new.at, 'unixepoch'), new.provider, new.person,
            new.input_tokens + new.output_tokens, coalesce(new.dollars, 0))
    ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens, dollars = dollars + excluded.dollars;
END;

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    tag TEXT NOT NULL,
    chat TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (person, tag)
);
CREATE TRIGGER chats_take_their_results AFTER DELETE ON chats BEGIN
    DELETE FROM results WHERE person = old.person AND chat = old.chat;
END;

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    decider INTEGER NOT NULL,
    chat TEXT NOT NULL,
    turn TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL, -- a call's id, or whatever the kind is about
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    why TEXT NOT NULL,
    state TEXT NOT NULL, -- pending, approved, refused or expired
    reason TEXT NOT NULL DEFAULT '',
    at REAL NOT NULL,
    expires REAL NOT NULL
);
CREATE INDEX approvals_pending ON approvals (expires) WHERE state = 'pending';
CREATE INDEX approvals_by_turn ON approvals (turn);
CREATE TRIGGER chats_take_their_approvals AFTER DELETE ON chats BEGIN
    DELETE FROM approvals WHERE person = old.person AND chat = old.chat AND kind = 'call';
END;

CREATE TABLE allowed_tools (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    tool TEXT NOT NULL,
    PRIMARY KEY (person, tool)
) WITHOUT ROWID;

CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    turn TEXT NOT NULL,
    channel TEXT NOT NULL,
    route TEXT NOT NULL,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    at REAL NOT NULL,
    sent_parts INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT ''
);

-- Left for a chat's next turn to read.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL,
    chat TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    FOREIGN KEY (person, chat) REFERENCES chats ON DELETE CASCADE
);
CREATE INDEX notes_by_chat ON notes (person, chat);

-- Small values that need no table of their own, as JSON.
CREATE TABLE state (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (person, key)
) WITHOUT ROWID;

CREATE TABLE shares (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (person, project, name)
) WITHOUT ROWID;
