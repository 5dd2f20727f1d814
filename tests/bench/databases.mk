# make -f Makefile.pipelines bench-databases [SERVERS='mariadb mysql hbase'] [ROWS=5000000] [HBASE_ROWS=1000000]

.PHONY: bench-databases
bench-databases: build bench-packages test-packages ## Time the MySQL and HBase tools beside the servers' own clients
	@$(bench).databases $(call bench_option,SERVERS,--servers) $(call bench_option,ROWS,--rows) \
	  $(call bench_option,HBASE_ROWS,--hbase-rows) $(call bench_option,REPEATS,--repeats)
