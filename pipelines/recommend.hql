-- Recommend: the categories that Taobao's shoppers buy together, and what to offer each shopper next.

source ${tables}/bigdata_user.hql;
ALTER TABLE bigdata_user SET LOCATION 'file:${inputs}/bigdata_user';

CREATE TABLE bought AS
SELECT DISTINCT uid, item FROM (
  SELECT cast(uid AS bigint) AS uid, cast(item_category AS bigint) AS item FROM bigdata_user WHERE behavior_type = 4
) purchases WHERE uid IS NOT NULL AND item IS NOT NULL;

CREATE TABLE also_bought AS
SELECT item, other, together FROM (
  SELECT *, row_number() OVER (PARTITION BY item ORDER BY together DESC, other) AS row_rank FROM (
    SELECT one.item, two.item AS other, count(*) AS together FROM bought one JOIN bought two ON one.uid = two.uid
    WHERE one.item != two.item GROUP BY one.item, two.item
  ) pairs
) ranked WHERE row_rank <= 20;

-- result: also_bought.csv
SELECT * FROM also_bought;

-- result: recommendations.csv
SELECT uid, item, score FROM (
  SELECT offer.*, row_number() OVER (PARTITION BY offer.uid ORDER BY score DESC, offer.item) AS row_rank FROM (
    SELECT bought.uid, other AS item, sum(together) AS score FROM bought JOIN also_bought ON bought.item = also_bought.item
    GROUP BY bought.uid, other
  ) offer LEFT JOIN bought owned ON owned.uid = offer.uid AND owned.item = offer.item WHERE owned.uid IS NULL
) ranked WHERE row_rank <= 5;
