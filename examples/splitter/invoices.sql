-- Each line of an invoice becomes a record with a key of its own, and says which record it came from.
--
--   weir run invoices.sql --input invoices=invoices.jsonl --output-dir out --capture out/records.jsonl
--
-- out/invoice-lines.jsonl has the rows. The capture has whole records, so the headers show there.

CREATE STREAM invoices (id STRING KEY, lines ARRAY<STRUCT<kind STRING, amount DECIMAL(9,2)>>)
  WITH (KAFKA_TOPIC='invoices', VALUE_FORMAT='JSON');

-- A bare SELECT prints. Both EXPLODEs take the same element, and an invoice without lines gives no rows.
SELECT EXPLODE(lines)->kind AS kind, EXPLODE(lines)->amount AS amount FROM invoices EMIT CHANGES;

-- A view is a step with no topic.
CREATE VIEW numbered AS
  SELECT id, EXPLODE_INDEX(lines) AS position, EXPLODE(lines) AS line FROM invoices;

-- LINEAGE adds the headers weir.parent and weir.index. The column PARENT holds the same as the first.
CREATE STREAM invoice_lines WITH (KAFKA_TOPIC='invoice-lines', LINEAGE=true) AS
  SELECT id + '-' + CAST(position AS STRING) AS line_id, id AS invoice, line->kind, line->amount,
         ROWTOPIC + '/' + CAST(ROWPARTITION AS STRING) + '/' + CAST(ROWOFFSET AS STRING) AS parent
  FROM numbered
  PARTITION BY id + '-' + CAST(position AS STRING);
