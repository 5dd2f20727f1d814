-- What a shopper did with an item: 1 viewed, 2 saved, 3 put in the cart, 4 bought.
CREATE TABLE bigdata_user (
  id int,
  uid string,
  item_id string,
  behavior_type int,
  item_category string,
  visit_date date,
  province string
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
