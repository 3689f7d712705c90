"""The benchmark: weir beside Flink, Kafka Streams and single-purpose programs."""
