CREATE TABLE sales AS SELECT * FROM read_cars(input('cars/car.txt'));

CREATE TABLE clean AS
SELECT DISTINCT * FROM sales
WHERE number IS NOT NULL AND year IS NOT NULL AND month IS NOT NULL
  AND nature != '' AND province != '' AND sex != '' AND owner != ''
  AND cartype != '' AND mold != '' AND brand != '' AND ftype != '';

COPY clean TO 'cars_clean.csv';

COPY (
  SELECT count(*) AS total, count(nullif(nature, '')) AS with_nature, (SELECT count(*) FROM clean) AS clean FROM sales
) TO 'row_counts.csv';

COPY (SELECT nature, count(*) AS cnt FROM sales WHERE nature != '' GROUP BY 1) TO 'by_nature.csv';

COPY (
  SELECT count(*) FILTER (nature = '非营运') AS private, count(*) FILTER (nature NOT IN ('非营运', '')) AS commercial
  FROM sales
) TO 'private_commercial.csv';

COPY (
  WITH months AS (SELECT month, sum(number) AS sold FROM sales WHERE province = '山西省' AND year = 2013 GROUP BY 1)
  SELECT month, sold, sold / (SELECT sum(sold) FROM months) AS share FROM months
) TO 'monthly_share.csv';

COPY (SELECT sex, count(*) AS cnt FROM sales WHERE sex != '' GROUP BY 1) TO 'by_sex.csv';

COPY (
  SELECT men, women, men / nullif(men + women, 0) AS men_share
  FROM (SELECT count(*) FILTER (sex = '男性') AS men, count(*) FILTER (sex = '女性') AS women FROM sales)
) TO 'sex_ratio.csv';

COPY (SELECT sex, brand, count(*) AS cnt FROM clean WHERE sex = '男性' OR sex = '女性' GROUP BY 1, 2) TO 'brand_by_sex.csv';
