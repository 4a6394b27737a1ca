# This file must work with macOS's make 3.81 and BSD tools. See docs/install.md.

GO ?= go
PREFIX ?= /usr/local
# PYTHON builds the wheel. The test environments use the version in .python-version, which dbt requires.
PYTHON ?= python3
TEST_PYTHON ?= python$(shell cat .python-version)
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

EXTENSION := bin/kinjoin.duckdb_extension
NOTICES := bin/THIRD_PARTY_LICENSES
VERSION = $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' catalog/*.go)
HOST_OS = $(shell $(GO) env GOHOSTOS)
HOST_ARCH = $(shell $(GO) env GOHOSTARCH)

# DUCKDB_PLATFORM is the target of the extension: linux_amd64, linux_arm64, osx_amd64 or osx_arm64.
# TARGET_CC is the C compiler for that platform, if the default compiler cannot target it.
DUCKDB_PLATFORM ?= $(subst darwin,osx,$(HOST_OS))_$(HOST_ARCH)
TARGET_WORDS = $(subst _, ,$(subst osx,darwin,$(DUCKDB_PLATFORM)))
TARGET = CGO_ENABLED=1 GOOS=$(word 1,$(TARGET_WORDS)) GOARCH=$(word 2,$(TARGET_WORDS)) $(if $(TARGET_CC),CC="$(TARGET_CC)")

# -trimpath keeps local paths out of the binaries. Passing it to every go command lets them share one build cache.
# GCFLAGS is an optional compiler flag for every Go package.
export GOFLAGS := -trimpath $(if $(GCFLAGS),-gcflags=all=$(GCFLAGS) )$(filter-out -trimpath,$(shell $(GO) env GOFLAGS 2>/dev/null))
# golangci-lint caches issues with absolute paths, so a cache shared between checkouts reports another checkout's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
# Without cached bytecode, every dbt run and Spark worker would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX := $(CURDIR)/.cache/bytecode
# Go 1.27 requires macOS 13. Without this setting, clang would require the macOS version of the build machine.
export MACOSX_DEPLOYMENT_TARGET ?= 13.0

.DELETE_ON_ERROR:
.PHONY: all command extension install dist wheel sdist cross-compile environments installed-wheel lint docs demo bench accuracy fit fuzz clean
.PHONY: test test-arm64 test-hosts test-oldest-host test-newest-host test-conditions test-stress
.PHONY: test-python test-newest-python test-dbt test-spark test-connect test-cluster

all: command extension

# DuckDB's bindings pass -lstdc++ themselves, which -static-libstdc++ does not override, so the linker is given a
# directory that contains only the archive. --exclude-libs hides that copy from the C++ extensions that DuckDB loads.
STATIC_LIBRARIES := .cache/static-libraries
LINK_FLAGS_linux := -extldflags "-L$(STATIC_LIBRARIES) -Wl,--exclude-libs,libstdc++.a"

command:
	mkdir -p $(STATIC_LIBRARIES)
	[ $(HOST_OS) != linux ] || cp -f "$$($$($(GO) env CXX) -print-file-name=libstdc++.a)" $(STATIC_LIBRARIES)
	$(GO) build -ldflags '-s -w $(LINK_FLAGS_$(HOST_OS))' -o bin/kinjoin ./cli/kinjoin

# The final rename is atomic, so a process that has loaded the previous library is unaffected.
extension: LIBRARY = .cache/extension/$(DUCKDB_PLATFORM)/kinjoin.so
extension:
	$(TARGET) $(GO) build -ldflags '-s -w' -buildmode=c-shared -o $(LIBRARY) ./extension
	mkdir -p $(dir $(EXTENSION))
	cp $(LIBRARY) $(EXTENSION).tmp
	$(GO) run ./extension/footer -platform $(DUCKDB_PLATFORM) >> $(EXTENSION).tmp
	mv $(EXTENSION).tmp $(EXTENSION)

