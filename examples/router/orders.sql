-- Orders go to fixed topics by rule, and to a topic for each region by name. The input is read once.
--
--   weir run orders.sql --input orders=orders.jsonl --output-dir out --capture out/records.jsonl
--
-- out/ gets a file of rows for each topic. The capture has whole records, so the headers show there.

CREATE STREAM orders (id STRING KEY, region STRING, total DECIMAL(9,2), express BOOLEAN)
  WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON');

-- Fixed topics: a query for each. An order may go to both, or to neither.
CREATE STREAM to_review WITH (KAFKA_TOPIC='to-review') AS
  SELECT id, total FROM orders WHERE total >= 1000;

CREATE STREAM to_hurry WITH (KAFKA_TOPIC='to-hurry') AS
  SELECT id, region FROM orders WHERE express;

-- A computed topic and computed headers; neither column is written to the value. A NULL topic stands
-- for KAFKA_TOPIC. Listing the regions keeps a typing error in the data from creating a topic.
CREATE STREAM by_region WITH (KAFKA_TOPIC='orders-elsewhere', TOPIC_COLUMN='destination', HEADERS_COLUMN='labels') AS
  SELECT id, region, total,
         CASE WHEN LCASE(region) IN ('eu', 'us') THEN 'orders-' + LCASE(region) END AS destination,
         MAP('priority' := CASE WHEN IFNULL(express, false) THEN 'high' ELSE 'normal' END) AS labels
  FROM orders;
