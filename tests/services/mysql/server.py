"""A private MariaDB or MySQL server on loopback, with its own command-line client."""

import os
from pathlib import Path

from support.servers import LOOPBACK, Certificate, Daemon, accepts_connections, free_port, output_of, run_setup

FLAVOURS = ("mariadb", "mysql")
DATABASE = "shop"
USER = "etl"
PASSWORD = "pa55#w0rd @x"


def install(flavour: str) -> tuple[str, str]:
    """Installs a server if necessary, and returns its program and its client."""
    if flavour == "mariadb":
        # Unlike mariadb-server, the -core packages hold no system service.
        run_setup("apt-install", "mariadb-server-core", "mariadb-client-core")
        return "/usr/sbin/mariadbd", "mariadb"
    home = run_setup("conda-env", "mysql", "mysql-server=9.6", "mysql-client=9.6")
    return f"{home}/bin/mysqld", f"{home}/bin/mysql"


class MysqlServer:
    def __init__(self, flavour: str, directory: Path, *options: str) -> None:
        """Installs the server if necessary, and starts it on an empty database in `directory`."""
        self.flavour = flavour
        self.directory = directory
        self.port = free_port()
        self.socket = directory / "socket"
        self.url = f"jdbc:mysql://{LOOPBACK}:{self.port}/{DATABASE}"
        self.authority = Certificate.make(directory, "authority")
        certificate = Certificate.make(directory, "server", self.authority)

        storage = ["--no-defaults", f"--datadir={directory}/data", f"--tmpdir={directory}"]
        if os.geteuid() == 0:
            storage.append("--user=root")
        server, self.client = install(flavour)
        if flavour == "mariadb":
            output_of("mariadb-install-db", *storage, "--auth-root-authentication-method=normal", "--skip-test-db")
        else:
            output_of(server, *storage, "--initialize-insecure", "--skip-auto-generate-certs")
            storage.append("--mysqlx=0")
        self._command = [
            server,
            *storage,
            f"--bind-address={LOOPBACK}",
            f"--port={self.port}",
            f"--socket={self.socket}",
            f"--ssl-ca={self.authority.path}",
            f"--ssl-cert={certificate.path}",
            f"--ssl-key={certificate.key}",
            "--local-infile=1",
            "--skip-log-bin",
            "--skip-name-resolve",
            "--performance-schema=0",
            *options,
        ]
        self.start()
        self.sql(
            f"create database {DATABASE} character set utf8mb4;"
            f"create user {USER}@'%' identified by '{PASSWORD}'; grant all on {DATABASE}.* to {USER}@'%'",
            database="mysql",
        )
        self.option_file = directory / "client.cnf"
        self.option_file.write_text(
            f'[client]\nhost={LOOPBACK}\nport={self.port}\nuser={USER}\npassword="{PASSWORD}"\ndatabase={DATABASE}\n'
        )

    def start(self, *options: str) -> None:
        self.socket.unlink(missing_ok=True)
        self.daemon = Daemon([*self._command, *options], self.directory / "server.log")
        self.daemon.wait_until(lambda: self.socket.exists() and accepts_connections(self.port))

    def close(self) -> None:
        self.daemon.kill()

    def sql(self, statements: str, database: str = DATABASE) -> list[list[str]]:
        """Runs statements as the administrator, and returns the rows as the server's own client prints them."""
        options = ["--no-defaults", f"--socket={self.socket}", "--user=root", "--default-character-set=utf8mb4"]
        options += ["--init-command=set sql_mode = 'STRICT_ALL_TABLES'", "--batch", "--skip-column-names"]
        text = output_of(self.client, *options, database, stdin=statements)
        return [line.split("\t") for line in text.split("\n")[:-1]]

    def texts(self, table: str, *columns: str, order: str = "id") -> list[list[str | None]]:
        """A table's cells exactly, which the client's own text does not give for NULL and line breaks."""
        selected = ", ".join(f"hex(convert({column} using utf8mb4))" for column in columns)
        rows = self.sql(f"select {selected} from {table} order by {order}")
        return [[None if cell == "NULL" else bytes.fromhex(cell).decode() for cell in row] for row in rows]


if __name__ == "__main__":
    for each in FLAVOURS:
        install(each)
