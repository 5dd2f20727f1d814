"""A private standalone HBase on loopback, its REST gateways, and its Java client."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from support.servers import (
    LOOPBACK,
    Certificate,
    Daemon,
    accepts_connections,
    free_port,
    maven_jars,
    output_of,
    run_setup,
)

HERE = Path(__file__).resolve().parent
KEYSTORE_PASSWORD = "only-for-tests"
OPENED_PACKAGES = ("java.lang", "java.lang.reflect", "java.nio", "java.util", "jdk.internal.misc", "sun.nio.ch")

Rows = dict[bytes, dict[bytes, bytes]]


def install() -> Path:
    """Installs the jars that pom.xml names, once, and returns their directory."""
    return maven_jars("hbase", HERE / "pom.xml")


class HbaseServer:
    def __init__(self, directory: Path, *java_options: str) -> None:
        """Installs HBase if need be, and starts it with its data in `directory`."""
        self._jars = install()
        self.directory = directory
        self._java_home = Path(run_setup("with-tools", "java", "--", "printenv", "JAVA_HOME"))
        self._java_options = java_options
        self._settings = {
            "hbase.tmp.dir": f"{directory}/data",
            "hbase.rootdir": f"file://{directory}/data/hbase",
            "hbase.zookeeper.property.dataDir": f"{directory}/zookeeper",
            "hbase.zookeeper.property.clientPort": str(free_port()),
            "hbase.zookeeper.quorum": LOOPBACK,
            "hbase.master.hostname": LOOPBACK,
            "hbase.master.ipc.address": LOOPBACK,
            "hbase.master.port": str(free_port()),
            "hbase.unsafe.regionserver.hostname": LOOPBACK,
            "hbase.regionserver.ipc.address": LOOPBACK,
            "hbase.regionserver.port": str(free_port()),
            "hbase.rest.host": LOOPBACK,
            "hbase.master.info.port": "-1",
            "hbase.regionserver.info.port": "-1",
            "hbase.rest.info.port": "-1",
            # The log must reach the file at each put, or a killed server forgets rows that it confirmed.
            "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
            "hbase.wal.provider": "filesystem",
            "hbase.unsafe.stream.capability.enforce": "false",
            "hbase.master.wait.on.regionservers.maxtostart": "1",
            "hbase.regionserver.msginterval": "500",
            "hbase.procedure.remote.dispatcher.delay.msec": "10",
            "hbase.client.pause": "20",
            "hbase.client.retries.number": "30",
        }
        self.start()

    def start(self) -> None:
        # A killed server's entries in ZooKeeper would keep its successor waiting, and its log would look ready.
        shutil.rmtree(self.directory / "zookeeper", ignore_errors=True)
        (self.directory / "server.log").unlink(missing_ok=True)
        self.daemon = Daemon(
            self.java("org.apache.hadoop.hbase.master.HMaster", "start"), self.directory / "server.log"
        )

    def java(self, *arguments: str | Path, settings: dict[str, str] | None = None) -> list[str | Path]:
        """The command that runs a Java program with HBase's jars and this server's settings."""
        configuration = Path(tempfile.mkdtemp(dir=self.directory))
        properties = "".join(
            f"<property><name>{name}</name><value>{escape(value)}</value></property>\n"
            for name, value in {**self._settings, **(settings or {})}.items()
        )
        (configuration / "hbase-site.xml").write_text(f"<configuration>\n{properties}</configuration>\n")
        shutil.copy(HERE / "log4j.properties", configuration)
        return [
            self._java_home / "bin" / "java",
            *self._java_options,
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Djava.net.preferIPv4Stack=true",
            f"-Djava.io.tmpdir={self.directory}",
            "-XX:-UsePerfData",
            "-cp",
            os.pathsep.join(map(str, [configuration, self._jars / "*"])),
            *arguments,
        ]

    def wait_until_ready(self) -> None:
        self.daemon.wait_until(lambda: b"Master has completed initialization" in self.daemon.log.read_bytes())

    def close(self) -> None:
        self.daemon.kill()


class Gateway:
    def __init__(self, server: HbaseServer, authority: Certificate | None = None, **settings: str) -> None:
        """Starts a REST gateway: with `authority`, one that speaks TLS with a certificate that it issued."""
        self.port = free_port()
        self.url = f"{'https' if authority else 'http'}://{LOOPBACK}:{self.port}"
        settings["hbase.rest.port"] = str(self.port)
        if authority:
            certificate = Certificate.make(server.directory, "gateway", authority)
            keystore = server.directory / "gateway.p12"
            sources = ["-in", str(certificate.path), "-inkey", str(certificate.key)]
            output_of(
                "openssl", "pkcs12", "-export", *sources, "-out", keystore, "-passout", f"pass:{KEYSTORE_PASSWORD}"
            )
            settings["hbase.rest.ssl.enabled"] = "true"
            settings["hbase.rest.ssl.keystore.store"] = str(keystore)
            settings["hbase.rest.ssl.keystore.type"] = "PKCS12"
            settings["hbase.rest.ssl.keystore.password"] = KEYSTORE_PASSWORD
        self._command = server.java("org.apache.hadoop.hbase.rest.RESTServer", "start", settings=settings)
        self._log = server.directory / f"gateway-{self.port}.log"
        self.start()

    def start(self) -> None:
        self.daemon = Daemon(self._command, self._log)

    def wait_until_ready(self) -> None:
        self.daemon.wait_until(lambda: accepts_connections(self.port))

    def close(self) -> None:
        self.daemon.kill()


class JavaClient:
    """HBase's own client, which bypasses the gateway. Client.java lists the commands."""

    def __init__(self, server: HbaseServer) -> None:
        with (server.directory / "client.log").open("ab") as log:
            self._process = subprocess.Popen(
                server.java(HERE / "Client.java"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def run_command(self, *words: str | Path) -> list[str]:
        assert self._process.stdin and self._process.stdout
        print(*words, sep="\t", file=self._process.stdin, flush=True)
        lines: list[str] = []
        for line in self._process.stdout:
            if line == "done\n":
                return lines
            if line.startswith("failed "):
                raise RuntimeError(line)
            lines.append(line.rstrip("\n"))
        raise RuntimeError("the Java client ended; see client.log")

    def put(self, table: str, rows: Rows) -> None:
        cells = (part.hex() for key, row in rows.items() for column in row for part in (key, column, row[column]))
        self.run_command("put", table, *cells)

    def scan(self, table: str) -> Rows:
        rows: Rows = {}
        for line in self.run_command("scan", table):
            key, column, value = map(bytes.fromhex, line.split("\t"))
            rows.setdefault(key, {})[column] = value
        return rows

    def count(self, table: str) -> int:
        return int(self.run_command("count", table)[0])

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


if __name__ == "__main__":
    install()
