package hiveless;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Brings files of any Hadoop file system within reach of programs that only open local ones. */
public final class Storage {
  private static final int BUFFER_BYTES = 1 << 20;
  // A tool that reads a range also reads the file's start, for the header and the separator.
  private static final long HEAD_BYTES = 1 << 20;

  // Of a file that is opened only for its columns, this much of the end is copied too: it may be a footer.
  private static final long TAIL_BYTES = 4 << 20;

  private Storage() {}

  /** The file system of a path; the local one without the checksum files that Hadoop would add. */
  public static FileSystem of(Path path, Configuration configuration) throws IOException {
    FileSystem system = path.getFileSystem(configuration);
    return system instanceof LocalFileSystem local ? local.getRaw() : system;
  }

  static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  static java.nio.file.Path localPath(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }

  /** The machines that hold the first block of the last piece. */
  static List<String> hostsOf(List<Plan.Piece> pieces, Configuration configuration) throws IOException {
    if (pieces.isEmpty()) {
      return List.of();
    }
    Plan.Piece piece = pieces.get(pieces.size() - 1);
    Path file = new Path(piece.file());
    if (isLocal(file)) {
      return List.of();
    }
    BlockLocation[] blocks = of(file, configuration).getFileBlockLocations(file, piece.start(), 1);
    return blocks.length == 0 ? List.of() : List.of(blocks[0].getHosts());
  }

  /**
   * Makes a piece readable at {@code staged}. A shared file is linked. Any other becomes a sparse
   * copy with just its head and the piece, at their own offsets, so that --range means the same.
   */
  static void stage(Plan.Piece piece, java.nio.file.Path staged, Configuration configuration)
      throws IOException {
    Path file = new Path(piece.file());
    if (isLocal(file)) {
      Files.createSymbolicLink(staged, localPath(file));
      return;
    }
    try (FSDataInputStream from = of(file, configuration).open(file);
        RandomAccessFile to = new RandomAccessFile(staged.toFile(), "rw")) {
      if (piece.start() > 0) {
        copyThroughLineEnd(from, to, 0, HEAD_BYTES);
      }
      // The byte before a range tells whether a row starts at its first.
      copyThroughLineEnd(from, to, Math.max(piece.start() - 1, 0), piece.end());
      if (piece.end() == 0) {
        long size = of(file, configuration).getFileStatus(file).getLen();
        copyThroughLineEnd(from, to, Math.max(size - TAIL_BYTES, 0), size);
      }
    }
  }

  /** Creates the missing parent directories. */
  static void upload(java.nio.file.Path local, Path file, Configuration configuration) throws IOException {
    copyToStream(local, of(file, configuration).create(file, false));
  }

  /** Fails without the parent directory, so a task that outlives its failed job cannot recreate it. */
  static void uploadToExistingDirectory(java.nio.file.Path local, Path file, Configuration configuration)
      throws IOException {
    copyToStream(local, of(file, configuration).createFile(file).overwrite(false).build());
  }

  private static void copyToStream(java.nio.file.Path local, OutputStream to) throws IOException {
    try (to) {
      Files.copy(local, to);
    }
  }

  /** Copies from start until a line end at or after {@code end} is copied, or the file ends. */
  private static void copyThroughLineEnd(FSDataInputStream from, RandomAccessFile to, long start, long end)
      throws IOException {
    from.seek(start);
    to.seek(start);
    byte[] buffer = new byte[BUFFER_BYTES];
    int count;
    for (long position = start; (count = from.readNBytes(buffer, 0, buffer.length)) > 0; position += count) {
      to.write(buffer, 0, count);
      // Not the last byte: it could be the first half of a CRLF.
      for (long i = Math.max(end - position, 0); i < count - 1; i++) {
        if (buffer[(int) i] == '\n' || buffer[(int) i] == '\r') {
          return;
        }
      }
    }
  }
}
