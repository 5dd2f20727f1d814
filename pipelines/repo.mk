# Repo: reverse-repo quotes, as a Hive table partitioned by trading day.

QUOTES := $(DATA)/repo/total.csv
QUOTES_TABLE := $(OUT)/repo/t_reverse_repurchase

repo: $(QUOTES_TABLE) ## Reverse-repo quotes, partitioned by day

define repo/t_reverse_repurchase
$(csvpartition) --schema $(TABLES)/reverse_repurchase.hql $(QUOTES) -k tradedate --replace-all --dir $@
endef

TRADEDATE := 20130722
SECURITY := 204001
override TRADEDATE := $(call checked,TRADEDATE,[0-9/-]+,a date as the quotes spell it)
override SECURITY := $(call checked,SECURITY,[[:alnum:]._-]+,an id such as 204001)

.PHONY: repo-partitions repo-describe repo-quotes
repo-partitions: $(OUT)/repo/partitions.csv ## Show the quotes' partitions
repo-describe: $(OUT)/repo/description.csv ## Show the quotes' columns
repo-quotes: $(OUT)/repo/quotes.csv ## Show the first 10 quotes of [TRADEDATE=20130722] [SECURITY=204001]
repo-partitions repo-describe repo-quotes: | $(BIN)/csvcat
	@$(csvcat) $^

define repo/partitions.csv
$(csvpartition) --list $(QUOTES_TABLE) -o $@
endef

define repo/description.csv
$(csvdescribe) $(QUOTES_TABLE) -o $@
endef

# csvfilter opens only the partition that the date selects.
define repo/quotes.csv
$(csvfilter) "tradedate = '$(TRADEDATE)' and securityid = '$(SECURITY)'" $(QUOTES_TABLE) |
$(BIN)/csvcat -n 10 -o $@
endef
