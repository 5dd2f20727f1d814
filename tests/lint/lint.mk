# Formatting and static checks, with warnings as errors. They cover the files that git tracks.

LINT_TOOLS = $$($(SETUP)/python-env lint ruff mypy)/bin

.PHONY: lint lint-packages lint-cpp lint-layers lint-scripts

lint: lint-layers lint-scripts lint-cpp ## Check formatting and layers, and run clang-tidy, shellcheck, ruff and mypy

test-setup: lint-packages
lint-packages:
	@$(SETUP)/apt-install git jq clang-format-22 clang-tidy-22 shellcheck
	@test -d "$(LINT_TOOLS)"

lint-layers:
	$(SETUP)/with-tools python -- python3 $(ROOT)/tests/lint/check_layers.py

lint-cpp: lint-packages build-packages
	cd $(ROOT) && git ls-files -z '*.cpp' '*.hpp' '*.h' | xargs -0 clang-format-22 --dry-run -Werror
	$(ROOT)/tests/lint/clang-tidy-all

lint-scripts: lint-packages
	cd $(ROOT) && { git ls-files '*.sh'; git grep -lE '^#!.*(/| )(ba)?sh$$' -- ':!*.md' ':!*.py' ':!*.toml'; } | \
	  sort -u | xargs shellcheck -x
	tools=$(LINT_TOOLS); cd $(ROOT) && "$$tools/ruff" check --quiet && "$$tools/ruff" format --quiet --check && \
	  git ls-files -z 'pipelines/*.py' | xargs -0 "$$tools/mypy" --strict
