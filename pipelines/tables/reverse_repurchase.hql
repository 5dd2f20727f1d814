-- The best bid and offer for a reverse repo at one moment.
CREATE TABLE reverse_repurchase (
  tradedate string,
  tradetime string,
  securityid string,
  bidpx1 double,
  bidsize1 bigint,
  offerpx1 double,
  offersize1 bigint
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
