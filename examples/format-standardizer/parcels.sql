-- Four carriers report on parcels, in JSON, CSV, Protobuf and Thrift. All become one stream. A report
-- with a status that has no translation, or with no parcel, goes to rejected-reports with the reason.
--
--   weir run parcels.sql --input air=air.jsonl --input rail=rail.csv --replay road-and-sea.jsonl
--
-- make_reports.py wrote the Protobuf and Thrift records.

CREATE STREAM air (parcel STRUCT<id STRING, kg DECIMAL(6,3)>, state STRING)
  WITH (KAFKA_TOPIC='air', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='rejected-reports');

CREATE STREAM rail (waybill STRING, code INT, kg DECIMAL(6,3))
  WITH (KAFKA_TOPIC='rail', VALUE_FORMAT='DELIMITED', DEAD_LETTER_TOPIC='rejected-reports');

-- These two take their columns from their schemas.
CREATE STREAM road WITH (KAFKA_TOPIC='road', VALUE_FORMAT='PROTOBUF_NOSR', VALUE_SCHEMA_FILE='road.proto',
                         DEAD_LETTER_TOPIC='rejected-reports');

CREATE STREAM sea WITH (KAFKA_TOPIC='sea', VALUE_FORMAT='THRIFT', VALUE_SCHEMA_FILE='sea.thrift',
                        THRIFT_PROTOCOL='COMPACT', DEAD_LETTER_TOPIC='rejected-reports');

-- The one shape that consumers see.
CREATE STREAM parcels (id STRING, carrier STRING, status STRING, grams INT)
  WITH (KAFKA_TOPIC='parcels', VALUE_FORMAT='JSON', PARTITIONS=1);

INSERT INTO parcels
  SELECT COALESCE(parcel->id, REJECT('the report names no parcel')) AS id, 'air' AS carrier,
         CASE state WHEN 'airborne' THEN 'moving' WHEN 'handed-over' THEN 'delivered'
              ELSE REJECT('unknown state ' + IFNULL(state, 'NULL')) END AS status,
         CAST(parcel->kg * 1000 AS INT) AS grams
  FROM air;

INSERT INTO parcels
  SELECT COALESCE(waybill, REJECT('the report names no parcel')) AS id, 'rail' AS carrier,
         CASE code WHEN 10 THEN 'moving' WHEN 20 THEN 'delivered' ELSE REJECT('unknown code') END AS status,
         CAST(kg * 1000 AS INT) AS grams
  FROM rail;

-- Protobuf reads a missing string as '', and a missing enum as its first name.
INSERT INTO parcels
  SELECT COALESCE(NULLIF(barcode, ''), REJECT('the report names no parcel')) AS id, 'road' AS carrier,
         CASE stage WHEN 'ON_VAN' THEN 'moving' WHEN 'AT_DOOR' THEN 'delivered'
              ELSE REJECT('unknown stage ' + stage) END AS status,
         grams
  FROM road;

-- The IDL requires every field, so Thrift's reader has rejected a report that lacks one.
INSERT INTO parcels
  SELECT reference AS id, 'sea' AS carrier, CASE WHEN landed THEN 'delivered' ELSE 'moving' END AS status, grams
  FROM sea;
