import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem;

/** Hive's local file system, less the chmod or ls that Hadoop starts for each file when it lacks its native library. */
public final class ForklessFileSystem extends ProxyLocalFileSystem {
  public ForklessFileSystem() {
    fs = new RawLocalFileSystem() {
      @Override
      public void setPermission(Path path, FsPermission permission) throws IOException {
        Files.setAttribute(pathToFile(path).toPath(), "unix:mode", (int) permission.toShort());
      }

      @Override
      public FileStatus getFileStatus(Path path) throws IOException {
        FileStatus status = super.getFileStatus(path);
        int mode = (int) Files.getAttribute(pathToFile(path).toPath(), "unix:mode");
        String user = System.getProperty("user.name");
        return new FileStatus(status.getLen(), status.isDirectory(), 1, status.getBlockSize(),
            status.getModificationTime(), 0, new FsPermission((short) (mode & 0777)), user, user, status.getPath());
      }
    };
  }
}
