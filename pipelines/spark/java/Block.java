package hiveless;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import scala.Tuple2;

/**
 * The shuffle's record: part of a file that one split wrote for one reducer. It says where it
 * belongs, so blocks may arrive in any order, and nothing is parsed or sorted on the way.
 */
record Block(String fileName, long offset, byte[] bytes) implements Serializable {
  private static final int MAX_BYTES = 1 << 20;

  /** The blocks of each bucket, keyed by its position in the list, and read only when asked for. */
  static Iterator<Tuple2<Integer, Block>> cut(List<Path> buckets, String fileName) {
    List<Supplier<Tuple2<Integer, Block>>> blocks = new ArrayList<>();
    for (int number = 0; number < buckets.size(); number++) {
      int reducer = number;
      Path bucket = buckets.get(number);
      long size = bucket.toFile().length();
      // An empty file travels too: it is for the reducer's tool to say whether that is an error.
      for (long next = 0; next < Math.max(size, 1); next += MAX_BYTES) {
        long offset = next;
        blocks.add(() -> new Tuple2<>(reducer, new Block(fileName, offset, read(bucket, offset))));
      }
    }
    return blocks.stream().map(Supplier::get).iterator();
  }

  void writeInto(Path file) throws IOException {
    try (RandomAccessFile to = new RandomAccessFile(file.toFile(), "rw")) {
      to.seek(offset);
      to.write(bytes);
    }
  }

  private static byte[] read(Path file, long offset) {
    try (RandomAccessFile from = new RandomAccessFile(file.toFile(), "r")) {
      byte[] bytes = new byte[(int) Math.min(from.length() - offset, MAX_BYTES)];
      from.seek(offset);
      from.readFully(bytes);
      return bytes;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
