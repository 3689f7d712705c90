-- Finds a value above 50 that is followed by one below 20 within five minutes, whatever comes between them.
--
--   weir run drops.sql --input readings=readings.jsonl

CREATE STREAM readings (sensor STRING KEY, taken TIMESTAMP, value INT)
  WITH (KAFKA_TOPIC='readings', VALUE_FORMAT='JSON', TIMESTAMP='taken');

-- A drop is reported once, from the earliest high value that is recent enough.
CREATE STREAM drops WITH (KAFKA_TOPIC='drops') AS
  SELECT * FROM readings MATCH_RECOGNIZE (
    PARTITION BY sensor
    ORDER BY taken
    MEASURES high.value AS high, low.value AS low, (low.ROWTIME - high.ROWTIME) / 1000 AS seconds
    PATTERN (high FOLLOWED BY low) WITHIN 5 MINUTES
    DEFINE high AS value > 50, low AS value < 20
  );
