CREATE TABLE events (id BIGINT, `value` INT, ts BIGINT, region STRING,
  rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt)
WITH ('connector'='filesystem', 'path'='${in}/events.jsonl', 'format'='json');
CREATE TABLE results WITH ('connector'='filesystem', 'path'='${out}', 'format'='json') AS
SELECT id, start_ms AS windowstart, start_ms + 60000 AS windowend, id AS sensor, start_ms, n, peak
FROM (
  SELECT id, CAST(TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', window_start) AS BIGINT) * 1000 AS start_ms,
    COUNT(*) AS n, MAX(`value`) AS peak
  FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(rt), INTERVAL '1' MINUTE))
  GROUP BY id, window_start, window_end);
