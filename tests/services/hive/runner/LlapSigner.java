package org.apache.hadoop.hive.llap.security;

/** Stands for the interface in Hive's LLAP jar, which pyspark omits. Hive's table of functions names it at start-up. */
public interface LlapSigner {
  interface Signable {}
}
