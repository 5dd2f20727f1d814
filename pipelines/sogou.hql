-- Sogou: a search log, cleaned, split by hour, and its commonest keywords.

source ${tables}/sogou.hql;
ALTER TABLE sogou SET LOCATION 'file:${inputs}/sogou';

CREATE TABLE sogou_ext ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' AS
SELECT *, substr(ts, 1, 4) AS year, substr(ts, 5, 2) AS month, substr(ts, 7, 2) AS day, substr(ts, 9, 2) AS hour
FROM sogou WHERE trim(uid) != '' AND trim(keyword) != '';

CREATE TABLE sogou_partition (ts string, uid string, keyword string, rank int, byOrder int, url string)
PARTITIONED BY (year int, month int, day int, hour int)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';

INSERT OVERWRITE TABLE sogou_partition PARTITION (year, month, day, hour)
SELECT ts, uid, keyword, rank, byOrder, url, cast(year AS int), cast(month AS int), cast(day AS int), cast(hour AS int)
FROM sogou_ext;

-- result: top_keywords.csv
SELECT keyword, count(*) AS cnt FROM sogou_ext GROUP BY keyword ORDER BY cnt DESC, keyword LIMIT 20;
