"""hold_driver.py FILE: starts Spark with two executor processes, writes its invitation to FILE, and waits."""

import json
import signal
import sys
import time
from pathlib import Path

from hiveless_spark import cluster

EXECUTORS = 2
# The jobs are short, so the JVMs are tuned to start quickly.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SETTINGS = [
    ("spark.driver.extraJavaOptions", QUICK_START),
    ("spark.executor.extraJavaOptions", QUICK_START),
    ("spark.shuffle.io.maxRetries", "0"),
]

signal.signal(signal.SIGTERM, lambda *_: sys.exit())
with cluster.connect(f"local-cluster[{EXECUTORS},1,1024]", SETTINGS) as spark:
    # The list includes the driver.
    while len(spark.context.statusTracker().getExecutorInfos()) <= EXECUTORS:
        time.sleep(0.1)
    Path(sys.argv[1]).write_text(json.dumps(spark.invitation) + "\n")
    signal.pause()
