COPY (SELECT * FROM read_quotes(input('repo/total.csv'))) TO 't_reverse_repurchase'
  (FORMAT csv, DELIMITER E'\x01', HEADER false, QUOTE '', NULL '\N', PARTITION_BY (tradedate));
