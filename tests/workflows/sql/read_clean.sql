-- Reads well-typed inputs with DuckDB's own readers, at full speed. An empty cell is NULL here.

CREATE MACRO typed_rows(path, separator, types) AS TABLE
FROM read_csv(path, delim = separator, columns = types, quote = '', escape = '', header = false, auto_detect = false);

CREATE MACRO read_china_all(path) AS TABLE FROM typed_rows(path, ',', {
  stn: 'text', year: 'text', month: 'text', day: 'text', hour: 'text', temp: 'int', dew_point_temp: 'int',
  pressure: 'int', wind_direction: 'int', wind_speed: 'int', clouds: 'int', precipitation_1: 'int',
  precipitation_6: 'int'});

CREATE MACRO read_stn_city(path) AS TABLE
FROM typed_rows(path, ',', {stn: 'text', province: 'text', city: 'text', latitude: 'text', longitude: 'text'});

CREATE MACRO read_sogou(path) AS TABLE
SELECT * REPLACE (coalesce(url, '') AS url)
FROM typed_rows(path, '\t', {ts: 'text', uid: 'text', keyword: 'text', rank: 'int', byOrder: 'int', url: 'text'});

CREATE MACRO read_cars(path) AS TABLE FROM typed_rows(path, ',', {
  province: 'text', month: 'int', city: 'text', country: 'text', year: 'int', cartype: 'text', productor: 'text',
  brand: 'text', mold: 'text', owner: 'text', nature: 'text', number: 'int', ftype: 'text', outv: 'int',
  power: 'double', fuel: 'text', length: 'int', width: 'int', height: 'int', xlength: 'int', xwidth: 'int',
  xheight: 'int', count: 'int', base: 'int', front: 'int', norm: 'text', tnumber: 'int', total: 'int', curb: 'int',
  hcurb: 'int', passenger: 'text', zhcurb: 'int', business: 'text', dtype: 'text', fmold: 'text', fbusiness: 'text',
  name: 'text', age: 'int', sex: 'text'});

CREATE MACRO read_user_table(path) AS TABLE FROM typed_rows(path, '\t', {
  id: 'int', uid: 'text', item_id: 'text', behavior_type: 'int', item_category: 'text', visit_date: 'date',
  province: 'text'});

CREATE MACRO read_user_categories(path) AS TABLE FROM typed_rows(path, '\t', {
  id: 'int', uid: 'bigint', item_id: 'text', behavior_type: 'int', item_category: 'bigint', visit_date: 'date',
  province: 'text'});

CREATE MACRO read_quotes(path) AS TABLE FROM typed_rows(path, ',', {
  tradedate: 'text', tradetime: 'text', securityid: 'text', bidpx1: 'double', bidsize1: 'bigint',
  offerpx1: 'double', offersize1: 'bigint'});

CREATE MACRO read_weibo(path) AS TABLE
SELECT unnest(line[1])
FROM read_json(path, format = 'newline_delimited', records = false, columns = {
  line: 'struct(weiboId text, userId text, source text, content text, pic_list text[],
                praiseCount bigint, reportCount bigint)[]'});

CREATE MACRO to_int(text) AS text::int;
