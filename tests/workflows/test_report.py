"""The report's figures, against the sample's own lines and the expected results."""

import csv
import html
import re

import pytest
from project import EXPECTED, SAMPLE, WORKFLOWS, Project


def lines(name):
    return (SAMPLE / name).read_text(encoding="utf-8").splitlines()


def expected(name):
    with (EXPECTED / name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def tables(section):
    """The rows of all of a section's tables."""
    rows = re.findall(r"<tr>(.*?)</tr>", section, re.DOTALL)
    return [list(map(html.unescape, re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row, re.DOTALL))) for row in rows]


def test_the_report_counts_rows_and_gives_real_units(sh):
    project = Project(sh)
    project.make("-j2", "report")
    page = sh.read("out/report/index.html")
    sections = dict(zip(WORKFLOWS, page.split("<h2")[1:], strict=True))
    assert all("<svg" in section for section in sections.values())
    assert "No values" not in page

    stations = {row[0] for row in csv.reader(lines("weather/China_stn_city.csv")) if len(row) > 2 and all(row[1:3])}
    readings = [line.split(",")[0] for line in lines("weather/china_all.csv")]
    searches = [[*line.split("\t"), "", ""][1:3] for line in lines("sogou/sogou.utf8")]
    counts = {
        "weather": (len(readings), sum(station in stations for station in readings)),
        "sogou": (len(searches), sum(all(cell.strip(" ") not in ("", r"\N") for cell in row) for row in searches)),
        "cars": (len(lines("cars/car.txt")), len(expected("cars/cars_clean.csv"))),
        "taobao": (len(lines("taobao/user_table.txt")),) * 2,
        "repo": (len(lines("repo/total.csv")),) * 2,
        "weibo": (int(expected("weibo/totals.csv")[0]["posts"]),) * 2,
    }
    for name, (read, kept) in counts.items():
        assert tables(sections[name])[:2] == [
            ["rows read", "dropped", "kept"],
            [str(read), str(read - kept), str(kept)],
        ]

    wettest = next(row for row in expected("weather/city_precipitation_top10.csv") if row["month"] == "01")
    month, city, millimetres = tables(sections["weather"])[3]
    assert (month, city) == (wettest["month"], wettest["city"])
    assert float(millimetres) == pytest.approx(float(wettest["precipitation_6"]) / 10, abs=0.051)

    assert project.redone_by("report") == set()


def test_a_report_of_one_workflow_needs_no_other_input(sh):
    project = Project(sh)
    sh.out("find data -mindepth 1 -maxdepth 1 ! -name cars -exec rm -r {} +")
    project.make("report", "REPORT_OF=cars")
    assert re.findall(r"<h2[^>]*>(\w+)", sh.read("out/report/index.html")) == ["Cars"]
