-- Cars: vehicle sales, counted by use, month, and the buyer's sex.

source ${tables}/cars.hql;
ALTER TABLE cars SET LOCATION 'file:${inputs}/cars';

CREATE TABLE clean AS SELECT DISTINCT * FROM cars
WHERE number IS NOT NULL AND year IS NOT NULL AND month IS NOT NULL AND nature != '' AND province != '' AND sex != ''
  AND owner != '' AND cartype != '' AND mold != '' AND brand != '' AND ftype != '';

-- result: cars_clean.csv
SELECT * FROM clean;

-- result: row_counts.csv
SELECT total, with_nature, clean
FROM (SELECT count(*) AS total, count(if(nature != '', 1, NULL)) AS with_nature FROM cars) unclean
CROSS JOIN (SELECT count(*) AS clean FROM clean) kept;

-- result: by_nature.csv
SELECT nature, count(*) AS cnt FROM cars WHERE nature != '' GROUP BY nature;

-- result: private_commercial.csv
SELECT count(if(nature = '非营运', 1, NULL)) AS private, count(if(nature != '非营运', 1, NULL)) AS commercial
FROM cars WHERE nature != '';

-- result: monthly_share.csv
WITH monthly AS (SELECT month, sum(number) AS sold FROM cars WHERE province = '山西省' AND year = 2013 GROUP BY month)
SELECT month, sold, sold / total AS share FROM monthly CROSS JOIN (SELECT sum(sold) AS total FROM monthly) yearly;

-- result: by_sex.csv
SELECT sex, count(*) AS cnt FROM cars WHERE sex != '' GROUP BY sex;

-- result: sex_ratio.csv
SELECT men, women, men / (men + women) AS men_share
FROM (SELECT count(if(sex = '男性', 1, NULL)) AS men, count(if(sex = '女性', 1, NULL)) AS women FROM cars) buyers;

-- result: brand_by_sex.csv
SELECT sex, brand, count(*) AS cnt FROM clean WHERE sex IN ('男性', '女性') GROUP BY sex, brand;
