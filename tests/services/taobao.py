"""Taobao's sample as Hive reads it, worked out here so that the tools have no say in what is expected."""

import re

from support.shell import ROOT

SCHEMA = ROOT / "pipelines" / "tables" / "bigdata_user.hql"
COLUMNS = ["id", "uid", "item_id", "behavior_type", "item_category", "visit_date", "province"]


def typed(column: str, cell: str) -> str | None:
    if column in ("id", "behavior_type"):
        return str(int(float(cell))) if re.fullmatch(r"[-+]?\d{1,9}(\.\d*)?", cell) else None
    if column == "visit_date":
        return cell if re.fullmatch(r"\d{4}-\d\d-\d\d", cell) else None
    return None if cell == "\\N" else cell


def sample_rows() -> list[list[str | None]]:
    """Short rows are padded and long ones cut, and a cell that is not of its type is NULL."""
    rows = []
    for line in (ROOT / "data" / "sample" / "taobao" / "user_table.txt").read_text(encoding="utf-8").splitlines():
        cells = zip(COLUMNS, line.split("\t") + ["\\N"] * len(COLUMNS), strict=False)
        rows.append([typed(name, cell) for name, cell in cells])
    return rows
