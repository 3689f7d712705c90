-- Finds the orders that are not paid within 15 minutes.
--
--   weir run unpaid.sql --input orders=orders.jsonl --input payments=payments.jsonl
--
-- No record says that a payment is missing: only time does. On Kafka, IDLE_TIMEOUT lets it pass while the topics are quiet.

CREATE STREAM orders (id STRING KEY, placed TIMESTAMP, cents BIGINT)
  WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='JSON', TIMESTAMP='placed', IDLE_TIMEOUT='30 SECONDS');
CREATE STREAM payments (id STRING KEY, paid TIMESTAMP)
  WITH (KAFKA_TOPIC='payments', VALUE_FORMAT='JSON', TIMESTAMP='paid', IDLE_TIMEOUT='30 SECONDS');

CREATE VIEW events AS
  SELECT id, 'order' AS kind, cents FROM orders
  UNION ALL SELECT id, 'payment', NULL FROM payments;

CREATE STREAM unpaid WITH (KAFKA_TOPIC='unpaid-orders') AS
  SELECT * FROM events MATCH_RECOGNIZE (
    PARTITION BY id
    ORDER BY ROWTIME
    MEASURES placed.cents AS cents
    PATTERN (placed NOT FOLLOWED BY paid) WITHIN 15 MINUTES
    DEFINE placed AS kind = 'order', paid AS kind = 'payment'
  );
