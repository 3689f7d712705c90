-- Three Avro types share the topic billing. Each is translated into one stream of payments, and a
-- record of any other type goes to unread-billing with its bytes and the reason.
--
--   weir run payments.sql --replay billing.jsonl --schema-registry schemas --output payments=out/payments.jsonl
--
-- make_billing.py wrote the records and their schemas. `weir dump` saves the same from a real topic.

-- EVENT_TYPE is the full name of the schema that a record was written with.
CREATE STREAM card_charges (account STRING KEY, cents BIGINT, currency STRING, charged_at TIMESTAMP)
  WITH (KAFKA_TOPIC='billing', VALUE_FORMAT='AVRO', EVENT_TYPE='billing.CardCharge',
        DEAD_LETTER_TOPIC='unread-billing');

CREATE STREAM transfers (account STRING KEY, money STRUCT<amount DECIMAL(12,2), currency STRING>, booked_on DATE)
  WITH (KAFKA_TOPIC='billing', VALUE_FORMAT='AVRO', EVENT_TYPE='billing.BankTransfer',
        DEAD_LETTER_TOPIC='unread-billing');

CREATE STREAM refunds (account STRING KEY, amount DECIMAL(12,2), currency STRING, refunded_at STRING)
  WITH (KAFKA_TOPIC='billing', VALUE_FORMAT='AVRO', EVENT_TYPE='billing.Refund',
        DEAD_LETTER_TOPIC='unread-billing');

-- The one shape that consumers see.
CREATE STREAM payments (account STRING KEY, kind STRING, amount DECIMAL(12,2), currency STRING, paid_at TIMESTAMP)
  WITH (KAFKA_TOPIC='payments', VALUE_FORMAT='AVRO', PARTITIONS=1);

INSERT INTO payments
  SELECT account, 'card' AS kind, CAST(cents * 0.01 AS DECIMAL(12,2)) AS amount, UCASE(currency) AS currency,
         charged_at AS paid_at
  FROM card_charges;

INSERT INTO payments
  SELECT account, 'transfer' AS kind, money->amount AS amount, money->currency AS currency,
         CAST(booked_on AS TIMESTAMP) AS paid_at
  FROM transfers;

INSERT INTO payments
  SELECT account, 'refund' AS kind, -amount AS amount, currency, CAST(refunded_at AS TIMESTAMP) AS paid_at
  FROM refunds;
