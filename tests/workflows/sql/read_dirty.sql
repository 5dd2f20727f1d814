-- Reads any rows as Hive does. A short row is padded with NULL, extra cells are dropped, a blank line is a row,
-- \N is NULL, an empty cell is an empty string, and a cell that does not fit its type is NULL.

SET default_null_order = 'nulls_first_on_asc_last_on_desc';
-- One thread writes unordered rows the same way each time, which keeps data/expected still.
SET threads = 1;

CREATE MACRO lines(path) AS TABLE
SELECT unnest(string_split(regexp_replace(content, '\n$', ''), chr(10))) AS line FROM read_text(path);

CREATE MACRO cells(path, separator) AS TABLE
SELECT [nullif(cell, '\N') FOR cell IN string_split(line, separator)] AS c FROM lines(path);

-- Hive cuts off a fraction, where DuckDB's cast would round.
CREATE MACRO whole_part(text) AS regexp_extract(text, '^([+-]?\d+)(\.\d*)?$', 1);
CREATE MACRO to_int(text) AS try_cast(whole_part(text) AS int);
CREATE MACRO to_bigint(text) AS try_cast(whole_part(text) AS bigint);
CREATE MACRO to_double(text) AS try_cast(text AS double);
CREATE MACRO to_date(text) AS try_strptime(text, '%Y-%m-%d')::date;

-- The readings are declared string, and Hive computes with a string as a double.
CREATE MACRO read_china_all(path) AS TABLE
SELECT c[1] AS stn, c[2] AS year, c[3] AS month, to_double(c[6]) AS temp, to_double(c[8]) AS pressure,
  to_double(c[10]) AS wind_speed, to_double(c[13]) AS precipitation_6
FROM cells(path, ',');

CREATE MACRO read_stn_city(path) AS TABLE SELECT c[1] AS stn, c[2] AS province, c[3] AS city FROM cells(path, ',');

CREATE MACRO read_sogou(path) AS TABLE
SELECT c[1] AS ts, c[2] AS uid, c[3] AS keyword, to_int(c[4]) AS rank, to_int(c[5]) AS byOrder, c[6] AS url
FROM cells(path, chr(9));

CREATE MACRO read_cars(path) AS TABLE
SELECT c[1] AS province, to_int(c[2]) AS month, c[3] AS city, c[4] AS country, to_int(c[5]) AS year,
  c[6] AS cartype, c[7] AS productor, c[8] AS brand, c[9] AS mold, c[10] AS owner, c[11] AS nature,
  to_int(c[12]) AS number, c[13] AS ftype, to_int(c[14]) AS outv, to_double(c[15]) AS power, c[16] AS fuel,
  to_int(c[17]) AS length, to_int(c[18]) AS width, to_int(c[19]) AS height, to_int(c[20]) AS xlength,
  to_int(c[21]) AS xwidth, to_int(c[22]) AS xheight, to_int(c[23]) AS count, to_int(c[24]) AS base,
  to_int(c[25]) AS front, c[26] AS norm, to_int(c[27]) AS tnumber, to_int(c[28]) AS total, to_int(c[29]) AS curb,
  to_int(c[30]) AS hcurb, c[31] AS passenger, to_int(c[32]) AS zhcurb, c[33] AS business, c[34] AS dtype,
  c[35] AS fmold, c[36] AS fbusiness, c[37] AS name, to_int(c[38]) AS age, c[39] AS sex
FROM cells(path, ',');

CREATE MACRO read_user_table(path) AS TABLE
SELECT c[2] AS uid, c[3] AS item_id, to_int(c[4]) AS behavior_type, c[5] AS item_category,
  to_date(c[6]) AS visit_date, c[7] AS province
FROM cells(path, chr(9));

CREATE MACRO read_user_categories(path) AS TABLE
SELECT to_bigint(uid) AS uid, behavior_type, to_bigint(item_category) AS item_category FROM read_user_table(path);

CREATE MACRO read_quotes(path) AS TABLE
SELECT nullif(c[1], '') AS tradedate, c[2] AS tradetime, c[3] AS securityid, to_double(c[4]) AS bidpx1,
  to_bigint(c[5]) AS bidsize1, to_double(c[6]) AS offerpx1, to_bigint(c[7]) AS offersize1
FROM cells(path, ',');

-- As with get_json_object, every field of a broken line is NULL.
CREATE MACRO read_weibo(path) AS TABLE
SELECT post ->> 'weiboId' AS weiboId, post ->> 'userId' AS userId, post ->> 'source' AS source,
  post ->> 'content' AS content, (post -> 'pic_list')::text[] AS pic_list,
  to_bigint(post ->> 'praiseCount') AS praiseCount, to_bigint(post ->> 'reportCount') AS reportCount
FROM (SELECT try_cast(line AS json) -> 0 AS post FROM lines(path));
