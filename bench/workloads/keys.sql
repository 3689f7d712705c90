CREATE STREAM events (id BIGINT KEY, value INT) WITH (KAFKA_TOPIC='events', VALUE_FORMAT='JSON');

CREATE TABLE results WITH (KAFKA_TOPIC='results') AS
  SELECT id, COUNT(*) AS n, SUM(value) AS total FROM events GROUP BY id;
