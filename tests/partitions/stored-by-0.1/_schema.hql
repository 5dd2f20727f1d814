CREATE EXTERNAL TABLE `sales` (
  `code` string,
  `unit_price` string COMMENT 'hiveless: undeclared, name=unit.price',
  `sold` decimal(6,2)
)
PARTITIONED BY (
  `Year` int,
  `城市` string COMMENT 'hiveless: undeclared'
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001'
STORED AS TEXTFILE
LOCATION 'file:/data/sales';
SET hive.msck.path.validation=ignore;
MSCK REPAIR TABLE `sales`;
