-- Where each weather station is.
CREATE TABLE stn_city (
  stn string,
  province string,
  city string,
  latitude string,
  longitude string
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
