# All tests speak TAP.
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = $(SHELL)
TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = export DYNPG='$(abs_builddir)/dynpg' DYNPG_SOURCE='$(abs_srcdir)' \
    TSAN_OPTIONS='suppressions=$(abs_srcdir)/tests/thread-sanitizer.supp';

script_tests = tests/browser.sh tests/readme.sh tests/study.sh
concurrent_tests =
check_PROGRAMS = tests/unit-test
TESTS = $(check_PROGRAMS) $(script_tests)
EXTRA_DIST += $(script_tests) tests/browser tests/support/daemon.sh tests/fuzz.sh tests/thread-sanitizer.supp

tests_unit_test_SOURCES = \
    tests/engine/by_hand.c tests/engine/draws.c tests/engine/extremes.c tests/engine/fixtures.c \
    tests/engine/fixtures.h tests/engine/gradients.c tests/engine/main.c tests/engine/options.c \
    tests/engine/same_bits.c tests/engine/solver.c tests/engine/theorems.c tests/formats/dialects.c \
    tests/formats/generators.c tests/formats/reading.c tests/formats/reading.h \
    tests/formats/round_trips.c tests/formats/tables.c tests/support/checks.h

if HAVE_CURL
check_PROGRAMS += tests/api-test
concurrent_tests += tests/api-test
tests_api_test_SOURCES = \
    tests/api/access.c tests/api/files.c tests/api/jobs.c tests/api/lifetime.c tests/api/main.c \
    tests/api/mdps.c tests/api/paper.c tests/support/calls.c tests/support/checks.h \
    tests/support/daemon.c tests/support/daemon.h
tests_api_test_LDADD = $(LDADD) $(CURL_LIBS)
endif

# Needs a build with Clang and -fsanitize=fuzzer-no-link, as ./setup fuzz makes it.
EXTRA_PROGRAMS = tests/fuzzer
tests_fuzzer_SOURCES = tests/fuzz/upload.c
tests_fuzzer_LDFLAGS = -fsanitize=fuzzer
