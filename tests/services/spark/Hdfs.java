import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Base64;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * A NameNode and a DataNode on loopback, with their data in the given folder. Until its input ends,
 * it answers each line "COMMAND tab PATH tab CONTENT" with a line. Content and answer are base64.
 */
public class Hdfs {
  public static void main(String[] arguments) throws IOException {
    Configuration configuration = new Configuration();
    configuration.set("dfs.datanode.hostname", "127.0.0.1");
    // Small blocks, so that the tests' files have several.
    configuration.setLong("dfs.blocksize", 1 << 20);
    try (MiniDFSCluster cluster = new MiniDFSCluster.Builder(configuration, new File(arguments[0])).build()) {
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line; (line = requests.readLine()) != null; ) {
        String[] words = line.split("\t", -1);
        byte[] content = Base64.getDecoder().decode(words[2]);
        byte[] answer = answer(cluster.getFileSystem(), words[0], new Path(words[1]), content);
        System.out.println(Base64.getEncoder().encodeToString(answer));
      }
    }
  }

  static byte[] answer(FileSystem hdfs, String command, Path path, byte[] content) throws IOException {
    switch (command) {
      case "write":
        try (OutputStream file = hdfs.create(path)) {
          file.write(content);
        }
        return new byte[0];
      case "read":
        try (InputStream file = hdfs.open(path)) {
          return file.readAllBytes();
        }
      case "names":
        var names = Arrays.stream(hdfs.listStatus(path)).map(entry -> entry.getPath().getName());
        return String.join("\n", names.toList()).getBytes(UTF_8);
      case "port":
        return String.valueOf(hdfs.getUri().getPort()).getBytes(UTF_8);
      default:
        throw new IllegalArgumentException(command);
    }
  }
}
