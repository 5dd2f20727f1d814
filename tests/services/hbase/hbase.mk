# csv2hbase and hbase2csv against a real standalone HBase and its REST gateway.

.PHONY: test-hbase hbase-server
test-setup: hbase-server

hbase-server: test-packages
	@PYTHONPATH=$(TESTS) "$(TEST_PYTHON)" -m services.hbase.server

test-hbase: build hbase-server ## Test on HBase, which it installs, starts and stops
	$(call pytest,$(BIN)) $(TESTS)/services/hbase $(PYTEST_ARGS)
