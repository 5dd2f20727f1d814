"""What mysql2csv reads."""

import pytest

# Half a million rows of 200 bytes.
LARGE = "select a.id, repeat('x', 200) as v from n a, n b where b.id < 500"


@pytest.fixture
def table(db):
    db.sql(
        "create table t (id int, name text, day date); insert into t values (1, '上海', '2014-12-09'), (2, '', null)"
    )
    return db


def test_columns_and_where(table, sh):
    assert sh.out("mysql2csv $DB --table t") == "id,name,day\n1,上海,2014-12-09\n2,,\\N\n"
    assert sh.out("mysql2csv $DB --table t --columns 'day, id' --where \"name = '上海'\"") == "day,id\n2014-12-09,1\n"
    assert sh.out("mysql2csv $DB --table t --where 'id > 5'") == "id,name,day\n"


def test_a_query_may_hold_sqoops_conditions(table, sh):
    query = {"QUERY": "select max(id) as n, '$CONDITIONS' as kept from t where $CONDITIONS;"}
    assert sh.out('mysql2csv $DB --query "$QUERY" --split-by id -m 1', env=query) == "n,kept\n2,$CONDITIONS\n"


def test_the_shared_output_options(table, sh):
    hive = sh.out(r"mysql2csv $DB --table t --to hive --fields-terminated-by '\t'")
    assert hive == "1\t上海\t2014-12-09\n2\t\t\\N\n"
    assert sh.out("mysql2csv $DB --table t -s day,id --null-non-string ''") == "day,id\n2014-12-09,1\n,2\n"


def test_the_servers_warnings_are_passed_on(table, sh):
    result = sh.run("mysql2csv $DB --query 'select cast(name as signed) as n from t'")
    assert result.status == 0 and "Truncated incorrect" in result.err


def test_an_import_changes_nothing(table, sh):
    assert sh.run("mysql2csv $DB --query 'delete from t'").status == 1
    assert sh.run("mysql2csv $DB --table t --where '1; delete from t'").status == 1
    assert table.sql("select count(*) from t") == [["2"]]


def test_a_large_result_streams(db, sh):
    sh.out("(echo id; seq 0 999) | csv2mysql $DB --table n --create-table --types 'id int'")
    assert sh.out(f'command time -f %M -o peak mysql2csv $DB --query "{LARGE}" | wc -l') == "500001\n"
    assert int(sh.read("peak")) < 40_000
    result = sh.run("mysql2csv $DB --query 'select space(100000) as id from n a, n b' | head -n 1")
    assert (result.status, result.out, result.err) == (0, "id\n", "")


def test_bit_expressions_are_numbers(db, sh):
    """The byte of 49 is the digit 1, and a server sends either bytes or digits, depending on the expression."""
    db.sql("create table t (id int, b bit(8), wide bit(64)); insert into t values (1, 49, 49), (2, 5, 5)")
    db.sql("create view v as select coalesce(b, b) as c from t")
    for query, expected in [
        ("select max(b) from t", ["49"]),
        ("select max(wide) from t", ["49"]),
        ("select (select b from t where id = 2)", ["5"]),
        ("select if(id, b, b) from t;", ["49", "5"]),
        ("select coalesce(b, b) from t order by id desc -- comment", ["5", "49"]),
        ("select b from t order by id desc limit 1", ["5"]),
        ("select case when id = 1 then b end from t", ["49", "\\N"]),
        ("select b from t union select b from t order by 1", ["5", "49"]),
        ("select lag(b) over (order by id) from t", ["\\N", "49"]),
        ("with w as (select * from t) select coalesce(b, b) from w order by id desc", ["5", "49"]),
        ("select * from v", ["49", "5"]),
    ]:
        assert sh.out('mysql2csv $DB --query "$QUERY" --to hive', env={"QUERY": query}).split() == expected, query
    assert sh.out("mysql2csv $DB --query 'select max(b), min(id) as n, max(id) as n from t'") == "max(b),n,n\n49,1,2\n"
