"""Each example in the programs' help runs, on small files of the names that it uses."""

import re

import pytest

from support.shell import ROOT

# These need a server, or a program that is not ours.
LEFT_OUT = re.compile(r"mysql|hbase|^parallel|OPTION")

READINGS = "stn,year,month,province,city,temp\n54511,2022,01,北京,北京,-35\n54823,2022,02,山东,济南,41\n"
SEARCHES = "ts\tuid\tkeyword\trank\n20111230000005\tu1\t天气\t1\n20111230010203\tu1\t北京\t12\n"
FILES = {
    **dict.fromkeys(["readings.csv", "2021.csv", "2022.csv", "province_temp.csv", "months.csv"], READINGS),
    "searches.tsv": SEARCHES,
    "today.tsv": "day\tuid\n30\tu1\n",
    "visits.csv": "uid,item_id\n1,7\n",
    "stations.csv": "stn,latitude\n54511,39.9\n",
    "users.csv": "user_id,name\nu1,a\n",
    "offers.csv": "uid,item\n1,7\n",
    "bought.csv": "uid,category\n1,8\n",
    "quotes.csv": "securityid,offerpx1\n204001,3.5\n",
    "sales.csv": "item,price\ntea,4\n",
    "cars.csv": "brand\n酒江\n",
    "days.csv": "day,views,purchases\n1,10,2\n2,12,3\n",
    "sogou.utf8": "20111230000005\tu1\t天气\t1\t1\thttp://example.com/\n",
    "accounts.csv": "name,start,width\nid,1,3\n",
    "accounts.txt": "123\n",
    "weather.hql": "create table weather as select * from 'readings.csv';\n",
    "yearly.hql": "select count(*) from 'readings.csv' where year = ${year};\n",
    "posts.json": '{"id": 1}\n',
    "orders.jsonl": '{"id": 1, "items": [{"price": 2}]}\n',
}
SET_UP = """
    cp "$ROOT"/pipelines/tables/{stn_city.hql,cars.hql,isd_lite.csv} .
    cp "$ROOT"/data/sample/{cars/car.txt,weibo/weibo.json} .
    echo 54511,北京,北京,39.9,116.3 > China_stn_city.csv
    mkdir parts isd-lite
    echo '2021 01 01 00   -35  -175 10269   130    20 -9999 -9999     0' > isd-lite/548230-99999-2021
    head -n 3 weibo.json > three && mv three weibo.json
    gzip -k 2022.csv orders.jsonl
    csvpartition -k securityid --dir t_reverse_repurchase quotes.csv
    csvgroup -g brand cars.csv | csvplot bar -x brand -y count -o brands.svg
"""


def example_blocks():
    page = (ROOT / "docs" / "tools.md").read_text(encoding="utf-8")
    for name, block in re.findall(r"^## (\w+)\n(?:(?!^## ).)*?```sh\n(.*?)```", page, re.MULTILINE | re.DOTALL):
        if not LEFT_OUT.search(name):
            yield pytest.param([line for line in block.splitlines() if not LEFT_OUT.search(line)], id=name)


@pytest.mark.parametrize("commands", list(example_blocks()))
def test_the_examples_succeed(sh, commands):
    for name, text in FILES.items():
        sh.write(name, text)
    sh.out(SET_UP)
    assert commands
    for command in commands:
        done = sh.run(command)
        assert done.status == 0, f"{command}\n{done.err}"
