-- A basket is split into its items, each item is priced by itself, and the basket is put together again.
--
--   weir run baskets.sql --input baskets=baskets.jsonl --input prices=prices.csv

CREATE STREAM baskets (id STRING KEY, products ARRAY<STRING>) WITH (KAFKA_TOPIC='baskets', VALUE_FORMAT='JSON');
CREATE TABLE prices (product STRING PRIMARY KEY, cents INT)
  WITH (KAFKA_TOPIC='prices', VALUE_FORMAT='JSON', LOAD_FIRST=true);

-- Each child carries its parent's key, its own position, and how many children there are.
CREATE STREAM items WITH (KAFKA_TOPIC='items') AS
  SELECT id AS basket, EXPLODE_INDEX(products) AS position, ARRAY_LENGTH(products) AS siblings,
         EXPLODE(products) AS product
  FROM baskets;

-- This stands for any work on the children, which another service might do. An item without a price is dropped.
CREATE STREAM priced_items WITH (KAFKA_TOPIC='priced-items') AS
  SELECT i.product AS product, basket, position, siblings, cents
  FROM items i JOIN prices p ON i.product = p.product;

-- HAVING holds a basket back until its last child is there. Children may come in any order, so each keeps its
-- position. This table remembers every basket; with a WINDOW SESSION it would forget them after a time.
CREATE TABLE priced_baskets WITH (KAFKA_TOPIC='priced-baskets') AS
  SELECT basket, COLLECT_LIST(STRUCT(position := position, product := product, cents := cents)) AS items,
         SUM(cents) AS total_cents
  FROM priced_items
  GROUP BY basket
  HAVING COUNT(*) = MAX(siblings);
