CREATE TABLE baskets AS
SELECT uid, item_category AS item FROM read_user_categories(input('taobao/user_table.txt'))
WHERE behavior_type = 4 AND uid IS NOT NULL AND item_category IS NOT NULL GROUP BY 1, 2;

CREATE TABLE neighbours AS
WITH pairs AS (
  SELECT one.item, two.item AS other, count(*) AS together
  FROM baskets AS one JOIN baskets AS two ON one.uid = two.uid AND one.item != two.item GROUP BY 1, 2)
SELECT * FROM pairs QUALIFY row_number() OVER (PARTITION BY item ORDER BY together DESC, other) <= 20;

COPY neighbours TO 'also_bought.csv';

COPY (
  WITH scores AS (
    SELECT b.uid, n.other AS item, sum(n.together) AS score
    FROM baskets AS b JOIN neighbours AS n ON b.item = n.item
    WHERE NOT EXISTS (SELECT 1 FROM baskets AS had WHERE had.uid = b.uid AND had.item = n.other) GROUP BY 1, 2)
  SELECT * FROM scores QUALIFY row_number() OVER (PARTITION BY uid ORDER BY score DESC, item) <= 5
) TO 'recommendations.csv';
