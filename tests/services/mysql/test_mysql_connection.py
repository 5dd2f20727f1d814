"""Accounts, option files, TLS, and what the server cannot get from the client."""

import os
import pty
import subprocess
from urllib.parse import quote

from services.mysql.server import DATABASE, PASSWORD, USER
from support.servers import LOOPBACK, Certificate, free_port

WHO = "--query 'select current_user() as u'"
AS_USER = f"u\n{USER}@%\n"
CIPHER = "--query \"show session status like 'Ssl_cipher'\" -s 2"


def test_the_server_listens_on_loopback_alone(db):
    assert db.daemon.listening_hosts() == {LOOPBACK}


def test_each_way_to_give_a_password(db, sh):
    sh.write("password", f"{PASSWORD}\n")
    address = f"{LOOPBACK}:{db.port}/{DATABASE}"
    for options in [
        f"--connect {db.url} --username {USER} --password '{PASSWORD}'",
        f"--connect {db.url} --username {USER} --password-file password",
        f"--connect {db.url} --username {USER} --password-file file://$PWD/password",
        f"--connect mysql://{USER}:{quote(PASSWORD)}@{address}",
        f"--connect 'jdbc:mysql://{address}?user={USER}&password={quote(PASSWORD)}'",
        f"--connect 'mysql://{USER}@/{DATABASE}?socket={db.socket}' --password-file password",
    ]:
        assert sh.out(f"mysql2csv --no-defaults {options} {WHO}") == AS_USER


def test_the_prompt_uses_the_terminal_and_leaves_the_rows_alone(db):
    terminal, tools_end = pty.openpty()
    tool = f"csv2mysql --no-defaults --connect {db.url} --username {USER} -P --table t --create-table"
    command = ["setsid", "--ctty", "--wait", "bash", "-c", f"printf 'id\\n1\\n' | {tool}"]
    with subprocess.Popen(command, stdin=tools_end, stdout=tools_end, stderr=tools_end) as process:
        assert os.read(terminal, 99) == b"Enter password: "
        os.write(terminal, f"{PASSWORD}\n".encode())
        assert process.wait() == 0
    # The terminal may also show a progress line.
    assert PASSWORD.encode() not in os.read(terminal, 4096)
    os.close(terminal)
    os.close(tools_end)
    assert db.sql("select * from t") == [["1"]]


def test_option_files_are_read_as_the_stock_client_reads_them(db, sh):
    sh.write("more/a.cnf", f"[client]\nport = {db.port}  # a comment\n[mysqld]\nport = 1\n")
    sh.write("secret", f"[client]\npassword='{PASSWORD}'\n")
    own = f"; note\n[client]\nloose_host = {LOOPBACK}\nuser=nobody\n!includedir {sh.folder}/more\n"
    sh.write(".my.cnf", f"{own}!include {sh.folder}/secret\n[client]\nuser={USER}\n")
    stock = sh.out(f"{db.client} --defaults-file=.my.cnf --batch -e 'select current_user() as u'")
    assert sh.out(f"mysql2csv --defaults-file=.my.cnf {WHO}") == stock == AS_USER
    assert sh.out(f"mysql2csv --connect {db.url} {WHO}") == AS_USER
    assert "'someone'" in sh.run(f"mysql2csv $DB --username someone {WHO}").err
    assert "missing.cnf" in sh.run(f"mysql2csv --defaults-file missing.cnf --connect {db.url} {WHO}").err


def test_no_message_holds_the_password(db, sh):
    for options in [
        f"--connect {db.url} --username {USER} --password s3cret",
        f"--connect mysql://{USER}:s3cret@{LOOPBACK}:{free_port()}/{DATABASE}",
        f"--connect mysql://{USER}:s3cret@{LOOPBACK}:{db.port}/{DATABASE}?sslMode=bad",
        f"--connect {db.url} --password s3cret --password s3cret",
        f"--connect {db.url} -ps3cret",
    ]:
        result = sh.run(f"mysql2csv --no-defaults {options} {WHO}")
        assert result.status != 0 and result.err and "s3cret" not in result.err


def test_tls_is_used_where_it_is_offered(db, sh):
    assert "AES" in sh.out(f"mysql2csv $DB {CIPHER}")
    assert "AES" not in sh.out(f"mysql2csv $DB --ssl-mode DISABLED {CIPHER}")


