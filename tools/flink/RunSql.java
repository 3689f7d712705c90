import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs Flink SQL scripts in this process. The arguments are Flink's settings, as NAME=VALUE.
 *
 * <p>Each line of standard input is the path of a script, whose statements end with a semicolon at
 * the end of a line. The answer is one line: "ok", or "failed: " and the innermost cause.
 */
public class RunSql {
  public static void main(String[] settings) throws Exception {
    var answers = System.out;
    System.setOut(System.err); // Flink prints the code that it fails to compile.
    var paths = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String path = paths.readLine(); path != null; path = paths.readLine()) {
      try {
        run(Files.readString(Path.of(path)), settings);
        answers.println("ok");
      } catch (Exception | AssertionError failure) { // The planner refuses some queries by assertion.
        failure.printStackTrace();
        answers.println("failed: " + innermost(failure).toString().replaceAll("\\s+", " "));
      }
    }
    System.exit(0);
  }

  private static void run(String script, String[] settings) throws Exception {
    var configuration = new Configuration();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      configuration.setString(parts[0], parts[1]);
    }
    var environment = TableEnvironment.create(
        EnvironmentSettings.newInstance().inStreamingMode().withConfiguration(configuration).build());
    for (String statement : script.strip().split(";\\s*(\n|$)")) {
      environment.executeSql(statement).await();
    }
  }

  private static Throwable innermost(Throwable failure) {
    return failure.getCause() == null ? failure : innermost(failure.getCause());
  }
}
