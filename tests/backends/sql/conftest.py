import sqlite3
from contextlib import closing, nullcontext

import duckdb
import pytest

from tests.backends.sql import servers
from tests.backends.sql.databases import Database
from tests.support import require, require_module, require_program


def _postgresql():
    require_module("psycopg")
    require(servers.find_program("initdb"), "a PostgreSQL server")
    return servers.postgresql()


def _mariadb():
    require_module("pymysql")
    require(servers.find_program("mariadbd"), "a MariaDB server")
    return servers.mariadb()


def _clickhouse():
    require_module("chdb")
    return closing(require_module("chdb.session").Session())


def _spark():
    require_module("pyspark")
    require_program("java")
    return nullcontext(servers.spark())


EMBEDDED = {"sqlite": lambda: closing(sqlite3.connect(":memory:", isolation_level=None)), "duckdb": duckdb.connect}
SYSTEM = {"postgresql": _postgresql, "mysql": _mariadb, "clickhouse": _clickhouse, "spark": _spark}


@pytest.fixture(scope="session")
def connect(request):
    """Gives the `Database` of a dialect, which is started on first use."""
    opened = {}

    def connect(dialect):
        if dialect not in opened:
            context = (EMBEDDED | SYSTEM)[dialect]()
            opened[dialect] = Database(dialect, context.__enter__())
            request.addfinalizer(lambda: context.__exit__(None, None, None))
        return opened[dialect]

    return connect


def dialects(without=()):
    marked = [pytest.param(name, marks=[pytest.mark.system] * (name in SYSTEM)) for name in EMBEDDED | SYSTEM]
    return [param for param in marked if param.values[0] not in without]


@pytest.fixture(params=dialects())
def database(request, connect):
    return connect(request.param)