def test_a_certificate_is_verified(db, sh):
    trusted = f"--ssl-ca {db.authority.path}"
    sh.out(f"csv2mysql $DB {trusted} --table t --create-table", "id\n1\n")
    assert "AES" in sh.out(f"mysql2csv $DB {trusted} --connect {db.url}?useSSL=false {CIPHER}")

    untrusted = Certificate.make(sh.folder, "untrusted")
    sh.write("strict.cnf", db.option_file.read_text() + "ssl-mode=VERIFY_IDENTITY\n")
    for options in [
        f"$DB --ssl-ca {untrusted.path}",
        f"$DB {trusted} --connect mysql://localhost:{db.port}/{DATABASE}",
        f"$DB --connect {db.url}?sslMode=VERIFY_CA",
        f"$DB --connect '{db.url}?useSSL=true&verifyServerCertificate=true'",
        "--defaults-file strict.cnf",
    ]:
        result = sh.run(f"mysql2csv {options} {WHO}")
        assert (result.status, result.out) == (1, "") and "SSL" in result.err, options


def test_use_ssl_does_not_disable_verification(db, sh):
    untrusted = Certificate.make(sh.folder, "untrusted").path
    for authority, expected_status in [(db.authority.path, 0), (untrusted, 1)]:
        for file_options, parameters in [
            ("", f"useSSL=true&serverSslCert={authority}"),
            ("", f"requireSSL=true&ssl-ca={authority}"),
            ("ssl-mode=PREFERRED", f"serverSslCert={authority}"),
            (f"ssl-ca={authority}", "useSSL=true"),
            (f"ssl-ca={authority}", "useSSL=yes&requireSSL=true"),
            (f"ssl-ca={authority}\nssl-mode=VERIFY_IDENTITY", "useSSL=true"),
            (f"ssl-ca={authority}\nssl-mode=DISABLED", "useSSL=true"),
        ]:
            sh.write("tls.cnf", f"{db.option_file.read_text()}{file_options}\n")
            result = sh.run(f"mysql2csv --defaults-file tls.cnf --connect '{db.url}?{parameters}' {CIPHER}")
            assert result.status == expected_status, (file_options, parameters, result.err)
            assert "SSL" in result.err if expected_status else "AES" in result.out

    sh.write("tls.cnf", f"{db.option_file.read_text()}ssl-mode=DISABLED\n")
    for parameters in ["useSSL=true", f"useSSL=true&verifyServerCertificate=false&serverSslCert={untrusted}"]:
        assert "AES" in sh.out(f"mysql2csv --defaults-file tls.cnf --connect '{db.url}?{parameters}' {CIPHER}")


def test_a_client_certificate(db, sh):
    client = Certificate.make(sh.folder, "client", db.authority)
    db.sql(f"create user if not exists strict@'%' require x509; grant select on {DATABASE}.* to strict@'%'")
    command = f"mysql2csv --no-defaults --connect {db.url} --username strict --ssl-ca {db.authority.path} {WHO}"
    assert "Access denied" in sh.run(command).err
    assert sh.out(f"{command} --ssl-cert {client.path} --ssl-key {client.key}") == "u\nstrict@%\n"


def test_a_server_without_tls_is_refused_where_tls_is_required(db, sh):
    db.close()
    db.start("--skip-ssl" if db.flavour == "mariadb" else "--tls-version=")
    try:
        assert sh.out(f"mysql2csv $DB {WHO}") == AS_USER
        for options in ["--ssl-mode REQUIRED", f"--connect {db.url}?useSSL=true", f"--ssl-ca {db.authority.path}"]:
            result = sh.run(f"mysql2csv $DB {options} {WHO}")
            assert (result.status, result.out) == (1, "") and "required" in result.err
    finally:
        db.close()
        db.start()


def test_the_server_gets_no_local_file(db, sh):
    """The statement makes the server ask for the file. A temporary table may be written in a read-only session."""
    secret = sh.write("private.txt", "private\n")
    sh.write("open.cnf", db.option_file.read_text() + "local-infile=1\n")
    db.sql("set global init_connect = 'create temporary table received (v text)'")
    result = sh.run(
        f"mysql2csv --defaults-file open.cnf --query \"load data local infile '{secret}' into table received\""
    )
    db.sql("set global init_connect = ''")
    assert result.status == 1 and "asked for a local file, and was refused" in result.err
