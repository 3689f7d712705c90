-- Drops each payment whose id was seen in the ten minutes before it.
--
--   weir run payments.sql --input payments=payments.jsonl

-- Payments may arrive five seconds out of order. Each waits that long, so that the earliest of its id is kept.
CREATE STREAM payments (id STRING, sent STRING, cents BIGINT)
  WITH (KAFKA_TOPIC='payments', VALUE_FORMAT='JSON', TIMESTAMP='sent',
        ALLOWED_LATENESS='5 SECONDS', IDLE_TIMEOUT='10 SECONDS');

-- An id is forgotten ten minutes after its last payment.
CREATE STREAM unique_payments WITH (KAFKA_TOPIC='unique-payments') AS SELECT * FROM payments
  QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY ROWTIME RANGE 10 MINUTES PRECEDING) = 1;
