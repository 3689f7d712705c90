CREATE TABLE events (id BIGINT, `value` INT, ts BIGINT, region STRING,
  rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt)
WITH ('connector'='filesystem', 'path'='${in}/events.jsonl', 'format'='json');
CREATE TABLE results (id BIGINT, sensor BIGINT, high_ms BIGINT, low_ms BIGINT)
WITH ('connector'='filesystem', 'path'='${out}', 'format'='json');
INSERT INTO results
SELECT id, id AS sensor, high_ms, low_ms FROM events MATCH_RECOGNIZE (
  PARTITION BY id ORDER BY rt
  MEASURES high.ts AS high_ms, low.ts AS low_ms
  AFTER MATCH SKIP TO NEXT ROW
  PATTERN (high other* low) WITHIN INTERVAL '5' MINUTE
  DEFINE high AS high.`value` > 50, other AS other.`value` >= 20, low AS low.`value` < 20);
