# Checks the tools against Hive 2.3's own engine, whose jars come with Spark.

.PHONY: test-hive hive-jars
test-setup: hive-jars

hive-jars:
	@$(PIPELINES)/spark/with-spark true

test-hive: build ## Compare workflows, expressions and partitioned tables with a real Hive
	$(PIPELINES)/spark/with-spark env $(call pytest,$(BIN)) $(TESTS)/services/hive $(PYTEST_ARGS)
