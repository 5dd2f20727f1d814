# csv2mysql and mysql2csv against a real MariaDB and a real MySQL.

TEST_DEBIAN_PACKAGES += openssl iproute2

.PHONY: test-mysql mysql-servers
test-setup: mysql-servers

mysql-servers: test-packages
	@PYTHONPATH=$(TESTS) "$(TEST_PYTHON)" -m services.mysql.server

test-mysql: build mysql-servers ## Test on MariaDB and MySQL, which it installs, starts and stops
	$(call pytest,$(BIN)) $(TESTS)/services/mysql $(PYTEST_ARGS)
