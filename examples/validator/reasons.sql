-- Dead letters are JSON, so a script can read them like any other topic.

CREATE STREAM invalid_messages (line BIGINT, error STRING)
  WITH (KAFKA_TOPIC='invalid-messages', VALUE_FORMAT='JSON');

SELECT line, error FROM invalid_messages;
