-- Each order gains its customer's name and tier from a table.
--
--   weir run orders.sql --input orders=orders.jsonl --input customers=customers.csv

CREATE STREAM orders (id STRING KEY, customer STRING, total DECIMAL(9,2))
  WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON');

-- A table holds the latest row for each key. LOAD_FIRST reads all that it has before the first order is joined.
CREATE TABLE customers (id STRING PRIMARY KEY, name STRING, tier STRING)
  WITH (KAFKA_TOPIC='customers', VALUE_FORMAT='JSON', LOAD_FIRST=true);

-- LEFT JOIN keeps the orders of unknown customers. The result's key is that of the join.
CREATE STREAM enriched WITH (KAFKA_TOPIC='enriched-orders') AS
  SELECT o.customer, o.id AS order_id, o.total, c.name, COALESCE(c.tier, 'guest') AS tier
  FROM orders o LEFT JOIN customers c ON o.customer = c.id;
