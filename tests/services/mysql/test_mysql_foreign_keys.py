"""--replace changes no other table, including one on which the account has no privilege."""

import pytest

REPLACE = "csv2mysql $DB --table t --replace"
OLD_IDS = [["1"], ["2"]]
SELF_REFERENCE = "alter table t add foreign key (parent) references t (id) on delete"
VISIBLE_CHILD = "create table visible (id int, foreign key (id) references t (id))"
AUDIT_TRIGGER = (
    "create table audit (id int); create trigger log after delete on t for each row insert into audit values (old.id)"
)


@pytest.fixture(autouse=True)
def parent_table(db):
    db.sql(
        "create table t (id int primary key, parent int); insert into t values (1, null), (2, 1);create database hidden"
    )
    yield
    db.sql("drop database hidden")


def create_child(db, name, action):
    db.sql(f"create table {name} (id int, foreign key (id) references shop.t (id) on delete {action})")
    db.sql(f"insert into {name} values (1)")


def test_a_visible_cascade_is_named(db, sh):
    create_child(db, "child", "cascade")
    result = sh.run(REPLACE, "id\n1\n")
    assert result.status == 1 and "'child'" in result.err
    assert db.sql("select * from child") == [["1"]]


@pytest.mark.parametrize("action", ["cascade", "set null", "restrict"])
@pytest.mark.parametrize("setup", ["do 0", VISIBLE_CHILD, f"{SELF_REFERENCE} cascade"])
def test_a_hidden_foreign_key_stops_the_export(db, sh, action, setup):
    db.sql(setup)
    create_child(db, "hidden.child", action)
    result = sh.run(REPLACE, "id\n3\n")
    assert result.status == 1 and "foreign key" in result.err
    assert db.sql("select * from hidden.child") == [["1"]]
    assert db.sql("select id from t order by id") == OLD_IDS


@pytest.mark.parametrize("action", ["cascade", "set null"])
@pytest.mark.parametrize("setup", [AUDIT_TRIGGER, f"{SELF_REFERENCE} set null"])
def test_a_hidden_table_is_unchanged_where_the_counters_are_ambiguous(db, sh, action, setup):
    db.sql(setup)
    create_child(db, "hidden.child", action)
    result = sh.run(REPLACE, "id\n1\n")
    assert db.sql("select * from hidden.child") == [["1"]]
    assert db.sql("select id from t order by id") == ([["1"]] if result.status == 0 else OLD_IDS)


@pytest.mark.parametrize(
    "setup",
    [
        VISIBLE_CHILD,
        "create table hidden.child (id int, foreign key (id) references shop.t (id))",
        f"{SELF_REFERENCE} cascade",
        f"{SELF_REFERENCE} set null; "
        "alter table t add other int, add foreign key (other) references t (id) on delete cascade",
        "create table lookup (id int primary key); insert into lookup values (1); "
        "alter table t add foreign key (parent) references lookup (id) on delete cascade",
    ],
)
def test_a_foreign_key_that_changes_no_other_table_is_allowed(db, sh, setup):
    db.sql(setup)
    sh.out(REPLACE, "id\n3\n")
    assert db.sql("select id from t") == [["3"]]


def test_a_delete_trigger_takes_effect_once(db, sh):
    db.sql(AUDIT_TRIGGER)
    sh.out(REPLACE, "id\n3\n")
    assert db.sql("select id from audit order by id") == OLD_IDS


def test_the_new_rows_are_checked_against_foreign_keys(db, sh):
    db.sql(f"{SELF_REFERENCE} cascade")
    result = sh.run(REPLACE, "id,parent\n3,9\n")
    assert result.status == 1 and "line 2" in result.err
    assert db.sql("select id from t order by id") == OLD_IDS


def test_cascades_inside_innodb_as_in_mysql_8(db, sh):
    if db.flavour == "mariadb":
        pytest.skip("the option exists only in MySQL")
    db.close()
    db.start("--innodb-native-foreign-keys=1")
    try:
        sh.out(REPLACE, "id\n1\n2\n")
        create_child(db, "hidden.child", "cascade")
        result = sh.run(REPLACE, "id\n3\n")
        assert result.status == 1 and "foreign key" in result.err
        assert db.sql("select id from t order by id") == OLD_IDS

        # A visible foreign key makes the probe inconclusive.
        db.sql(VISIBLE_CHILD)
        sh.out(REPLACE, "id\n1\n")
        assert db.sql("select * from hidden.child; select id from t") == [["1"], ["1"]]
        db.sql("insert into visible values (1)")
        assert "foreign key" in sh.run(REPLACE, "id\n3\n").err
    finally:
        db.close()
        db.start()