# A distributed binary must include the licenses of the modules that are linked into it.
$(NOTICES): MAIN = ./cli/kinjoin
.cache/extension/THIRD_PARTY_LICENSES: MAIN = ./extension
%/THIRD_PARTY_LICENSES: go.sum
	mkdir -p $(@D)
	$(GO) list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' $(MAIN) > $@.modules
	{ echo "go $$($(GO) env GOROOT)"; sort -u $@.modules; } | while read -r module directory; do \
		for name in $$(ls "$$directory" | grep -iE '^(licen[sc]e|notice|copying)'); do \
			[ -d "$$directory/$$name" ] || { printf '\n==> %s <==\n' "$$module/$$name"; cat "$$directory/$$name"; } || exit; \
		done; \
	done > $@
	rm $@.modules

install: all
	install -d $(DESTDIR)$(PREFIX)/bin $(DESTDIR)$(PREFIX)/lib
	install bin/kinjoin $(DESTDIR)$(PREFIX)/bin
	install -m 644 $(EXTENSION) $(DESTDIR)$(PREFIX)/lib

WRITE_CHECKSUMS = cd dist && $(if $(filter darwin,$(HOST_OS)),shasum -a 256,sha256sum) kinjoin-* > SHA256SUMS

# The archive has the layout of the checkout, so the README's links and examples work in it.
dist: NAME = kinjoin-$(VERSION)-$(HOST_OS)-$(HOST_ARCH)
dist: all $(NOTICES)
	rm -rf .cache/dist
	mkdir -p dist .cache/dist/$(NAME)/bin .cache/dist/$(NAME)/docs
	cp -R LICENSE README.md CHANGELOG.md examples .cache/dist/$(NAME)
	cp bin/kinjoin $(EXTENSION) $(NOTICES) .cache/dist/$(NAME)/bin
	cp docs/*.md docs/*.png .cache/dist/$(NAME)/docs
	COPYFILE_DISABLE=1 tar -czf dist/$(NAME).tar.gz --numeric-owner -C .cache/dist $(NAME)
	rm -rf .cache/dist
	$(WRITE_CHECKSUMS)

wheel:
	rm -f dist/kinjoin-*.whl
	$(PYTHON) -m pip wheel --quiet --no-deps --wheel-dir dist ./python
	$(WRITE_CHECKSUMS)

sdist: .cache/venv/sdist/installed
	cd python && ../.cache/venv/sdist/bin/hatchling build --target sdist --directory ../dist
	$(WRITE_CHECKSUMS)

include extension/community.mk

# Compiles every package and test for macOS and links the extension for the other platforms, with Zig as the C compiler.
ZIG_CC = $(CURDIR)/.cache/venv/zig/bin/python -m ziglang cc -target
cross-compile: .cache/venv/zig/installed
	CGO_ENABLED=1 GOOS=darwin GOARCH=arm64 CC="$(ZIG_CC) aarch64-macos" $(GO) vet ./...
	for target in osx_arm64:aarch64-macos osx_amd64:x86_64-macos linux_arm64:aarch64-linux-gnu.2.28; do \
		$(MAKE) extension DUCKDB_PLATFORM=$${target%:*} TARGET_CC="$(ZIG_CC) $${target#*:} -L$(CURDIR)/extension/macos-stubs" \
			EXTENSION=build/$${target%:*}/kinjoin.duckdb_extension || exit; \
	done

# Each file in .ci/requirements describes one virtual environment.
PIP_INSTALL := -m pip install --quiet --no-compile --only-binary :all:
FRONT_ENDS := .cache/venv/front-ends
NEWEST_PYTHON := .cache/venv/python-3.15

environments: $(patsubst %,.cache/venv/%/installed,lint duckdb-1.5.6 duckdb-2.0.1 front-ends python-3.15 sdist)

$(NEWEST_PYTHON)/installed: TEST_PYTHON = python3.15

define CREATE_ENVIRONMENT
	$(TEST_PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) --requirement $<
endef

.cache/venv/%/installed: .ci/requirements/%.txt .python-version
	$(CREATE_ENVIRONMENT)
	touch $@

.cache/venv/%/installed: bench/requirements/%.txt .python-version
	$(CREATE_ENVIRONMENT)
	touch $@

$(FRONT_ENDS)/installed: .ci/requirements/front-ends.txt .ci/requirements/dbt.txt .ci/requirements/dbt-dependencies.txt .python-version
	$(CREATE_ENVIRONMENT)
	$(@D)/bin/python $(PIP_INSTALL) --no-deps --requirement .ci/requirements/dbt.txt
	touch $@

.cache/venv/peers/installed: bench/requirements/peers.txt bench/requirements/peers-without-dependencies.txt .python-version
	$(CREATE_ENVIRONMENT)
	$(@D)/bin/python $(PIP_INSTALL) --no-deps --requirement bench/requirements/peers-without-dependencies.txt
	touch $@

GO_TEST = $(GO) test $(GO_TEST_FLAGS)

# SKIP_TESTS is a pattern for `go test -skip`.
test:
	$(GO_TEST) $(if $(SKIP_TESTS),-skip '$(SKIP_TESTS)') ./...

# The engine has no cgo, so its arm64 tests need only qemu-user.
test-arm64:
	GOOS=linux GOARCH=arm64 $(GO) test -exec qemu-aarch64 -timeout 1h ./engine/...

# These run the SQL tests in the oldest and newest supported duckdb Python package, with the extension loaded.
test-hosts: test-oldest-host test-newest-host

test-oldest-host: extension .cache/venv/duckdb-1.5.6/installed
	KINJOIN_PYTHON=$(CURDIR)/.cache/venv/duckdb-1.5.6/bin/python $(GO_TEST) -count=1 ./sqltests

test-newest-host: extension .cache/venv/duckdb-2.0.1/installed
	KINJOIN_PYTHON=$(CURDIR)/.cache/venv/duckdb-2.0.1/bin/python $(GO_TEST) -count=1 ./sqltests
	KINJOIN_PYTHON=$(CURDIR)/.cache/venv/duckdb-2.0.1/bin/python $(GO_TEST) -count=1 ./cli/kinjoin -run TestScripts/pyarrow

# The front ends are tested from the installed wheel.
INSTALL_WHEEL := $(PIP_INSTALL) --no-deps --force-reinstall dist/kinjoin-*.whl
PYTEST := -m pytest --quiet -p no:cacheprovider

installed-wheel: wheel $(FRONT_ENDS)/installed
	$(FRONT_ENDS)/bin/python $(INSTALL_WHEEL)

test-python: installed-wheel sdist
	$(FRONT_ENDS)/bin/python $(PYTEST) python/tests --ignore python/tests/spark

test-newest-python: wheel $(NEWEST_PYTHON)/installed
	$(NEWEST_PYTHON)/bin/python $(INSTALL_WHEEL)
	$(NEWEST_PYTHON)/bin/python $(PYTEST) python/tests/test_connect.py

test-dbt: installed-wheel
	$(FRONT_ENDS)/bin/python $(PYTEST) dbt/integration

# The Spark targets require Java 25.
test-spark: installed-wheel
	$(FRONT_ENDS)/bin/python $(PYTEST) python/tests/spark --ignore python/tests/spark/test_cluster.py
	$(FRONT_ENDS)/bin/python $(PYTEST) python/tests/spark/test_spark_connect.py --connect

test-connect: installed-wheel
	$(FRONT_ENDS)/bin/python $(PYTEST) python/tests/spark --ignore python/tests/spark/test_cluster.py --connect

test-cluster: installed-wheel
	$(FRONT_ENDS)/bin/python $(PYTEST) python/tests/spark/test_cluster.py --cluster

TEST_SQL_FILES = $(GO_TEST) -count=1 -tags shuffle ./sqltests -run TestFiles
SMALL_MEMORY := SET memory_limit = '256MB'

# The SQL files must pass unchanged with many threads, a low memory limit and shuffled input.
test-conditions:
	KINJOIN_SETUP="SET threads = 8; $(SMALL_MEMORY)" KINJOIN_SHUFFLE=1 $(TEST_SQL_FILES)

test-stress: test-conditions
	for threads in 1 2 8; do KINJOIN_SETUP="SET threads = $$threads" $(TEST_SQL_FILES) || exit; done
	KINJOIN_SETUP="$(SMALL_MEMORY)" $(TEST_SQL_FILES)
	KINJOIN_SHUFFLE=2 $(TEST_SQL_FILES)
	KINJOIN_STRESS=1 $(GO) test -count=1 -timeout 1h ./sqltests ./engine/xlsx -skip TestFiles
	GOEXPERIMENT=cgocheck2 $(GO) test -race -timeout 1h ./...

# Runs the fuzz targets in sequence, for FUZZ_SECONDS in total. Go saves a failing input under the package's testdata/fuzz.
FUZZ_SECONDS ?= 3600
FUZZ_TARGETS = $(shell grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' catalog cli engine | sed 's|/[^/]*:func |:|')

fuzz:
	status=0; for target in $(FUZZ_TARGETS); do \
		$(GO) test ./$${target%:*} -run '^$$' -fuzz "^$${target#*:}$$" -fuzzminimizetime 100x \
			-fuzztime $$(($(FUZZ_SECONDS) / $(words $(FUZZ_TARGETS))))s $(FUZZ_FLAGS) || status=1; \
	done; exit $$status

# With -trimpath, checkouts share cgo's cached output, which has the absolute source paths of the checkout that was built first.
# golangci-lint opens those paths, so its cgo packages get a cache key of their own from -D, which does not affect the output.
CGO_PACKAGES = $(shell $(GO) list -f '{{if .CgoFiles}}{{.ImportPath}}{{end}}' ./...)
CHECKOUT_FLAGS = $(patsubst %,'-gcflags=%=-D=$(firstword $(shell pwd | cksum)) $(GCFLAGS)',$(CGO_PACKAGES))
lint: .cache/venv/lint/installed
	$(GO) vet ./...
	$(GO) vet -tags shuffle ./catalog/query ./sqltests
	GOOS=darwin GOARCH=arm64 $(GO) vet ./engine/...
	GOFLAGS="$(GOFLAGS) $(CHECKOUT_FLAGS)" $(GOLANGCI_LINT) run
	.cache/venv/lint/bin/ruff check .
	.cache/venv/lint/bin/ruff format --check bench dbt extension python sqltests
	.cache/venv/lint/bin/mypy bench python/src python/hatch_build.py sqltests/host.py

docs: command
	$(GO) run ./docs/reference $(CURDIR)/bin/kinjoin > .cache/reference.md
	mv .cache/reference.md docs/reference.md

demo: command
	bin/kinjoin run examples/customers.sql
	bin/kinjoin run examples/orders.sql

# ONLY names suites or benchmarks; add --write to update docs/benchmarks.md.
# Two peers have no wheel for Python 3.14. Their benchmarks are skipped if python3.13 is not installed.
.cache/venv/bench-3.13/installed: TEST_PYTHON = PYENV_VERSION=3.13 python3.13
bench: all .cache/venv/bench/installed $(FRONT_ENDS)/installed
	-$(MAKE) .cache/venv/bench-3.13/installed
	.cache/venv/bench/bin/python -m bench $(ONLY)

# ACCURACY_FLAGS selects suites and sets; `go doc ./bench/accuracy` lists them.
accuracy:
	$(GO) run ./bench/accuracy $(ACCURACY_FLAGS)

# fit rewrites the parameters of the matcher; see `go doc ./bench/accuracy/fit`.
fit:
	$(GO) run ./bench/accuracy/fit $(FIT_FLAGS)

clean:
	rm -rf bin build dist .cache
