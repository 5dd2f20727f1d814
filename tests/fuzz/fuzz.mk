# make -f Makefile.pipelines fuzz [FUZZ_SECONDS=600] [-j2], or one target: fuzz-rows
# What a target has learnt stays in build-fuzz/corpus/, and an input that fails is saved as build-fuzz/TARGET-crash-*.

FUZZ_TARGETS := $(addprefix fuzz-,dates ddl expressions paths rows statements)
FUZZ_SECONDS := 60
FUZZ_DIR := $(ROOT)/build-fuzz

.PHONY: fuzz fuzzers $(FUZZ_TARGETS)

fuzz: $(FUZZ_TARGETS) ## Run each parser under libFuzzer for FUZZ_SECONDS

fuzzers: build-packages
	@$(SETUP)/apt-install clang-22 libclang-rt-22-dev llvm-22
	$(CMAKE) -S $(ROOT) -B $(FUZZ_DIR) -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
	  -DCMAKE_CXX_FLAGS="--gcc-install-dir=$$($(SETUP)/find-gcc-directory)" -DHIVELESS_WERROR=OFF \
	  -DHIVELESS_SANITIZE=fuzzer-no-link,address,undefined
	$(CMAKE) --build $(FUZZ_DIR) --target $(FUZZ_TARGETS)

# Each line of seeds/TARGET.txt is a first input, with escapes as printf reads them.
$(FUZZ_TARGETS): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_DIR)/corpus/$*
	@n=0; while IFS= read -r seed; do printf %b "$$seed" > $(FUZZ_DIR)/corpus/$*/seed-$$((++n)); done \
	  < $(ROOT)/tests/fuzz/seeds/$*.txt
	cd $(FUZZ_DIR) && bin/$@ corpus/$* -max_total_time=$(FUZZ_SECONDS) -max_len=2000 -timeout=20 \
	  -artifact_prefix=$*- -verbosity=0 -print_funcs=0 -print_final_stats=1
