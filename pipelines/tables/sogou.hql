-- A click on a search result: its rank on the page, and its place among the user's clicks.
CREATE TABLE sogou (
  ts string,
  uid string,
  keyword string,
  rank int,
  byOrder int,
  url string
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
