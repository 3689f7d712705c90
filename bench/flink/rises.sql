CREATE TABLE events (id BIGINT, `value` INT, ts BIGINT, region STRING,
  rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt)
WITH ('connector'='filesystem', 'path'='${in}/events.jsonl', 'format'='json');
CREATE TABLE results (id BIGINT, sensor BIGINT, start_ms BIGINT, low INT, high INT)
WITH ('connector'='filesystem', 'path'='${out}', 'format'='json');
INSERT INTO results
SELECT id, id AS sensor, start_ms, low, high FROM events MATCH_RECOGNIZE (
  PARTITION BY id ORDER BY rt
  MEASURES a.ts AS start_ms, a.`value` AS low, d.`value` AS high
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (a b c d)
  DEFINE b AS b.`value` > a.`value`, c AS c.`value` > b.`value`, d AS d.`value` > c.`value`);
