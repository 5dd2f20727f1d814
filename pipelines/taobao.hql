-- Taobao: what shoppers viewed and bought. Behaviour 1 is a view, and 4 a purchase.

source ${tables}/bigdata_user.hql;
ALTER TABLE bigdata_user SET LOCATION 'file:${inputs}/bigdata_user';

-- result: users.csv
SELECT count(DISTINCT uid) AS users FROM bigdata_user WHERE uid != '';

-- result: unrepeated.csv
SELECT count(*) AS cnt FROM (
  SELECT uid FROM bigdata_user
  GROUP BY uid, item_id, behavior_type, item_category, visit_date, province HAVING count(*) = 1
) once;

-- result: views_between.csv
SELECT count(*) AS cnt FROM bigdata_user
WHERE behavior_type = 1 AND visit_date > '2014-12-10' AND visit_date < '2014-12-13';

-- result: sales_by_day.csv
SELECT day(visit_date) AS day, count(*) AS cnt FROM bigdata_user WHERE behavior_type = 4 GROUP BY day(visit_date);

-- result: purchase_ratio.csv
SELECT count(if(behavior_type = 4, 1, NULL)) AS purchases, count(*) AS visits,
  count(if(behavior_type = 4, 1, NULL)) / count(*) AS ratio
FROM bigdata_user WHERE visit_date = '2014-12-11';

-- result: heavy_buyers.csv
SELECT uid FROM bigdata_user WHERE behavior_type = 4 AND visit_date = '2014-12-12' GROUP BY uid HAVING count(*) > 5;

-- result: scan.csv
SELECT province, count(*) AS scan FROM bigdata_user WHERE behavior_type = 1 GROUP BY province;
