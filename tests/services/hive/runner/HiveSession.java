import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.FetchFormatter;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;

/**
 * One Hive session in one process, with no listener. Each line of standard input is a statement as a JSON string; each
 * line of standard output answers it with {"names", "types", "rows"} or {"error"}. Settings are the arguments, as
 * name=value.
 */
public final class HiveSession {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Keeps cells apart, where Hive's own formatter would confuse tabs with separators and 'NULL' with NULL. */
  public static final class CellFormatter implements FetchFormatter<List<String>> {
    @Override
    public void initialize(Configuration conf, Properties properties) {}

    @Override
    public List<String> convert(Object row, ObjectInspector inspector) {
      StructObjectInspector columns = (StructObjectInspector) inspector;
      List<String> cells = new ArrayList<>();
      for (StructField column : columns.getAllStructFieldRefs()) {
        cells.add(text(columns.getStructFieldData(row, column), column.getFieldObjectInspector()));
      }
      return cells;
    }

    private static String text(Object cell, ObjectInspector inspector) {
      if (cell == null) return null;
      if (!(inspector instanceof PrimitiveObjectInspector primitive)) return SerDeUtils.getJSONString(cell, inspector);
      Object value = primitive.getPrimitiveJavaObject(cell);
      return value == null ? null : value.toString();
    }

    @Override
    public void close() {}
  }

  public static void main(String[] settings) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);

    HiveConf conf = new HiveConf();
    conf.set(SerDeUtils.LIST_SINK_OUTPUT_FORMATTER, CellFormatter.class.getName());
    for (String setting : settings) set(conf, setting);
    SessionState.start(conf);
    Hive.get(conf).getAllDatabases();

    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = statements.readLine()) != null; ) {
      answers.println(JSON.writeValueAsString(answer(conf, JSON.readValue(line, String.class))));
    }
    System.exit(0);
  }

  private static void set(HiveConf conf, String setting) {
    int equals = setting.indexOf('=');
    conf.set(setting.substring(0, equals), setting.substring(equals + 1));
  }

  private static Map<String, Object> answer(HiveConf conf, String statement) {
    if (statement.startsWith("SET ")) {
      set(conf, statement.substring("SET ".length()));
      return Map.of("names", List.of(), "types", List.of(), "rows", List.of());
    }
    Driver driver = new Driver(conf);
    try {
      CommandProcessorResponse response = driver.run(statement);
      if (response.getResponseCode() != 0) return Map.of("error", String.valueOf(response.getErrorMessage()));
      List<FieldSchema> columns = Objects.requireNonNullElse(driver.getSchema().getFieldSchemas(), List.of());
      List<Object> rows = new ArrayList<>();
      for (List<Object> some = new ArrayList<>(); driver.getResults(some); some = new ArrayList<>()) rows.addAll(some);
      return Map.of(
          "names", columns.stream().map(FieldSchema::getName).toList(),
          "types", columns.stream().map(FieldSchema::getType).toList(),
          "rows", rows);
    } catch (Exception | LinkageError failure) {
      failure.printStackTrace();
      return Map.of("error", failure.toString());
    } finally {
      driver.close();
    }
  }
}
