# make -f Makefile.pipelines publish TABLE=weather/china_map HDFS=hdfs://head:8020/warehouse

.PHONY: publish
ifneq ($(filter publish,$(MAKECMDGOALS)),)
published := $(call checked,TABLE,[[:alnum:]_]+/[[:alnum:]_]+,a result such as weather/china_map)
# A table is a CSV file unless a step writes a folder of that name.
published := $(OUT)/$(published)$(if $(filter undefined,$(origin $(published))),.csv)
endif

publish: $(published) $(BIN)/csvcat $(BIN)/csvdescribe ## Put a result on HDFS for Hive [TABLE=weather/china_map HDFS=hdfs://...]
	@$(PIPELINES)/spark/publish $(BIN) $< $(call quote,$(call given,HDFS))
