-- Station readings, mostly in tenths. -9999 is a missing reading, and -1 a trace of rain.
CREATE TABLE china_all (
  stn string,
  year string,
  month string,
  day string,
  hour string,
  temp string,
  dew_point_temp string,
  pressure string,
  wind_direction string,
  wind_speed string,
  clouds string,
  precipitation_1 string,
  precipitation_6 string
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
