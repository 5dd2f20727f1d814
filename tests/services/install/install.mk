# Both ways of installing, from a clone of the last commit.

.PHONY: test-install test-install-packages
test-setup: test-install-packages

test-install-packages:
	@$(SETUP)/apt-install git binutils dpkg-dev file man-db

test-install: build-packages test-install-packages test-packages ## Test `cmake --install` and the Debian package
	$(WITH_BUILD_TOOLS) env $(call pytest,$(BIN)) $(TESTS)/services/install $(PYTEST_ARGS)
