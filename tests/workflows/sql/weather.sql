CREATE TABLE located AS
SELECT r.year, r.month, s.province, s.city, nullif(r.temp, -9999) AS temp, nullif(r.pressure, -9999) AS pressure,
  nullif(r.wind_speed, -9999) AS wind_speed, r.precipitation_6
FROM read_china_all(input('weather/china_all.csv')) AS r
JOIN read_stn_city(input('weather/China_stn_city.csv')) AS s ON r.stn = s.stn
WHERE s.province != '' AND s.city != '';

CREATE TABLE one_year AS SELECT * FROM located WHERE year = coalesce(nullif(getenv('YEAR'), ''), '2022');

COPY (
  SELECT year, province, month, avg(temp) AS temp FROM located WHERE temp IS NOT NULL
  GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
) TO 'province_temp_all.csv';

COPY (
  SELECT month, province, avg(temp) AS temp, avg(wind_speed) AS wind_speed FROM one_year
  WHERE temp IS NOT NULL AND wind_speed IS NOT NULL GROUP BY 1, 2
) TO 'china_map.csv';

COPY (
  WITH rain AS (SELECT month, city, avg(precipitation_6) AS mean FROM one_year WHERE precipitation_6 >= 0 GROUP BY 1, 2),
  ranked AS (SELECT *, row_number() OVER (PARTITION BY month ORDER BY mean DESC, city) AS place FROM rain)
  SELECT month, city, mean AS precipitation_6 FROM ranked WHERE place <= 10 ORDER BY month, place
) TO 'city_precipitation_top10.csv';

COPY (SELECT month, city, avg(temp) AS temp FROM one_year WHERE temp IS NOT NULL GROUP BY 1, 2) TO 'city_temp.csv';

COPY (
  SELECT province, month, avg(temp) AS temp, '0' AS forecast FROM one_year WHERE temp IS NOT NULL
  GROUP BY 1, 2 ORDER BY 1, 2
) TO 'province_temp.csv';

COPY (
  SELECT month, province, avg(pressure) AS pressure FROM one_year WHERE pressure IS NOT NULL GROUP BY 1, 2
) TO 'province_pressure.csv';
