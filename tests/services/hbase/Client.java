import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Drives HBase's Java client for the tests and the benchmark. Each input line is a command, a table
 * and arguments, separated by tabs; each answer ends with "done" or "failed ...". Cells are in hex.
 */
public class Client {
  private static final HexFormat HEX = HexFormat.of();
  private static final PrintWriter out = new PrintWriter(System.out);
  private static Connection connection;

  public static void main(String[] unused) throws IOException {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; out.flush()) {
      List<String> words = List.of(line.split("\t", -1));
      try {
        if (connection == null) connection = ConnectionFactory.createConnection(HBaseConfiguration.create());
        run(words.get(0), TableName.valueOf(words.get(1)), words.subList(2, words.size()));
        out.println("done");
      } catch (IOException | RuntimeException failure) {
        out.println("failed " + failure.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  private static void run(String command, TableName name, List<String> arguments) throws IOException {
    try (Admin admin = connection.getAdmin(); Table table = connection.getTable(name)) {
      switch (command) {
        case "create" -> admin.createTable(buildDescriptor(name, arguments));
        case "create-split" -> admin.createTable(
            buildDescriptor(name, arguments.subList(0, 1)),
            arguments.stream().skip(1).map(Bytes::toBytes).toArray(byte[][]::new));
        case "close-region" -> admin.unassign(admin.getRegions(name).stream()
            .filter(region -> region.containsRow(Bytes.toBytes(arguments.getFirst())))
            .findFirst().orElseThrow().getRegionName());
        case "delete" -> table.delete(new Delete(Bytes.toBytes(arguments.getFirst())));
        case "empty" -> {
          admin.disableTable(name);
          admin.truncateTable(name, false);
        }
        case "exists" -> out.println(admin.tableExists(name));
        case "families" -> {
          for (var family : table.getDescriptor().getColumnFamilies()) {
            out.println(family.getNameAsString() + " keeps " + family.getMaxVersions());
          }
        }
        case "put" -> put(table, arguments);
        case "scan" -> scan(table);
        case "count" -> count(table);
        case "load" -> load(name, Path.of(arguments.get(0)), arguments.subList(1, arguments.size()));
        default -> throw new IllegalArgumentException(command);
      }
    }
  }

  /** The families keep 3 versions, not the default 1, so that a test sees if they are replaced. */
  private static TableDescriptor buildDescriptor(TableName name, List<String> families) {
    var table = TableDescriptorBuilder.newBuilder(name);
    for (String family : families) {
      table.setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family)).setMaxVersions(3).build());
    }
    return table.build();
  }

  /** `cells` repeats key, column, value. */
  private static void put(Table table, List<String> cells) throws IOException {
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < cells.size(); i += 3) {
      byte[][] column = CellUtil.parseColumn(HEX.parseHex(cells.get(i + 1)));
      puts.add(new Put(HEX.parseHex(cells.get(i))).addColumn(column[0], column[1], HEX.parseHex(cells.get(i + 2))));
    }
    table.put(puts);
  }

  private static void scan(Table table) throws IOException {
    try (ResultScanner rows = table.getScanner(new Scan())) {
      for (Result row : rows) {
        for (Cell cell : row.rawCells()) {
          byte[] column = CellUtil.makeColumn(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
          out.println(String.join(
              "\t", HEX.formatHex(row.getRow()), HEX.formatHex(column), HEX.formatHex(CellUtil.cloneValue(cell))));
        }
      }
    }
  }

  /** Fetches every cell, so that it also times a full scan. */
  private static void count(Table table) throws IOException {
    long count = 0;
    try (ResultScanner rows = table.getScanner(new Scan().setCacheBlocks(false))) {
      while (rows.next() != null) count++;
    }
    out.println(count);
  }

  /** Loads a tab-separated file whose first field is the key into family f1, through a write buffer as Sqoop does. */
  private static void load(TableName name, Path file, List<String> qualifiers) throws IOException {
    byte[] family = Bytes.toBytes("f1");
    byte[][] columns = Bytes.toByteArrays(qualifiers.toArray(String[]::new));
    try (BufferedMutator mutator = connection.getBufferedMutator(name); var lines = Files.newBufferedReader(file)) {
      for (String line; (line = lines.readLine()) != null; ) {
        String[] fields = line.split("\t", -1);
        Put put = new Put(Bytes.toBytes(fields[0]));
        for (int i = 0; i < columns.length; i++) put.addColumn(family, columns[i], Bytes.toBytes(fields[i + 1]));
        mutator.mutate(put);
      }
    }
  }
}
