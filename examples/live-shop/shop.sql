-- A shop's orders, on a feed that never ends. Run this, and open http://127.0.0.1:8080 to watch them:
--
--   ./feed.sh | weir run shop.sql --replay - --http 127.0.0.1:8080
--
-- Some of the records are broken in one way or another. Ctrl-C ends it.

CREATE STREAM orders (
  id STRING KEY,
  customer STRING NOT NULL,
  items ARRAY<STRUCT<product STRING, price DECIMAL(9,2)>>,
  total DECIMAL(9,2),
  CONSTRAINT positive CHECK (total > 0)
) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON', IDLE_TIMEOUT='10 SECONDS');

CREATE STREAM payments (id STRING KEY, method STRING)
  WITH (KAFKA_TOPIC='payments', VALUE_FORMAT='JSON', IDLE_TIMEOUT='10 SECONDS');

CREATE TABLE customers (id STRING PRIMARY KEY, name STRING, tier STRING)
  WITH (KAFKA_TOPIC='customers', VALUE_FORMAT='JSON');

-- A record for each item of an order.
CREATE STREAM items WITH (KAFKA_TOPIC='items', IDLE_TIMEOUT='10 SECONDS') AS
  SELECT id, EXPLODE(items)->product AS product, EXPLODE(items)->price AS price
  FROM orders;

-- Each product's takings, once its ten seconds are over.
CREATE TABLE sales WITH (KAFKA_TOPIC='sales') AS
  SELECT product, COUNT(*) AS sold, SUM(price) AS takings
  FROM items
  WINDOW TUMBLING (SIZE 10 SECONDS, GRACE PERIOD 1 SECOND)
  GROUP BY product
  EMIT FINAL;

-- Large orders, with who placed them.
CREATE STREAM large_orders WITH (KAFKA_TOPIC='large-orders') AS
  SELECT o.customer, o.id AS order_id, c.name, c.tier, o.total
  FROM orders o JOIN customers c ON o.customer = c.id
  WHERE o.total > 100;

CREATE VIEW events AS
  SELECT id, 'order' AS kind, total FROM orders
  UNION ALL SELECT id, 'payment', NULL FROM payments;

-- Orders that are not paid within five seconds.
CREATE STREAM unpaid WITH (KAFKA_TOPIC='unpaid-orders') AS
  SELECT * FROM events MATCH_RECOGNIZE (
    PARTITION BY id
    ORDER BY ROWTIME
    MEASURES placed.total AS total
    PATTERN (placed NOT FOLLOWED BY paid) WITHIN 5 SECONDS
    DEFINE placed AS kind = 'order', paid AS kind = 'payment'
  );
