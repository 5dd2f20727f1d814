"""Times the MySQL and HBase tools beside the servers' own clients, on taobao's table and on servers of its own."""

import argparse
import os
import shlex
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from bench.measure import run
from services.hbase.server import Gateway, HbaseServer, JavaClient
from services.mysql.server import FLAVOURS, MysqlServer
from services.taobao import COLUMNS, SCHEMA
from support.servers import output_of
from support.shell import BIN

# The stock MariaDB client does not use TLS unless told to, and the stock MySQL client does.
PLAIN = {"mariadb": "--skip-ssl", "mysql": "--ssl-mode=DISABLED"}
USER_ACTION = """create table user_action (id int primary key, uid varchar(20), item_id varchar(20), behavior_type int,
    item_category varchar(20), visit_date date, province varchar(20))"""

Trial = Callable[[], float]


def generate(folder: Path, rows: int) -> Path:
    """Rows that every client reads alike: the stock ones would take a dirty row in their own way."""
    output_of(BIN / "hiveless-generate", "--dir", folder, "--rows", str(rows), "--clean", "taobao")
    table = folder / "table.txt"
    with (folder / "taobao" / "user_table.txt").open("rb") as source, table.open("wb") as numbered:
        for number, line in enumerate(source, 1):
            fields = line.rstrip(b"\n").split(b"\t")[1:]
            numbered.write(b"\t".join([b"%d" % number, *(field or b"\\N" for field in fields)]) + b"\n")
    return table


def run_benchmark(title: str, rows: int, repeats: int, ours: Trial, peer_name: str, peer: Trial) -> None:
    """The two take turns, so that neither has the warmer server."""
    pairs = [(ours(), peer()) for _ in range(repeats)]
    our_time, peer_time = (statistics.median(times) for times in zip(*pairs, strict=True))
    cells = [title, f"{rows:,}", f"{our_time:.2f} s, {rows / our_time:,.0f} rows/s"]
    cells += [f"{peer_name}: {peer_time:.2f} s, {rows / peer_time:,.0f} rows/s", f"{our_time / peer_time:.2f}"]
    print("|", " | ".join(cells), "|", flush=True)


def check_count(found: int, rows: int) -> None:
    if found != rows:
        raise SystemExit(f"there are {found} rows, not {rows}")


def bench_mysql(flavour: str, folder: Path, rows: int, repeats: int) -> None:
    table = shlex.quote(str(generate(folder, rows)))
    with closing(MysqlServer(flavour, folder, "--innodb-buffer-pool-size=2G")) as server:
        server.sql(USER_ACTION)
        version = server.sql("select version()")[0][0].split("-")[0]
        account = shlex.quote(f"--defaults-file={server.option_file}")
        ours = f"{account} --ssl-mode DISABLED --table user_action"
        stock = f"{shlex.quote(server.client)} {account} {PLAIN[flavour]} --default-character-set=utf8mb4"

        def export(command: str) -> float:
            server.sql("truncate user_action")
            seconds = run(command, folder).seconds
            check_count(int(server.sql("select count(*) from user_action")[0][0]), rows)
            return seconds

        def read(command: str) -> float:
            seconds = run(command, folder, folder / "read.txt").seconds
            check_count((folder / "read.txt").read_bytes().count(b"\n") - 1, rows)
            return seconds

        load = shlex.quote("load data local infile 'table.txt' into table user_action character set utf8mb4")
        run_benchmark(
            f"export to {flavour} {version}",
            rows,
            repeats,
            lambda: export(f"csv2mysql {ours} --schema {shlex.quote(str(SCHEMA))} {table}"),
            "LOAD DATA LOCAL",
            lambda: export(f"{stock} --local-infile -e {load}"),
        )
        run_benchmark(
            f"import from {flavour} {version}",
            rows,
            repeats,
            lambda: read(f"mysql2csv {ours}"),
            "`--batch --quick`",
            lambda: read(f"{stock} --batch --quick -e 'select * from user_action'"),
        )


def bench_hbase(folder: Path, rows: int, repeats: int) -> None:
    table = generate(folder, rows)
    with (
        closing(HbaseServer(folder, "-Xmx3g", "-XX:+UseParallelGC")) as server,
        closing(Gateway(server)) as gateway,
        closing(JavaClient(server)) as client,
    ):
        server.wait_until_ready()
        gateway.wait_until_ready()
        ours = f"--hbase-url {gateway.url} --hbase-table user_action --column-family f1"

        def timed(*words: str | Path) -> float:
            start = time.perf_counter()
            client.run_command(*words)
            return time.perf_counter() - start

        def load(trial: Trial) -> float:
            client.run_command("empty", "user_action")
            seconds = trial()
            check_count(client.count("user_action"), rows)
            return seconds

        def scan() -> float:
            # The Java client, which loaded last, stores the input's NULL marker as text.
            command = f"hbase2csv {ours} --null-string NULL --columns {','.join(COLUMNS[1:])}"
            seconds = run(command, folder, folder / "read.txt").seconds
            check_count((folder / "read.txt").read_bytes().count(b"\n") - 1, rows)
            return seconds

        client.run_command("create", "user_action", "f1")
        put = f"csv2hbase {ours} --schema {shlex.quote(str(SCHEMA))} {shlex.quote(str(table))}"
        run_benchmark(
            "load into HBase",
            rows,
            repeats,
            lambda: load(lambda: run(put, folder).seconds),
            "Java BufferedMutator",
            lambda: load(lambda: timed("load", "user_action", table, *COLUMNS[1:])),
        )
        run_benchmark(
            "scan HBase", rows, repeats, scan, "Java scanner, writing nothing", lambda: timed("count", "user_action")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--servers", default=" ".join([*FLAVOURS, "hbase"]))
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--hbase-rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"

    print("| work | rows | hiveless | the server's own client | our time / its time |\n|---|---|---|---|---|")
    for name in options.servers.split():
        with tempfile.TemporaryDirectory(prefix="hiveless-") as folder:
            if name in FLAVOURS:
                bench_mysql(name, Path(folder), options.rows, options.repeats)
            elif name == "hbase":
                bench_hbase(Path(folder), min(options.rows, options.hbase_rows), options.repeats)
            else:
                parser.error(f"there is no server {name}")


if __name__ == "__main__":
    main()
