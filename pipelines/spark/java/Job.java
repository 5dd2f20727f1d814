package hiveless;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Runs a plan as a Spark job. Spark schedules, shuffles and retries; rows are only ever bytes here. */
public final class Job implements Serializable {
  private static final long serialVersionUID = 1;

  /** What one run of a task had to say. A task that ran twice reports twice. */
  record Report(int stage, int number, String title, String messages, long shuffledBytes)
      implements Serializable {}

  /** Either the files that the winning attempts wrote, in order, or why the job failed. */
  record Outcome(List<String> parts, List<Report> reports, String failure) {}

  // Only the driver needs the list of all splits, so the plan is not part of what tasks receive.
  private final Map<String, String> archives;
  private final String attempts;
  private final String reduceScript;
  private final Broadcast<SerializableConfiguration> hadoop;
  private final CollectionAccumulator<Report> reports;

  private Job(JavaSparkContext spark, Plan plan) {
    archives = plan.archives();
    attempts = plan.attempts();
    reduceScript = plan.reduce();
    hadoop = spark.broadcast(new SerializableConfiguration(spark.hadoopConfiguration()));
    reports = spark.sc().collectionAccumulator();
  }

  /** The launcher's entry: takes a Plan and returns an Outcome, both as JSON. */
  public static String run(SparkContext context, String planJson) throws IOException {
    ObjectMapper json = new ObjectMapper();
    Plan plan = json.readValue(planJson, Plan.class);
    JavaSparkContext spark = new JavaSparkContext(context);
    Job job = new Job(spark, plan);
    try {
      List<String> parts = job.collectParts(spark, plan);
      return json.writeValueAsString(new Outcome(parts, job.reports.value(), null));
    } catch (SparkException error) {
      Throwable reason = error.getCause() instanceof Task.Failure ? error.getCause() : error;
      return json.writeValueAsString(new Outcome(List.of(), List.of(), reason.getMessage()));
    }
  }

  private List<String> collectParts(JavaSparkContext spark, Plan plan) throws IOException, SparkException {
    JavaRDD<Plan.Split> splits = placeNearTheirBlocks(spark, plan.splits());
    if (reduceScript == null) {
      return splits.map(this::mapToOutput).collect();
    }
    // The key is the reducer's number, which is its own hash.
    return splits
        .flatMapToPair(this::mapToShuffle)
        .partitionBy(new HashPartitioner(plan.reducers()))
        .values()
        .mapPartitions(blocks -> List.of(reduce(blocks)).iterator())
        .collect();
  }

  private static JavaRDD<Plan.Split> placeNearTheirBlocks(JavaSparkContext spark, List<Plan.Split> splits)
      throws IOException {
    List<Tuple2<Plan.Split, Seq<String>>> placed = new ArrayList<>();
    for (Plan.Split split : splits) {
      List<String> hosts = Storage.hostsOf(split.pieces(), spark.hadoopConfiguration());
      placed.add(new Tuple2<>(split, CollectionConverters.asScala(hosts).toList()));
    }
    ClassTag<Plan.Split> tag = ClassTag.apply(Plan.Split.class);
    return spark.sc().makeRDD(CollectionConverters.asScala(placed).toList(), tag).toJavaRDD();
  }

  private String mapToOutput(Plan.Split split) throws IOException, InterruptedException {
    return runToOutput(stage(split), split.script());
  }

  private Iterator<Tuple2<Integer, Block>> mapToShuffle(Plan.Split split)
      throws IOException, InterruptedException {
    Task task = stage(split);
    String messages = task.run(split.script(), task.file("stdout"));
    List<java.nio.file.Path> buckets = task.buckets();
    long bytes = buckets.stream().mapToLong(bucket -> bucket.toFile().length()).sum();
    report(task, messages, bytes);
    return Block.cut(buckets, split.shuffledName());
  }

  private String reduce(Iterator<Block> blocks) throws IOException, InterruptedException {
    Task task = new Task("reducer " + TaskContext.getPartitionId(), archives);
    while (blocks.hasNext()) {
      Block block = blocks.next();
      block.writeInto(task.file(block.fileName()));
    }
    return runToOutput(task, reduceScript);
  }

  private Task stage(Plan.Split split) throws IOException {
    Task task = new Task(split.title(), archives);
    for (Plan.Piece piece : split.pieces()) {
      Storage.stage(piece, task.file(piece.stagedName()), configuration());
    }
    return task;
  }

  /** Returns the name of a file that no other attempt writes, so a retry can duplicate nothing. */
  private String runToOutput(Task task, String script) throws IOException, InterruptedException {
    String name = "attempt-" + TaskContext.get().taskAttemptId();
    Path part = new Path(attempts, name);
    boolean direct = Storage.isLocal(part);
    java.nio.file.Path stdout = direct ? Storage.localPath(part) : task.file("stdout");
    report(task, task.run(script, stdout), 0);
    if (!direct) {
      Storage.uploadToExistingDirectory(stdout, part, configuration());
    }
    return name;
  }

  private void report(Task task, String messages, long shuffledBytes) {
    TaskContext context = TaskContext.get();
    reports.add(new Report(context.stageId(), context.partitionId(), task.title(), messages, shuffledBytes));
  }

  private Configuration configuration() {
    return hadoop.value().value();
  }
}
