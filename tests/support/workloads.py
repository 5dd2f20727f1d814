"""A table of any size, and a call of each tool on it, for the tests of faults and memory."""

import subprocess
from pathlib import Path

# Each passes on the columns id, k, hot and v, with a row for each input row. $T is the table.
STREAMING = {
    "csvcat": "csvcat",
    "csvfilter": "csvfilter 'id >= 0'",
    "extfields": "extfields -a 'v + 1 as v'",
}
STATEFUL = {
    "csvgroup": "csvgroup -g id,k,hot -a 'max(v) as v'",
    "dedupe": "dedupe --keep last",
    "csvjoin": "csvjoin -c id -s id,k,hot,v - $T",
    "csvtopn": "csvtopn -n 1 -g id --by v",
    "csvorder": "csvorder --by v",
}
TOOLS = STREAMING | STATEFUL


def make_table(path: Path, rows: int) -> Path:
    """About 50 bytes a row. Keys in k are unique, and so are those in hot, but for one that half the rows share."""
    program = """BEGIN {
        print "id,k,hot,v"
        for (i = 0; i < rows; i++) {
            k = "customer-" (i * 7919 % 10000019)
            printf "%d,%s,%s,%d\\n", i, k, i % 2 ? k : "the-usual-one", i * 31 % 99991
        }
    }"""
    with path.open("wb") as table:
        subprocess.run(["awk", "-v", f"rows={rows}", program], stdout=table, check=True)
    return path
