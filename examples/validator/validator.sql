-- Messages that fit the schema go to valid-messages untouched, with their key, headers and timestamp.
-- Every other one goes to invalid-messages with the reason and its original bytes.

CREATE STREAM input_messages WITH (
  KAFKA_TOPIC='input-messages', VALUE_FORMAT='JSON',
  VALUE_SCHEMA_FILE='message.schema.json', ASSERT_FORMATS=true,
  DEAD_LETTER_TOPIC='invalid-messages');

CREATE STREAM valid_messages WITH (KAFKA_TOPIC='valid-messages', VALUE_FORMAT='KAFKA') AS
  SELECT ROWVALUE AS message FROM input_messages;
