"""Servers of our own, each in a temporary folder, and listening only on a socket there or on loopback."""

import atexit
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path


def find_program(name):
    """Debian keeps the servers off a user's PATH."""
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


@contextmanager
def postgresql():
    """Yields a connection to a server with default settings."""
    import psycopg

    with _home() as (folder, account):
        data = folder / "data"
        setup = [find_program("initdb"), "-D", data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(setup, check=True, capture_output=True, **account)
        serve = [find_program("postgres"), "-D", data, "-k", folder, "-h", "", "-F"]

        def connect():
            return psycopg.connect(host=str(folder), user="tester", dbname="postgres", autocommit=True)

        with _served(serve, account, connect, psycopg.OperationalError, signal.SIGINT) as connection:
            yield connection


@contextmanager
def mariadb():
    """Yields a connection to a server with default settings."""
    import pymysql

    with _home() as (folder, account):
        options = ["--no-defaults", f"--datadir={folder / 'data'}", "--innodb-log-file-size=4M"]
        setup = [find_program("mariadb-install-db"), *options, "--auth-root-authentication-method=normal"]
        subprocess.run(setup, check=True, capture_output=True, **account)
        socket = str(folder / "socket")
        serve = [find_program("mariadbd"), *options, f"--socket={socket}", "--skip-networking"]

        def connect():
            return pymysql.connect(unix_socket=socket, user="root", database="test", autocommit=True)

        with _served(serve, account, connect, pymysql.OperationalError, signal.SIGTERM) as connection:
            yield connection


@cache
def spark(master="local-cluster[2,1,768]"):
    """The one session that a process can have. By default it has two executors, each a process of its own."""
    from pyspark.sql import SparkSession

    folder = tempfile.mkdtemp(prefix="treecompile-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_DIRS=folder, PYSPARK_PYTHON=sys.executable)
    # The optimising JIT compiler costs more than it saves in a run as short as a test's.
    java = f"-Djava.io.tmpdir={folder} -XX:+UseSerialGC" + " -XX:TieredStopAtLevel=1" * master.startswith("local-")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": java,
        "spark.executor.extraJavaOptions": java,
        "spark.executor.memory": "768m",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": f"{folder}/warehouse",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master(master).config(map=settings).getOrCreate()
    atexit.register(session.stop)
    return session


@contextmanager
def _home():
    """A folder, and the arguments that start a process in it. Neither server runs as root."""
    with tempfile.TemporaryDirectory(prefix="treecompile-") as folder:
        account = {"cwd": folder}
        if os.getuid() == 0:
            shutil.chown(folder, "nobody")
            account |= {"user": "nobody", "extra_groups": []}
        yield Path(folder), account


@contextmanager
def _served(command, account, connect, not_ready, stop):
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(command, stdout=log, stderr=log, **account) as server:
        try:
            while server.poll() is None:
                try:
                    connection = connect()
                    break
                except not_ready:
                    time.sleep(0.05)
            else:
                log.seek(0)
                raise RuntimeError(f"{command[0]} stopped:\n{log.read()}")
            with connection:
                yield connection
        finally:
            server.send_signal(stop)
