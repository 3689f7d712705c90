-- Pairs each reading with the notices for its sensor within a minute, and counts each sensor's readings a minute.
--
--   weir run sensors.sql --input readings=readings.jsonl --input notices=notices.jsonl
--
-- The two files are merged by the time in their TIMESTAMP columns.

CREATE STREAM readings (id STRING KEY, taken STRING, celsius DOUBLE)
  WITH (KAFKA_TOPIC='readings', VALUE_FORMAT='JSON', TIMESTAMP='taken');
CREATE STREAM notices (id STRING KEY, sent STRING, text STRING)
  WITH (KAFKA_TOPIC='notices', VALUE_FORMAT='JSON', TIMESTAMP='sent');

CREATE STREAM paired AS SELECT r.*, n.* FROM readings r INNER JOIN notices n WITHIN 1 MINUTE ON r.id = n.id;

-- A table gives a row for each change, so a window's last row has its count. EMIT FINAL gives only that one.
CREATE TABLE per_minute AS SELECT COUNT(*) FROM readings WINDOW TUMBLING (SIZE 1 MINUTES) GROUP BY id;
