# All tests speak TAP.
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = $(SHELL)
TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = export DYNPG='$(abs_builddir)/dynpg' DYNPG_SOURCE='$(abs_srcdir)' CC='$(CC)' CFLAGS='$(CFLAGS)' \
    TSAN_OPTIONS='suppressions=$(abs_srcdir)/tests/thread-sanitizer.supp';

# "./setup test" runs the quick tests, which need no other server and no namespaces, and "./setup test all" both lists.
# The longest come first, so that no core waits for them at the end.
quick_tests = tests/browser.sh tests/api-test tests/unit-test tests/cli.sh tests/docs.sh tests/openapi.sh \
    tests/operating.sh tests/readme.sh tests/run.sh
further_tests = tests/browser_details.sh tests/firefox.sh tests/slurm.sh tests/load-test tests/python.sh tests/full_disk.sh \
    tests/library.sh tests/machine.sh tests/proxy.sh tests/service.sh tests/setup.sh tests/study.sh tests/latex.sh
all_tests = $(quick_tests) $(further_tests)
# Those left out spend their time in other programs, and ask nothing of the daemon that the rest do not.
address_tests = tests/api-test tests/unit-test tests/load-test tests/slurm.sh tests/full_disk.sh tests/cli.sh \
    tests/machine.sh tests/openapi.sh tests/run.sh
thread_tests = tests/threads.sh tests/threads_under_load.sh tests/slurm.sh
check_PROGRAMS = tests/api-test tests/load-test tests/unit-test
TESTS = $(all_tests)
EXTRA_DIST += $(sort $(filter %.sh,$(all_tests) $(thread_tests))) tests/.clang-tidy tests/browser tests/faults tests/frozen tests/fuzz.sh \
    tests/fuzz/seeds tests/install tests/openapi.js tests/python tests/stored tests/support tests/thread-sanitizer.supp

tests_unit_test_SOURCES = \
    tests/engine/by_hand.c tests/engine/diagnostics.c tests/engine/draws.c tests/engine/exact_rules.c \
    tests/engine/extremes.c tests/engine/fixtures.c tests/engine/fixtures.h tests/engine/flaws.c \
    tests/engine/forecasts.c tests/engine/gradients.c tests/engine/heap.c tests/engine/heap.h tests/engine/main.c \
    tests/engine/networks.c tests/engine/options.c tests/engine/q_learning.c tests/engine/racing.c \
    tests/engine/same_bits.c tests/engine/sampled_rules.c tests/engine/solver.c tests/engine/theorems.c \
    tests/engine/undiscounted.c tests/formats/conventions.c tests/formats/costs.c tests/formats/dialects.c \
    tests/formats/generators.c tests/formats/grids.c tests/formats/names.c tests/formats/observations.c \
    tests/formats/reading.c tests/formats/reading.h tests/formats/round_trips.c tests/formats/tables.c \
    tests/formats/terminals.c tests/scheduler/queue.c tests/support/checks.h
# For tests/engine/heap.c.
tests_unit_test_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
tests_unit_test_LDADD = $(LDADD) -lsuitesparseconfig

api_harness = tests/api/main.c tests/support/calls.c tests/support/checks.h tests/support/daemon.c \
    tests/support/daemon.h tests/support/process.c tests/support/team.c tests/support/team.h
tests_api_test_SOURCES = $(api_harness) \
    tests/api/access.c tests/api/comparisons.c tests/api/control.c tests/api/crashes.c tests/api/defaults.c \
    tests/api/edits.c tests/api/experiments.c tests/api/exports.c tests/api/external.c tests/api/files.c \
    tests/api/frozen.c tests/api/jobs.c tests/api/lifetime.c tests/api/lists.c tests/api/long_specs.c tests/api/maps.c \
    tests/api/mdps.c tests/api/network_specs.c tests/api/network_training.c tests/api/network_weights.c \
    tests/api/operating.c tests/api/paper.c tests/api/policies.c tests/api/rankings.c tests/api/statistics.c \
    tests/api/suggestions.c tests/api/sweeps.c tests/api/team.c tests/api/undiscounted.c tests/api/upgrade.c \
    tests/api/users.c tests/api/verdicts.c
tests_api_test_LDADD = $(LDADD) $(CURL_LIBS)
EXTRA_tests_api_test_DEPENDENCIES = tests/faults.so

# The daemon at the limits of its time, memory and disk.
tests_load_test_SOURCES = $(api_harness) \
    tests/api/costly.c tests/api/model_sizes.c tests/api/neighbours.c tests/api/shares.c
tests_load_test_LDADD = $(tests_api_test_LDADD)

# Preloaded into the daemon, so it is built without CFLAGS, which may hold sanitizers.
tests/faults.so: tests/faults/shim.c
	$(AM_V_CC)$(MKDIR_P) tests && $(CC) -D_GNU_SOURCE -O1 -shared -fPIC -o $@ $< -ldl
MOSTLYCLEANFILES = tests/faults.so

# Needs a build with Clang and -fsanitize=fuzzer-no-link, as ./setup fuzz makes it.
EXTRA_PROGRAMS = tests/fuzzer
tests_fuzzer_SOURCES = tests/fuzz/points.c tests/fuzz/points.h tests/fuzz/upload.c
tests_fuzzer_LDFLAGS = -fsanitize=fuzzer
# Only what the readers call. The rest would take most of the time of the build.
tests_fuzzer_DEPENDENCIES = $(filter src/formats/% src/support/%,$(libdaemon_a_OBJECTS)) \
    $(filter src/engine/libengine_a-%,$(libengine_a_OBJECTS))
tests_fuzzer_LDADD = $(tests_fuzzer_DEPENDENCIES) $(DAEMON_LIBS) $(ENGINE_LIBS)
