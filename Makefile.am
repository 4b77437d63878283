AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src -I$(srcdir)/tests $(SLEEF_CFLAGS) \
    $(patsubst -I%,-isystem %,$(DAEMON_CFLAGS) $(CURL_CFLAGS))
# Fusing multiply-adds would give other bits on other processors.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off -fno-math-errno \
    -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
    -Wno-missing-field-initializers $(WERROR)

ARFLAGS = cr

# The engine, with one copy of the kernels per instruction set. Its objects serve both the program and the library.
engine_cflags = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fno-semantic-interposition
libengine_a_CFLAGS = $(engine_cflags)
noinst_LIBRARIES = libengine.a libportable.a
engine_libraries = libengine.a libportable.a
libengine_a_SOURCES = \
    include/dynpg/algorithm.h include/dynpg/analysis.h \
    include/dynpg/config.h include/dynpg/host.h include/dynpg/linkage.h \
    include/dynpg/mdp.h include/dynpg/plan.h include/dynpg/run.h include/dynpg/solve.h
include src/engine/Makefile.inc
include src/engine/kernels/Makefile.inc
libportable_a_SOURCES = $(kernel_sources)
libportable_a_CFLAGS = $(engine_cflags) -ftree-vectorize
if X86_64
noinst_LIBRARIES += libavx2.a libavx512.a
engine_libraries += libavx2.a libavx512.a
libavx2_a_SOURCES = $(kernel_sources)
libavx2_a_CFLAGS = $(libportable_a_CFLAGS) -DKERNELS_AVX2 -mavx2 -mfma
libavx512_a_SOURCES = $(kernel_sources)
libavx512_a_CFLAGS = $(libportable_a_CFLAGS) -DKERNELS_AVX512 -mavx512f -mavx512dq -mfma -mprefer-vector-width=512
# Sanitizers make this loop seventy times slower. They still check its portable copy, which the tests run too.
%avx2_a-product.o %avx512_a-product.o: override CFLAGS += -fno-sanitize=all
endif

# The shared library. Its number rises with each release that changes a public type or function.
sharedexecdir = $(libdir)
sharedexec_PROGRAMS = libdynpg.so.1
libdynpg_so_1_SOURCES =
libdynpg_so_1_LDFLAGS = -shared -Wl,-soname,$(sharedexec_PROGRAMS) \
    -Wl,--whole-archive $(engine_libraries) -Wl,--no-whole-archive
libdynpg_so_1_LDADD = $(ENGINE_LIBS)
libdynpg_so_1_DEPENDENCIES = $(engine_libraries)
pkginclude_HEADERS = $(filter include/%, $(libengine_a_SOURCES) )
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = dynpg.pc
install-exec-hook:
	ln -sf $(sharedexec_PROGRAMS) '$(DESTDIR)$(libdir)/libdynpg.so'
uninstall-hook:
	rm -f '$(DESTDIR)$(libdir)/libdynpg.so'

# The daemon.
noinst_LIBRARIES += libdaemon.a
libdaemon_a_SOURCES =
include src/support/Makefile.inc
include src/formats/Makefile.inc
include src/protocol/Makefile.inc
include src/store/Makefile.inc
include src/spec/Makefile.inc
include src/scheduler/Makefile.inc
include src/results/Makefile.inc
include src/executors/Makefile.inc
include src/http/Makefile.inc
nodist_libdaemon_a_SOURCES = embedded.c
LDADD = libdaemon.a $(engine_libraries) $(DAEMON_LIBS) $(ENGINE_LIBS)

bin_PROGRAMS = dynpg
dynpg_LDADD = $(LDADD) $(CURL_LIBS)
dynpg_SOURCES =
include src/cli/Makefile.inc
include src/daemon/Makefile.inc

# In the order of their names, in which migrations are applied.
embedded_patterns = schema/*.sql schema/*.json web/*.* web/*/*.js web/vendor/*.css web/vendor/LICENSE.*
embedded = $(patsubst $(srcdir)/%,%,$(sort $(filter-out %~,$(wildcard $(addprefix $(srcdir)/,$(embedded_patterns))))))
embedded.c: build-aux/embed $(embedded) Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed $(srcdir) $(embedded) >$@.new && mv $@.new $@

systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA = dynpg.service
# Not by configure, which leaves the prefix in these folders unexpanded.
fill_in = sed $(foreach name,bindir libdir includedir VERSION,-e 's|@$(name)[@]|$($(name))|')
dynpg.service: systemd/dynpg.service.in Makefile
	$(AM_V_GEN)$(fill_in) $< >$@
dynpg.pc: build-aux/dynpg.pc.in Makefile
	$(AM_V_GEN)$(fill_in) $< >$@

# The manual page and the shells' completion both follow the program's --help.
if CAN_RUN
man1_MANS = dynpg.1
endif
dynpg.1: dynpg$(EXEEXT) build-aux/manual
	$(AM_V_GEN)AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/manual ./dynpg$(EXEEXT) >$@.new && mv $@.new $@
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completion/dynpg
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = completion/_dynpg
dist_noinst_SCRIPTS = build-aux/manual

CLEANFILES = embedded.c dynpg.service dynpg.pc dynpg.1
EXTRA_DIST = $(embedded) build-aux/embed systemd/dynpg.service.in setup LICENSE CHANGELOG.md bench docs examples \
    package.json package-lock.json eslint.config.js tsconfig.json .clang-format .clang-tidy .npmrc \
    web/vendor/standalone.module.d.ts web/vendor/uPlot.d.ts \
    build-aux/conda-env build-aux/install-packages build-aux/dynpg.pc.in clients debian mypy.ini ruff.toml

include tests/Makefile.inc

# All that "check" builds before it runs the tests.
programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

# Format, lints and types, of everything but the vendored files.
our_c = $(shell cd $(srcdir) && find bench examples include src tests -name '*.[ch]')
linters = lint-python lint-javascript lint-shell lint-format
lint: $(linters) $(patsubst %.c,tidy/%.c,$(filter %.c,$(our_c)))
lint-format:
	cd $(srcdir) && clang-format --dry-run -Werror $(our_c)
lint-shell:
	cd $(srcdir) && shellcheck -x setup bench/run bench/slurm .ci/run build-aux/conda-env build-aux/embed \
	    build-aux/install-packages build-aux/manual completion/dynpg tests/*.sh tests/install/*.sh
lint-javascript:
	cd $(srcdir) && npx eslint . && npx tsc
lint-python:
	cd $(srcdir) && .python-env/bin/ruff check --no-cache -q && .python-env/bin/ruff format --no-cache -q --diff
	cd $(srcdir) && .python-env/bin/mypy --strict --no-error-summary --cache-dir='$(abs_builddir)/tidy/mypy'
# Huge pages save clang-tidy a tenth of its time or more.
tidy/%.c: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1
tidy/%.c: %.c $(addprefix $(srcdir)/,.clang-tidy $(filter %.h,$(our_c)))
	@clang-tidy --quiet $< -- -I. $(AM_CPPFLAGS) $(AM_CFLAGS) 2>&1 | grep -v ' generated\.$$' >&2; test $$? = 1
	@mkdir -p $(@D) && touch $@
clean-local:
	rm -rf tidy
.PHONY: programs lint $(linters)
