-- Finds the readings that exceed all before them: in their session, and in the last 30 seconds.
--
--   weir run highs.sql --input readings=readings.jsonl

CREATE STREAM readings (id STRING KEY, taken STRING, value INT)
  WITH (KAFKA_TOPIC='readings', VALUE_FORMAT='JSON', TIMESTAMP='taken');

-- A session lasts until a gap of more than 30 seconds, however long that takes, so weir warns and points to the form below.
CREATE STREAM new_highs AS SELECT * FROM readings WINDOW SESSION (30 SECONDS) WHERE value > (SELECT MAX(value) FROM readings WINDOW SESSION (30 SECONDS));

-- Greater than the maximum of the last 30 seconds. For the highs of each sensor, add PARTITION BY id before ORDER BY.
CREATE STREAM recent_highs AS SELECT * FROM readings
  QUALIFY value > MAX(value) OVER (ORDER BY ROWTIME RANGE 30 SECONDS PRECEDING EXCLUDE CURRENT ROW);
