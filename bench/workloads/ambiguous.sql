CREATE STREAM events (id BIGINT KEY, kind STRING, ts BIGINT)
  WITH (KAFKA_TOPIC='events', VALUE_FORMAT='JSON', TIMESTAMP='ts');

CREATE STREAM results WITH (KAFKA_TOPIC='results') AS
  SELECT id, first_ms, n FROM events MATCH_RECOGNIZE (
    PARTITION BY id ORDER BY ROWTIME
    MEASURES FIRST(a.ts) AS first_ms, COUNT(a.ts) AS n
    PATTERN ((a+)+ b)
    DEFINE a AS a.kind = 'a', b AS b.kind = 'b');
