"""A declared timestamp is stored as the same instant in any session time zone. The servers' default is +08:00."""

from datetime import datetime

import pytest

# In New York, both are 01:30 local time.
BEFORE_DST_END = "2024-11-03 05:30:00"
AFTER_DST_END = "2024-11-03 06:30:00"
EXPORT = "csv2mysql $DB --table t --types 'instant timestamp'"


def to_epoch(utc_text):
    return datetime.fromisoformat(f"{utc_text}Z").timestamp()


def read_epochs(db):
    rows = db.sql("select unix_timestamp(instant) from t order by id")
    return [None if text == "NULL" else float(text) for (text,) in rows]


@pytest.fixture
def new_york(db):
    """Defines the zone with the two transitions of 2024, and makes it the default."""
    transitions = f"(1, {to_epoch('2024-03-10 07:00:00'):.0f}, 1), (1, {to_epoch('2024-11-03 06:00:00'):.0f}, 0)"
    db.sql(
        "replace into time_zone values (1, 'N'); replace into time_zone_name values ('America/New_York', 1);"
        "replace into time_zone_transition_type values (1, 0, -18000, 0, 'EST'), (1, 1, -14400, 1, 'EDT');"
        f"replace into time_zone_transition values {transitions}; set global time_zone = 'America/New_York'",
        database="mysql",
    )
    yield
    db.sql("set global time_zone = '+08:00'")


@pytest.mark.parametrize("other_column", ["", ", created datetime default current_timestamp"])
def test_a_declared_timestamp_keeps_its_instant(db_per_load_mode, sh, other_column):
    db = db_per_load_mode
    db.sql(f"create table t (id int primary key, instant timestamp(3) null{other_column})")
    sh.out(EXPORT, "id,instant\n1,2024-01-01T08:00:00.25+08:00\n2,2024-06-01 12:00:00\n3,\\N\n")
    assert read_epochs(db) == [to_epoch("2024-01-01 00:00:00.25"), to_epoch("2024-06-01 12:00:00"), None]
    if other_column:
        assert db.sql("select count(*) from t where abs(timestampdiff(minute, created, now())) < 60") == [["3"]]

    sh.out(f"{EXPORT} --update-key id", "id,instant\n1,2020-01-01 00:00:00\n")
    sh.out(f"{EXPORT} --update-key id --update-mode allowinsert", "id,instant\n2,2021-01-01 00:00:00\n")
    sh.out(f"{EXPORT} --update-key instant", "instant,id\n2020-01-01 00:00:00,4\n")
    assert read_epochs(db) == [to_epoch("2021-01-01 00:00:00"), None, to_epoch("2020-01-01 00:00:00")]


def test_other_times_are_stored_as_written(db_per_load_mode, sh):
    db = db_per_load_mode
    db.sql("create table t (id int, instant timestamp null, undeclared timestamp null, wall_clock datetime)")
    text = "2024-06-01 12:00:00"
    sh.out(f"{EXPORT} --types 'wall_clock timestamp'", f"id,instant,undeclared,wall_clock\n1,{text},{text},{text}\n")
    assert db.sql("select * from t") == [["1", "2024-06-01 20:00:00", text, text]]


def test_the_repeated_hour_of_daylight_saving_time(db_per_load_mode, new_york, sh):
    db = db_per_load_mode
    db.sql("create table t (id int, instant timestamp null)")
    rows = f"id,instant\n1,{BEFORE_DST_END}\n2,{AFTER_DST_END}\n"
    sh.out(EXPORT, rows)
    expected = [to_epoch(BEFORE_DST_END), to_epoch(AFTER_DST_END)]
    assert read_epochs(db) == expected

    # This column needs the session in local time, which cannot express the second instant.
    db.sql("alter table t add created datetime default current_timestamp")
    result = sh.run(EXPORT, rows)
    assert result.status == 1 and "line 3" in result.err and "ambiguous" in result.err
    assert read_epochs(db) == expected
