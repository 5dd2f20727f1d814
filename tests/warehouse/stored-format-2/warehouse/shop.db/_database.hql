CREATE DATABASE `shop`
COMMENT
  'sample'
WITH DBPROPERTIES (
  'k'='v');
