-- A request with no known price counts against dollar limits by a cautious estimate.
ALTER TABLE usage ADD COLUMN estimate REAL NOT NULL DEFAULT 0;
ALTER TABLE monthly_usage ADD COLUMN estimate REAL NOT NULL DEFAULT 0;
ALTER TABLE monthly_usage ADD COLUMN unpriced INTEGER NOT NULL DEFAULT 0; -- how many requests

UPDATE usage SET dollars = 0 WHERE provider = 'local';
UPDATE monthly_usage SET unpriced = counted.requests
FROM (SELECT strftime('%Y-%m', at, 'unixepoch') AS month, provider, person, count(*) AS requests
      FROM usage WHERE dollars IS NULL GROUP BY 1, 2, 3) AS counted
WHERE (monthly_usage.month, monthly_usage.provider, monthly_usage.person)
    = (counted.month, counted.provider, counted.person);

DROP TRIGGER usage_adds_up;
CREATE TRIGGER usage_adds_up AFTER INSERT ON usage BEGIN
    INSERT INTO monthly_usage
    VALUES (strftime('%Y-%m', new.at, 'unixepoch'), new.provider, new.person,
            new.input_tokens + new.output_tokens, coalesce(new.dollars, 0), new.estimate,
            new.dollars IS NULL OR new.estimate > 0)
    ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens, dollars = dollars + excluded.dollars,
                              estimate = estimate + excluded.estimate, unpriced = unpriced + excluded.unpriced;
END;

-- A long request has a row while it runs, in case Nimbus is killed. Its end replaces that row.
CREATE TRIGGER usage_is_taken_back AFTER DELETE ON usage BEGIN
    UPDATE monthly_usage
    SET tokens = tokens - old.input_tokens - old.output_tokens, dollars = dollars - coalesce(old.dollars, 0),
        estimate = round(estimate - old.estimate, 10),
        unpriced = unpriced - (old.dollars IS NULL OR old.estimate > 0)
    WHERE (month, provider, person) = (strftime('%Y-%m', old.at, 'unixepoch'), old.provider, old.person);
END;
