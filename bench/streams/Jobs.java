import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Branched;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.state.WindowStore;

/** The workloads that the Kafka Streams DSL can express. None repartitions. */
final class Jobs {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  // The first look for closed windows steps through the cache from 1970 on, by half the retention.
  // With one of minutes, that takes seconds at each start.
  private static final Duration RETENTION = Duration.ofDays(1);

  private final StreamsBuilder builder = new StreamsBuilder();
  private final String inputPrefix;
  private final String outputPrefix;
  private final Path schemaFile;

  Jobs(String inputPrefix, String outputPrefix, Path schemaFile) {
    this.inputPrefix = inputPrefix;
    this.outputPrefix = outputPrefix;
    this.schemaFile = schemaFile;
  }

  Topology build(String workload) throws IOException {
    switch (workload) {
      case "validate" -> validate();
      case "standardize" -> standardize();
      case "split" -> split();
      case "filter" -> filter();
      case "window" -> window();
      case "join" -> join();
      default -> throw new IllegalArgumentException("there is no job named " + workload);
    }
    return builder.build();
  }

  record Checked(byte[] message, String error) {}

  record DeadLetter(String error, String payload) {}

  /** Valid messages go on as the bytes that came. */
  private void validate() throws IOException {
    JsonSchema schema =
        JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(Files.readString(schemaFile));
    schema.initializeValidators();
    ObjectReader reader = Json.MAPPER.readerFor(JsonNode.class).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    unkeyed("input-messages", Serdes.ByteArray())
        .mapValues(message -> new Checked(message, firstError(schema, reader, message)))
        .split()
        .branch((key, checked) -> checked.error() == null,
            Branched.withConsumer(valid -> results(valid.mapValues(Checked::message), Serdes.ByteArray())))
        .defaultBranch(Branched.withConsumer(invalid -> invalid
            .mapValues(it -> new DeadLetter(it.error(), new String(it.message(), StandardCharsets.UTF_8)))
            .to(outputPrefix + "invalid-messages", Produced.with(Serdes.ByteArray(), Json.serde(DeadLetter.class)))));
  }

  private static String firstError(JsonSchema schema, ObjectReader reader, byte[] message) {
    try {
      Set<ValidationMessage> errors = schema.validate(reader.<JsonNode>readValue(message));
      return errors.isEmpty() ? null : errors.iterator().next().getMessage();
    } catch (IOException malformed) {
      return malformed.getMessage();
    }
  }

  record WebPayment(String paymentId, long amountCents, String currency, String customer) {}

  record Charge(long units, long cents, String iso) {}

  record User(String name) {}

  record AppPayment(long ref, Charge charge, User user) {}

  record Payment(String payment, long cents, String currency, String payer) {}

  private void standardize() {
    var web = unkeyed("web-payments", Json.serde(WebPayment.class))
        .mapValues(it -> new Payment(it.paymentId(), it.amountCents(), it.currency(), it.customer()));
    var app = unkeyed("app-payments", Json.serde(AppPayment.class))
        .mapValues(it -> new Payment("a" + it.ref(), it.charge().units() * 100 + it.charge().cents(),
            it.charge().iso().toUpperCase(Locale.ROOT), it.user().name()));
    var till = unkeyed("till-payments", Serdes.String()).mapValues(line -> {
      String[] fields = line.split(",");
      return new Payment("t" + Long.parseLong(fields[0]), Long.parseLong(fields[1]), fields[2], fields[3]);
    });
    results(web.merge(app).merge(till), Json.serde(Payment.class));
  }

  record Total(String totaltype, long totalamount, String id) {}

  record Order(long orderId, List<Total> total) {}

  record OrderTotal(long orderId, String totalType, long totalAmount, String customerId) {}

  private void split() {
    KStream<byte[], OrderTotal> totals = unkeyed("orders", Json.serde(Order.class)).flatMapValues(order -> {
      var rows = new ArrayList<OrderTotal>(order.total().size());
      for (Total it : order.total()) {
        rows.add(new OrderTotal(order.orderId(), it.totaltype(), it.totalamount(), it.id()));
      }
      return rows;
    });
    results(totals, Json.serde(OrderTotal.class));
  }

  record Event(long id, int value, String region) {}

  record HighReading(long id, int reading, String region) {}

  /** Like weir's script, it writes no key. */
  private void filter() {
    KStream<byte[], HighReading> high = unkeyed("events", Json.serde(Event.class))
        .filter((key, event) -> event.value() > 50)
        .map((key, event) -> KeyValue.pair(null, new HighReading(event.id(), event.value(), event.region())));
    results(high, Json.serde(HighReading.class));
  }

  interface Timed {
    long ts();
  }

  record Reading(int value, long ts) implements Timed {}

  record Tally(long n, int peak) {}

  record Minute(long sensor, long startMs, long n, int peak) {}

  private void window() {
    keyed("events", Reading.class)
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
        .emitStrategy(EmitStrategy.onWindowClose())
        .aggregate(() -> new Tally(0, Integer.MIN_VALUE),
            (id, reading, tally) -> new Tally(tally.n() + 1, Math.max(tally.peak(), reading.value())),
            Materialized.<Long, Tally, WindowStore<Bytes, byte[]>>with(Serdes.Long(), Json.serde(Tally.class))
                .withRetention(RETENTION))
        .toStream()
        .mapValues((key, tally) -> new Minute(key.key(), key.window().start(), tally.n(), tally.peak()))
        .to(outputPrefix + "results", Produced.with(
            WindowedSerdes.timeWindowedSerdeFrom(Long.class, MINUTE.toMillis()), Json.serde(Minute.class)));
  }

  record Label(String label, long ts) implements Timed {}

  record Labelled(long sensor, int reading, String label, long eventMs) {}

  private void join() {
    keyed("events", Reading.class)
        .join(keyed("external_data", Label.class),
            (id, reading, label) -> new Labelled(id, reading.value(), label.label(), reading.ts()),
            JoinWindows.ofTimeDifferenceWithNoGrace(MINUTE),
            StreamJoined.with(Serdes.Long(), Json.serde(Reading.class), Json.serde(Label.class)))
        .to(outputPrefix + "results", Produced.with(Serdes.Long(), Json.serde(Labelled.class)));
  }

  private <T> KStream<byte[], T> unkeyed(String topic, Serde<T> values) {
    return builder.stream(inputPrefix + topic, Consumed.with(Serdes.ByteArray(), values));
  }

  private <T extends Timed> KStream<Long, T> keyed(String topic, Class<T> type) {
    return builder.stream(inputPrefix + topic, Consumed.with(Serdes.Long(), Json.serde(type))
        .withTimestampExtractor((record, partitionTime) -> ((Timed) record.value()).ts()));
  }

  private <T> void results(KStream<byte[], T> stream, Serde<T> values) {
    stream.to(outputPrefix + "results", Produced.with(Serdes.ByteArray(), values));
  }
}
