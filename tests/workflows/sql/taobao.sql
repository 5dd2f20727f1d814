CREATE TABLE actions AS
SELECT uid, item_id, behavior_type, item_category, visit_date, province
FROM read_user_table(input('taobao/user_table.txt'));

CREATE VIEW views AS SELECT * FROM actions WHERE behavior_type = 1;
CREATE VIEW purchases AS SELECT * FROM actions WHERE behavior_type = 4;

COPY (SELECT count(DISTINCT uid) AS users FROM actions WHERE uid != '') TO 'users.csv';

COPY (
  SELECT count(*) AS cnt FROM (SELECT *, count(*) AS times FROM actions GROUP BY ALL) WHERE times = 1
) TO 'unrepeated.csv';

COPY (
  SELECT count(*) AS cnt FROM views WHERE visit_date BETWEEN DATE '2014-12-11' AND DATE '2014-12-12'
) TO 'views_between.csv';

COPY (SELECT day(visit_date) AS day, count(*) AS cnt FROM purchases GROUP BY 1) TO 'sales_by_day.csv';

COPY (
  SELECT bought AS purchases, visits, bought / nullif(visits, 0) AS ratio
  FROM (SELECT count(*) FILTER (behavior_type = 4) AS bought, count(*) AS visits FROM actions
        WHERE visit_date = DATE '2014-12-11')
) TO 'purchase_ratio.csv';

COPY (SELECT uid FROM purchases WHERE visit_date = DATE '2014-12-12' GROUP BY 1 HAVING count(*) > 5) TO 'heavy_buyers.csv';

COPY (SELECT province, count(*) AS scan FROM views GROUP BY 1) TO 'scan.csv';
