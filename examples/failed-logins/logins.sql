-- Finds three or more failed logins in a row that are followed by a success, all within two minutes.
--
--   weir run logins.sql --input logins=logins.jsonl
--
-- The topic has no key, so on Kafka weir first moves each account's logins to one partition. A login may arrive
-- up to ten seconds after a later one.

CREATE STREAM logins (account STRING, at TIMESTAMP, address STRING, ok BOOLEAN)
  WITH (KAFKA_TOPIC='logins', VALUE_FORMAT='JSON', TIMESTAMP='at',
        ALLOWED_LATENESS='10 SECONDS', IDLE_TIMEOUT='30 SECONDS');

CREATE STREAM suspicious WITH (KAFKA_TOPIC='suspicious-logins') AS
  SELECT * FROM logins MATCH_RECOGNIZE (
    PARTITION BY account
    ORDER BY at
    MEASURES COUNT(failure.*) AS failures, COLLECT_SET(failure.address) AS tried_from, success.address AS entered_from
    PATTERN (failure{3,} success) WITHIN 2 MINUTES
    DEFINE failure AS NOT ok, success AS ok
  );
