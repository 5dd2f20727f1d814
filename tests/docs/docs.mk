.PHONY: docs
docs: build ## Write docs/tools.md and docs/functions.md from the help, and the output of the examples
	"$(TEST_PYTHON)" $(ROOT)/tests/docs/reference_pages.py $(BIN) $(ROOT)/docs
	"$(TEST_PYTHON)" $(ROOT)/tests/docs/examples.py $(BIN)
