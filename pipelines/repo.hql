-- Repo: reverse-repo quotes, as a table partitioned by trading day.

source ${tables}/reverse_repurchase.hql;
ALTER TABLE reverse_repurchase SET LOCATION 'file:${inputs}/reverse_repurchase';

CREATE TABLE t_reverse_repurchase (
  tradetime string, securityid string, bidpx1 double, bidsize1 bigint, offerpx1 double, offersize1 bigint
) PARTITIONED BY (tradedate string);

INSERT OVERWRITE TABLE t_reverse_repurchase PARTITION (tradedate)
SELECT tradetime, securityid, bidpx1, bidsize1, offerpx1, offersize1, tradedate FROM reverse_repurchase;
