CREATE TABLE searches AS
SELECT *, substr(ts, 1, 4) AS year, substr(ts, 5, 2) AS month, substr(ts, 7, 2) AS day, substr(ts, 9, 2) AS hour
FROM read_sogou(input('sogou/sogou.utf8'))
WHERE trim(uid, ' ') != '' AND trim(keyword, ' ') != '';

COPY searches TO 'sogou_ext.txt' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', NULL '\N');

COPY (
  SELECT ts, uid, keyword, rank, byOrder, url,
    to_int(year) AS year, to_int(month) AS month, to_int(day) AS day, to_int(hour) AS hour
  FROM searches
) TO 'sogou_partition'
  (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', NULL '\N', PARTITION_BY (year, month, day, hour));

COPY (SELECT keyword, count(*) AS cnt FROM searches GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20) TO 'top_keywords.csv';
