# Taobao's last steps, on demand: its table goes to MySQL and to HBase. docs/databases.md has the settings.
# They run whenever they are asked for, since make cannot see what a server holds, and running one again is safe.

# Empty, it leaves the server, the account and the database to the usual option files, such as ~/.my.cnf.
MYSQL_OPTION_FILE ?=
HBASE_URL ?= http://localhost:8080
HBASE_CA ?=
HBASE_USER ?=
HBASE_PASSWORD_FILE ?=

# $(call database_option,OPTION,VARIABLE) is the option if the variable is set.
database_option = $(if $(value $2),$1 $(call quote,$(call given,$2)))

to_mysql = $(call database_option,--defaults-file,MYSQL_OPTION_FILE) --table user_action

# The URL may hold a password, so it travels in the environment, which make does not print.
export HBASE_URL
to_hbase = --hbase-url "$$HBASE_URL" --hbase-table user_action --column-family f1 --hbase-row-key id \
  --hbase-create-table $(call database_option,--ssl-ca,HBASE_CA) $(call database_option,--username,HBASE_USER) \
  $(call database_option,--password-file,HBASE_PASSWORD_FILE)

.PHONY: taobao-mysql taobao-mysql-to-hbase taobao-hbase

taobao-mysql: $(USER_TABLE) $(BIN)/csv2mysql ## Replace the MySQL table user_action with taobao's rows
	$(BIN)/csv2mysql $(to_mysql) --create-table --replace --stats \
	  --lenient --schema $(TABLES)/bigdata_user.hql $(USER_TABLE)

# A row with no id has no key in HBase, so it is set aside.
taobao-mysql-to-hbase: taobao-mysql $(BIN)/mysql2csv $(BIN)/csv2hbase ## Then copy that table to HBase
	@mkdir -p $(OUT)/taobao
	$(BIN)/mysql2csv $(to_mysql) | \
	$(BIN)/csv2hbase $(to_hbase) --stats --rejects $(OUT)/taobao/mysql_to_hbase_rejects.csv

taobao-hbase: $(USER_TABLE) $(BIN)/csvcat $(BIN)/csv2hbase ## Load taobao's file straight into HBase
	@mkdir -p $(OUT)/taobao
	$(csvcat) --schema $(TABLES)/bigdata_user.hql $(USER_TABLE) --to hive -D '\t' | \
	$(BIN)/csv2hbase $(to_hbase) --stats --rejects $(OUT)/taobao/hbase_rejects.csv --schema $(TABLES)/bigdata_user.hql
