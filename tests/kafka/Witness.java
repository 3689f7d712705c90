import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.*;

/**
 * Kafka's own Java client, which shares no code with librdkafka, as a service for witness.py: one JSON
 * request a line on standard input, one answer a line on standard output. Bytes travel as base64.
 */
public class Witness {
  private final String bootstrap;
  private final Admin admin;
  private final Map<String, Producer<byte[], byte[]>> producers = new HashMap<>();
  private final Set<String> inTransaction = new HashSet<>();

  Witness(String bootstrap) {
    this.bootstrap = bootstrap;
    admin = Admin.create(settings());
  }

  public static void main(String[] arguments) throws Exception {
    var witness = new Witness(arguments[0]);
    var json = new ObjectMapper();
    var anyLength = StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build();
    json.getFactory().setStreamReadConstraints(anyLength);
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      Map<String, Object> answer;
      try {
        answer = Collections.singletonMap("result", witness.serve(json.readTree(line)));
      } catch (Exception error) {
        answer = Map.of("error", error.toString());
      }
      System.out.write(json.writeValueAsBytes(answer));
      System.out.println();
    }
    System.exit(0);
  }

  private Object serve(JsonNode request) throws Exception {
    String name = request.path("name").asText();
    return switch (request.get("do").asText()) {
      case "create" -> create(name, request.get("partitions").asInt(), request.get("config"));
      case "delete" -> admin.deleteTopics(List.of(name)).all().get();
      case "grow" -> grow(name, request.get("partitions").asInt());
      case "delete_group" -> admin.deleteConsumerGroups(List.of(name)).all().get();
      case "topics" -> admin.listTopics().names().get();
      case "config" -> config(name);
      case "configure" -> configure(name, request.get("key").asText(), request.get("value").asText());
      case "produce" -> produce(name, request.get("records"), request.get("transaction").asText());
      case "end_transaction" -> endTransaction(name, request.get("commit").asBoolean());
      case "read" -> read(name, request.get("isolation").asText());
      case "ends" -> ends(name).values();
      case "starts" -> offsets(name, OffsetSpec.earliest()).values();
      case "replicas" -> replicas(name);
      case "empty" -> empty(name);
      case "committed" -> committed(request.get("group").asText(), name);
      case "commit" -> commit(request.get("group").asText(), name, request.get("offset").asLong());
      case "coordinator" -> describe(name).coordinator().id();
      case "members" -> members(name);
      case "open_transactions" -> openTransactions(request.get("topics"));
      default -> throw new IllegalArgumentException(request.get("do").asText());
    };
  }

  private Properties settings() {
    var settings = new Properties();
    settings.put("bootstrap.servers", bootstrap);
    return settings;
  }

  private Object create(String topic, int partitions, JsonNode config) throws Exception {
    var entries = new HashMap<String, String>();
    config.properties().forEach(entry -> entries.put(entry.getKey(), entry.getValue().asText()));
    var request = new NewTopic(topic, Optional.of(partitions), Optional.empty()).configs(entries);
    return admin.createTopics(List.of(request)).all().get();
  }

  private Object grow(String topic, int partitions) throws Exception {
    return admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
  }

  private Map<String, String> config(String topic) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var config = new HashMap<String, String>();
    for (var entry : admin.describeConfigs(List.of(resource)).all().get().get(resource).entries()) {
      config.put(entry.name(), entry.value());
    }
    return config;
  }

  private Object configure(String topic, String key, String value) throws Exception {
    var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
  }

  /** Without a transaction's name, the producer is a plain idempotent one. */
  private Producer<byte[], byte[]> producer(String transaction) {
    return producers.computeIfAbsent(transaction, id -> {
      var settings = settings();
      settings.put("max.request.size", 90 << 20);
      settings.put("buffer.memory", 128 << 20);
      settings.put("delivery.timeout.ms", 300_000);
      if (!id.isEmpty()) settings.put("transactional.id", id);
      var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
      if (!id.isEmpty()) producer.initTransactions();
      return producer;
    });
  }

  private Object produce(String topic, JsonNode records, String transaction) throws Exception {
    var producer = producer(transaction);
    if (!transaction.isEmpty() && inTransaction.add(transaction)) producer.beginTransaction();
    var sent = new ArrayList<Future<RecordMetadata>>();
    for (JsonNode fields : records) {
      var record = new ProducerRecord<>(
          topic,
          fields.hasNonNull("partition") ? Integer.valueOf(fields.get("partition").asInt()) : null,
          fields.hasNonNull("timestamp") ? Long.valueOf(fields.get("timestamp").asLong()) : null,
          fields.get("key").binaryValue(),
          fields.get("value").binaryValue());
      for (JsonNode header : fields.get("headers")) {
        record.headers().add(header.get(0).asText(), header.get(1).binaryValue());
      }
      sent.add(producer.send(record));
    }
    producer.flush();
    for (var result : sent) result.get();
    return null;
  }

  private Object endTransaction(String transaction, boolean commit) {
    inTransaction.remove(transaction);
    if (commit) producer(transaction).commitTransaction();
    else producer(transaction).abortTransaction();
    return null;
  }

  /** The high watermarks, in the order of the partitions. */
  private Map<TopicPartition, Long> ends(String topic) throws Exception {
    return offsets(topic, OffsetSpec.latest());
  }

  private Map<TopicPartition, Long> offsets(String topic, OffsetSpec which) throws Exception {
    var request = new HashMap<TopicPartition, OffsetSpec>();
    for (var partition : admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions()) {
      request.put(new TopicPartition(topic, partition.partition()), which);
    }
    var ends = new TreeMap<TopicPartition, Long>(Comparator.comparing(TopicPartition::partition));
    admin.listOffsets(request).all().get().forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  private List<List<Integer>> replicas(String topic) throws Exception {
    var partitions = admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions();
    return partitions.stream().map(it -> List.of(it.leader() == null ? -1 : it.leader().id(), it.isr().size())).toList();
  }

  /** Reads to the high watermarks, so it waits for open transactions and nothing hides behind one. */
  private List<Object> read(String topic, String isolation) throws Exception {
    var settings = settings();
    settings.put("isolation.level", isolation);
    settings.put("fetch.max.wait.ms", 20);
    settings.put("max.poll.records", 100_000);
    var ends = ends(topic);
    var records = new ArrayList<Object>();
    try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(ends.keySet());
      consumer.seekToBeginning(ends.keySet());
      long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
      while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        if (System.nanoTime() > deadline) throw new IllegalStateException("a transaction stays open in " + topic);
        for (var record : consumer.poll(Duration.ofMillis(20))) {
          var headers = new ArrayList<Object>();
          record.headers().forEach(header -> headers.add(Arrays.asList(header.key(), header.value())));
          records.add(Arrays.asList(record.value(), record.key(), headers, record.timestamp(), record.partition()));
        }
      }
    }
    return records;
  }

  private Object empty(String topic) throws Exception {
    var request = new HashMap<TopicPartition, RecordsToDelete>();
    ends(topic).forEach((partition, end) -> request.put(partition, RecordsToDelete.beforeOffset(end)));
    return admin.deleteRecords(request).all().get();
  }

  private List<Long> committed(String group, String topic) throws Exception {
    var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
    return ends(topic).keySet().stream().map(offsets::get).map(it -> it == null ? null : it.offset()).toList();
  }

  private Object commit(String group, String topic, long offset) throws Exception {
    var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset));
    return admin.alterConsumerGroupOffsets(group, offsets).all().get();
  }

  private ConsumerGroupDescription describe(String group) throws Exception {
    return admin.describeConsumerGroups(List.of(group)).all().get().get(group);
  }

  /** How many partitions each member has, by instance id; nothing while the group rebalances. */
  private Map<String, Integer> members(String group) throws Exception {
    var members = new HashMap<String, Integer>();
    if (admin.listGroups().all().get().stream().noneMatch(it -> it.groupId().equals(group))) return members;
    var description = describe(group);
    if (description.groupState() != GroupState.STABLE) return members;
    for (var member : description.members()) {
      members.put(member.groupInstanceId().orElseThrow(), member.assignment().topicPartitions().size());
    }
    return members;
  }

  private List<String> openTransactions(JsonNode topics) throws Exception {
    var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    if (!topics.isEmpty()) {
      var writers = producersWithOpenRecords(topics);
      if (writers.isEmpty()) return List.of();
      ongoing.filterProducerIds(writers);
    }
    return admin.listTransactions(ongoing).all().get().stream().map(TransactionListing::transactionalId).toList();
  }

  private Set<Long> producersWithOpenRecords(JsonNode topics) throws Exception {
    var partitions = new ArrayList<TopicPartition>();
    for (JsonNode topic : topics) partitions.addAll(ends(topic.asText()).keySet());
    var ids = new HashSet<Long>();
    for (var partition : admin.describeProducers(partitions).all().get().values()) {
      for (var producer : partition.activeProducers()) {
        if (producer.currentTransactionStartOffset().isPresent()) ids.add(producer.producerId());
      }
    }
    return ids;
  }
}
