-- Keeps the readings above 50. Each value is a bare integer, which in a file is a line of digits:
--
--   weir run readings.sql --input readings=readings.txt --output high-readings=-
--
-- On Kafka it is the four big-endian bytes that IntegerSerializer writes. records.jsonl has the same
-- readings in that form, in Base64:
--
--   weir run readings.sql --replay records.jsonl --capture out/records.jsonl
--
-- For a topic that holds digits as text, say VALUE_FORMAT='DELIMITED'.

CREATE STREAM readings (reading INT) WITH (KAFKA_TOPIC='readings', VALUE_FORMAT='KAFKA');

CREATE STREAM high_readings WITH (KAFKA_TOPIC='high-readings') AS
  SELECT reading FROM readings WHERE reading > 50;
