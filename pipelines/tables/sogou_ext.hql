-- The search log with its time split up. As ints, the parts name partitions like hour=6, not hour=06.
CREATE TABLE sogou_ext (
  ts string,
  uid string,
  keyword string,
  rank int,
  byOrder int,
  url string,
  year int,
  month int,
  day int,
  hour int
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
