CREATE TABLE events (id BIGINT, `value` INT, ts BIGINT, region STRING,
  rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt)
WITH ('connector'='filesystem', 'path'='${in}/events.jsonl', 'format'='json');
CREATE TABLE external_data (id BIGINT, ts BIGINT, label STRING,
  rt AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR rt AS rt)
WITH ('connector'='filesystem', 'path'='${in}/external_data.jsonl', 'format'='json');
CREATE TABLE results WITH ('connector'='filesystem', 'path'='${out}', 'format'='json') AS
SELECT e.id AS e_id, e.id AS sensor, e.`value` AS reading, d.label, e.ts AS event_ms
FROM events e JOIN external_data d
ON e.id = d.id AND d.rt BETWEEN e.rt - INTERVAL '1' MINUTE AND e.rt + INTERVAL '1' MINUTE;
