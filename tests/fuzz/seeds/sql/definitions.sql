DEFINE topic = 'orders';
CREATE TYPE place AS STRUCT<lat DOUBLE, `Lon` DECIMAL(9, 6)>;
CREATE OR REPLACE STREAM orders (id BIGINT KEY, tags MAP<STRING, ARRAY<place>>, h BYTES HEADER('h'),
  n INT NOT NULL, CONSTRAINT positive CHECK (n > 0)) WITH (kafka_topic = '${topic}', partitions = 2);
ALTER STREAM orders ADD COLUMN note VARCHAR; -- why
SET 'auto.offset.reset' = 'earliest'; /* why */
DROP STREAM IF EXISTS orders DELETE TOPIC;
UNDEFINE topic;
