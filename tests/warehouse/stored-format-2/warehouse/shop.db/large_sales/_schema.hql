-- hiveless warehouse, format 2
CREATE VIEW `large_sales`(
  `city`)
TBLPROPERTIES (
  'hiveless.view.database'='default', 
  'hiveless.view.type.0'='string')
AS select city from sales where price > 4
