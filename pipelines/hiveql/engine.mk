# ENGINE=hiveql: the results come from pipelines/WORKFLOW.hql, run by hiveless, in place of the pipes.
#
# One step runs the statements of a script that define tables, in a warehouse of the workflow's own. Each result is then
# a step that runs one query there, or copies one table. Imports, such as that of isd-lite, stay pipes.

HIVEQL := $(PIPELINES)/hiveql/run-script $(BIN)/hiveless
hiveql_warehouse = $(OUT)/$1/_work/warehouse

# $(call hiveql_tables,WORKFLOW,TABLE FILE ...) is the command that fills the warehouse.
hiveql_tables = $(HIVEQL) $(PIPELINES)/$1.hql $@ tables $(TABLES) $2
# $(call hiveql_query,WORKFLOW) is the command that runs the query named like its step.
hiveql_query = $(HIVEQL) $(PIPELINES)/$1.hql $(call hiveql_warehouse,$1) query $(@F) -o $@
# $(call hiveql_copy,WORKFLOW,TABLE) is the command that replaces its step's directory by a copy of the table.
hiveql_copy = $(PIPELINES)/hiveql/copy-table $(call hiveql_warehouse,$1) $2 $@

weather/_work/warehouse = HIVEQL_YEAR=$(YEAR) $(call hiveql_tables,weather,china_all $(CHINA_ALL) stn_city $(STN_CITY))
sogou/_work/warehouse = $(call hiveql_tables,sogou,sogou $(SOGOU_LOG))
cars/_work/warehouse = $(call hiveql_tables,cars,cars $(CARS))
taobao/_work/warehouse = $(call hiveql_tables,taobao,bigdata_user $(USER_TABLE))
repo/_work/warehouse = $(call hiveql_tables,repo,reverse_repurchase $(QUOTES))
weibo/_work/warehouse = $(call hiveql_tables,weibo,json_lines $(WEIBO))
recommend/_work/warehouse = $(call hiveql_tables,recommend,bigdata_user $(USER_TABLE))

# Words of the form WORKFLOW/RESULT.
hiveql_results := $(shell cd $(PIPELINES) && grep -H '^-- result: ' $(WORKFLOWS:%=%.hql) | \
  sed -E 's,\.hql:-- result: ([^ ]+).*,/\1,')
$(foreach step,$(hiveql_results),$(eval $(step) = $$(call hiveql_query,$(firstword $(subst /, ,$(step))))))

sogou/sogou_ext.txt = $(call hiveql_copy,sogou,sogou_ext)
sogou/sogou_partition = $(call hiveql_copy,sogou,sogou_partition)
repo/t_reverse_repurchase = $(call hiveql_copy,repo,t_reverse_repurchase)

sogou: $(SOGOU_EXT)
