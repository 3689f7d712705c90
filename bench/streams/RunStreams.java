import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/**
 * Runs Kafka Streams jobs in this process, one after another. The argument is validate's JSON Schema.
 *
 * <p>A line of standard input starts a job. Its fields, between tabs, are the workload, the prefixes of
 * its input and output topics, and settings as NAME=VALUE. The next line stops it, and is answered
 * once it has stopped. A job that fails ends the process.
 */
public class RunStreams {
  public static void main(String[] arguments) throws Exception {
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      String[] fields = line.split("\t");
      Properties settings = defaults();
      for (int i = 3; i < fields.length; i++) {
        String[] parts = fields[i].split("=", 2);
        settings.put(parts[0], parts[1]);
      }
      var topology = new Jobs(fields[1], fields[2], Path.of(arguments[0])).build(fields[0]);
      try (var streams = new KafkaStreams(topology, settings)) {
        streams.setUncaughtExceptionHandler(RunStreams::die);
        streams.start();
        lines.readLine();
      }
      System.out.println("stopped");
    }
  }

  private static Properties defaults() {
    var settings = new Properties();
    // Changelogs bear the events' times, which are old, and the broker must not delete them for that.
    settings.put(StreamsConfig.WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG,
        Duration.ofDays(100 * 365).toMillis());
    // Otherwise it looks for closed windows once a second, and only when a record comes. The last
    // windows of an input that ends would never be written.
    settings.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0L);
    return settings;
  }

  private static StreamThreadExceptionResponse die(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
    return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
  }
}
