-- Until this format, what the model stored with no lifetime got `weeks`, and cannot be told from a chosen one.
-- Such a row does not expire, and the nightly pass makes it permanent unless its person chooses a lifetime first.
ALTER TABLE memories ADD COLUMN ttl_assumed INTEGER NOT NULL DEFAULT 0;
UPDATE memories SET ttl_assumed = 1 WHERE source = 'assistant' AND ttl = 'weeks';

CREATE INDEX memories_pinned ON memories (person, id) WHERE pinned AND superseded IS NULL;
