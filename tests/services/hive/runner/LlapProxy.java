package org.apache.hadoop.hive.llap.io.api;

/** Stands for the class in Hive's LLAP jar, which pyspark omits. Local MapReduce only asks whether it runs in LLAP. */
public final class LlapProxy {
  public static boolean isDaemon() {
    return false;
  }
}
