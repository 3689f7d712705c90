-- Finds each sensor's value rising three times in a row, within ten minutes.
--
--   weir run rises.sql --input readings=readings.jsonl

CREATE STREAM readings (sensor STRING KEY, taken TIMESTAMP, value INT)
  WITH (KAFKA_TOPIC='readings', VALUE_FORMAT='JSON', TIMESTAMP='taken');

-- `low` has no condition, so any reading can start a match. With SKIP TO NEXT ROW, four rises would be two matches.
CREATE STREAM rises WITH (KAFKA_TOPIC='rises') AS
  SELECT * FROM readings MATCH_RECOGNIZE (
    PARTITION BY sensor
    ORDER BY taken
    MEASURES low.value AS low, LAST(up.value) AS high
    AFTER MATCH SKIP PAST LAST ROW
    PATTERN (low up{3}) WITHIN 10 MINUTES
    DEFINE up AS value > PREV(value)
  );
