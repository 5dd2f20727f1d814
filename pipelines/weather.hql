-- Weather: monthly means of China's station readings, by province and by city. Values are in tenths.
-- -9999 is a missing reading, and a precipitation of -1 is a trace of rain.

source ${tables}/china_all.hql;
source ${tables}/stn_city.hql;
ALTER TABLE china_all SET LOCATION 'file:${inputs}/china_all';
ALTER TABLE stn_city SET LOCATION 'file:${inputs}/stn_city';

CREATE VIEW readings AS
SELECT r.*, s.province, s.city FROM china_all r JOIN stn_city s ON r.stn = s.stn
WHERE s.province != '' AND s.city != '';

CREATE TABLE one_year AS
SELECT month, province, city, temp, pressure, wind_speed, precipitation_6 FROM readings WHERE year = '${year}';

-- result: china_map.csv
SELECT month, province, avg(temp) AS temp, avg(wind_speed) AS wind_speed FROM one_year
WHERE temp != -9999 AND wind_speed != -9999 GROUP BY month, province;

-- result: city_precipitation_top10.csv
SELECT month, city, rain AS precipitation_6 FROM (
  SELECT month, city, rain, row_number() OVER (PARTITION BY month ORDER BY rain DESC, city) AS row_rank
  FROM (SELECT month, city, avg(precipitation_6) AS rain FROM one_year WHERE precipitation_6 >= 0 GROUP BY month, city) m
) ranked WHERE row_rank <= 10 ORDER BY month, precipitation_6 DESC, city;

-- result: city_temp.csv
SELECT month, city, avg(temp) AS temp FROM one_year WHERE temp != -9999 GROUP BY month, city;

-- result: province_temp.csv
SELECT province, month, avg(temp) AS temp, '0' AS forecast FROM one_year WHERE temp != -9999
GROUP BY province, month ORDER BY province, month;

-- result: province_pressure.csv
SELECT month, province, avg(pressure) AS pressure FROM one_year WHERE pressure != -9999 GROUP BY month, province;

-- result: province_temp_all.csv
SELECT year, province, month, avg(temp) AS temp FROM readings WHERE temp != -9999
GROUP BY year, province, month ORDER BY year, province, month;
