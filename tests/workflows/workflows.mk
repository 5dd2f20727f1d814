# Regenerates the sample and its expected results. None of our tools has a part in the latter.

SAMPLE := $(ROOT)/data/sample
SAMPLE_SIZES := weather:300K sogou:130K cars:200K taobao:250K repo:60K weibo:250K

.PHONY: sample expected

sample: build ## Regenerate data/sample
	for input in $(SAMPLE_SIZES); do \
	  $(BIN)/hiveless-generate --dir $(SAMPLE) --bytes "$${input#*:}" "$${input%:*}"; done

expected: ## Recompute data/expected from data/sample, with DuckDB
	for workflow in $(WORKFLOWS); do \
	  YEAR= $(ROOT)/tests/workflows/run-duckdb dirty "$$workflow" $(SAMPLE) $(ROOT)/data/expected; done
