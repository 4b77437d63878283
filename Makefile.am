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
    include/dynpg/analysis.h include/dynpg/config.h include/dynpg/host.h include/dynpg/linkage.h \
    include/dynpg/mdp.h include/dynpg/plan.h include/dynpg/run.h include/dynpg/solve.h \
    src/engine/actor.c src/engine/actor.h src/engine/advance.c src/engine/analysis.c src/engine/arena.c \
    src/engine/arena.h src/engine/bandits.c src/engine/bandits.h src/engine/bellman.c \
    src/engine/bellman.h src/engine/chain.c src/engine/chain.h src/engine/defaults.c src/engine/dense.c \
    src/engine/dense.h src/engine/dominant.c src/engine/dominant.h src/engine/dynac.c src/engine/dynpg.c \
    src/engine/episodes.c src/engine/episodes.h src/engine/epoch.c src/engine/epoch.h \
    src/engine/estimate.c src/engine/evaluator.c src/engine/evaluator.h src/engine/features.c \
    src/engine/features.h src/engine/flaws.c src/engine/greedy.c src/engine/greedy.h src/engine/grid.c \
    src/engine/grid.h src/engine/iterate.c src/engine/iterate.h src/engine/iteration.c \
    src/engine/judge.c src/engine/judge.h src/engine/learner.c src/engine/learner.h \
    src/engine/learner_options.c src/engine/mdp.c src/engine/measure.c src/engine/measure.h \
    src/engine/method.h src/engine/numeric.h src/engine/parallel.c src/engine/parallel.h \
    src/engine/pg_exact.c src/engine/pg_sampled.c src/engine/random.c src/engine/random.h \
    src/engine/rollouts.c src/engine/rollouts.h src/engine/run.c src/engine/schedule.c \
    src/engine/schedule.h src/engine/simulator.c src/engine/simulator.h src/engine/solve.c \
    src/engine/status.c src/engine/study.c src/engine/study.h src/engine/kernels/select.c
kernel_sources = \
    src/engine/kernels/ascend.c src/engine/kernels/linear.c src/engine/kernels/random.c \
    src/engine/kernels/softmax.c src/engine/kernels/bandit.h src/engine/kernels/kernels.h \
    src/engine/kernels/vector.h
libportable_a_SOURCES = $(kernel_sources)
libportable_a_CFLAGS = $(engine_cflags) -ftree-vectorize
if X86_64
noinst_LIBRARIES += libavx2.a libavx512.a
engine_libraries += libavx2.a libavx512.a
libavx2_a_SOURCES = $(kernel_sources)
libavx2_a_CFLAGS = $(libportable_a_CFLAGS) -DKERNELS_AVX2 -mavx2
libavx512_a_SOURCES = $(kernel_sources)
libavx512_a_CFLAGS = $(libportable_a_CFLAGS) -DKERNELS_AVX512 -mavx512f -mavx512dq -mprefer-vector-width=512
endif

# The shared library. Its number rises with each release that changes a public type or function.
sharedexecdir = $(libdir)
sharedexec_PROGRAMS = libdynpg.so.0
libdynpg_so_0_SOURCES =
libdynpg_so_0_LDFLAGS = -shared -Wl,-soname,$(sharedexec_PROGRAMS) \
    -Wl,--whole-archive $(engine_libraries) -Wl,--no-whole-archive
libdynpg_so_0_LDADD = $(ENGINE_LIBS)
libdynpg_so_0_DEPENDENCIES = $(engine_libraries)
pkginclude_HEADERS = $(filter include/%, $(libengine_a_SOURCES) )
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = dynpg.pc
install-exec-hook:
	ln -sf $(sharedexec_PROGRAMS) '$(DESTDIR)$(libdir)/libdynpg.so'
uninstall-hook:
	rm -f '$(DESTDIR)$(libdir)/libdynpg.so'

# The daemon.
noinst_LIBRARIES += libdaemon.a
libdaemon_a_SOURCES = \
    src/support/child.c src/support/child.h src/support/digest.c src/support/digest.h \
    src/support/embedded.h src/support/files.c src/support/files.h src/support/json.h src/support/log.c \
    src/support/log.h src/support/problem.c src/support/problem.h src/support/sync.c src/support/sync.h \
    src/formats/array.c src/formats/array.h src/formats/builder.c src/formats/builder.h \
    src/formats/cassandra.c src/formats/cassandra.h src/formats/cassandra_parse.c src/formats/cells.c \
    src/formats/cells.h src/formats/csv.c src/formats/distribution.c src/formats/distribution.h \
    src/formats/draft.c src/formats/draft.h src/formats/features.c src/formats/features.h \
    src/formats/fields.c src/formats/fields.h src/formats/format.h src/formats/formats.c \
    src/formats/generators/chain.c src/formats/generators/cliff_walking.c \
    src/formats/generators/combination_lock.c src/formats/generators/committal.c \
    src/formats/generators/forest.c src/formats/generators/frozen_lake.c src/formats/generators/garnet.c \
    src/formats/generators/generator.h src/formats/generators/generators.c src/formats/generators/grid.c \
    src/formats/generators/grid.h src/formats/generators/gridworld.c src/formats/generators/inventory.c \
    src/formats/generators/lower_bound.c src/formats/generators/river_swim.c src/formats/gymnasium.c \
    src/formats/json_in.c src/formats/json_in.h src/formats/json_out.c src/formats/json_out.h \
    src/formats/labels.c src/formats/labels.h src/formats/mdptoolbox.c src/formats/model.c \
    src/formats/model.h src/formats/native.c src/formats/npy.h src/formats/npy_read.c \
    src/formats/npy_write.c src/formats/npz.c src/formats/number.c src/formats/number.h \
    src/formats/pair_table.c src/formats/pair_table.h src/formats/quantecon.c src/formats/rows.c \
    src/formats/rows.h src/formats/rules.c src/formats/rules.h src/formats/source.c src/formats/source.h \
    src/formats/upload.c src/formats/upload.h src/formats/words.c src/formats/words.h src/store/blobs.c \
    src/store/blobs.h src/store/db.c src/store/db.h src/store/experiments.c src/store/experiments.h \
    src/store/internal.h src/store/jobs.c src/store/jobs.h src/store/mdps.c src/store/mdps.h \
    src/store/migrate.c src/store/migrate.h src/store/records.c src/store/records.h src/store/runs.c \
    src/store/runs.h src/store/store.c src/store/store.h src/store/sweep.c src/store/sweep.h \
    src/store/tokens.c src/store/tokens.h src/store/upkeep.c src/store/upkeep.h src/store/writer.c \
    src/store/writer.h src/jobs/archive.h src/jobs/archive_read.c src/jobs/archive_write.c \
    src/jobs/batch.c src/jobs/batch.h src/jobs/blame.c src/jobs/blame.h src/jobs/bundle_reader.c \
    src/jobs/bundle_reader.h src/jobs/cache.c src/jobs/cache.h src/jobs/catalog.c src/jobs/catalog.h \
    src/jobs/cluster.c src/jobs/cluster.h src/jobs/comparison.c src/jobs/comparison.h src/jobs/control.c \
    src/jobs/control.h src/jobs/decomposition.c src/jobs/decomposition.h src/jobs/forecast.c \
    src/jobs/forecast.h src/jobs/job_array.c src/jobs/job_array.h src/jobs/live_job.c \
    src/jobs/live_job.h src/jobs/queue.c src/jobs/queue.h src/jobs/runner.c src/jobs/runner.h \
    src/jobs/scheduler.c src/jobs/scheduler.h src/jobs/shard.c src/jobs/shard.h src/jobs/slurm.c \
    src/jobs/slurm.h src/jobs/spec.c src/jobs/spec.h src/jobs/spec_fields.c src/jobs/spec_tables.c \
    src/jobs/statistics.c src/jobs/statistics.h src/jobs/summary.c src/jobs/summary.h src/jobs/thinner.c \
    src/jobs/thinner.h src/jobs/trace.c src/jobs/trace.h src/jobs/turn.c src/jobs/turn.h \
    src/jobs/workers.c src/jobs/workers.h src/http/about.c src/http/access.c src/http/access.h \
    src/http/connections.c src/http/connections.h src/http/dashboard.c src/http/events.c \
    src/http/experiments.c src/http/form.c src/http/form.h src/http/holds.c src/http/jobs.c \
    src/http/listen.c src/http/listen.h src/http/mdps.c src/http/metrics.c src/http/openapi.c \
    src/http/parking.c src/http/parking.h src/http/policies.c src/http/reply.c src/http/request.c \
    src/http/request.h src/http/results.c src/http/routes.c src/http/routes.h src/http/server.c \
    src/http/server.h src/http/tables.c src/http/tasks.c src/http/tasks.h src/http/team.c
nodist_libdaemon_a_SOURCES = embedded.c
LDADD = libdaemon.a $(engine_libraries) $(DAEMON_LIBS) $(ENGINE_LIBS)

bin_PROGRAMS = dynpg
dynpg_LDADD = $(LDADD) $(CURL_LIBS)
dynpg_SOURCES = \
    src/cli/browse.c src/cli/client.c src/cli/client.h src/cli/commands.h src/cli/display.c \
    src/cli/display.h src/cli/export.c src/cli/help.c src/cli/help.h src/cli/interrupt.c \
    src/cli/interrupt.h src/cli/job_options.c src/cli/job_options.h src/cli/local.c src/cli/local.h \
    src/cli/login.c src/cli/machine.c src/cli/machine.h src/cli/main.c src/cli/manage.c \
    src/cli/options.c src/cli/options.h src/cli/output.c src/cli/output.h src/cli/report.c src/cli/run.c \
    src/cli/scratch_lab.c src/cli/scratch_lab.h src/cli/serve.c src/cli/settings.c src/cli/settings.h \
    src/cli/subject.c src/cli/subject.h src/cli/submit.c src/cli/table.c src/cli/table.h \
    src/cli/target.c src/cli/target.h src/cli/terminal.c src/cli/terminal.h src/cli/upkeep.c \
    src/cli/watch.c src/cli/watch.h

# Migrations are applied in this order.
embedded = \
    schema/001-initial.sql schema/openapi.json web/components/basics.js web/components/chart.js \
    web/components/comparison.js web/components/decomposition.js web/components/field.js \
    web/components/generator.js web/components/graph.js web/components/grid-map.js \
    web/components/job-curves.js web/components/list.js web/components/notes.js web/components/policy.js \
    web/components/sweep-map.js web/components/theme.js web/components/tokens.js \
    web/components/upload.js web/components/view-controls.js web/icon.svg web/index.html web/lib/api.js \
    web/lib/axes.js web/lib/colours.js web/lib/downloads.js web/lib/events.js web/lib/figure-svg.js \
    web/lib/format.js web/lib/hooks.js web/lib/paper.js web/lib/router.js web/lib/spec.js \
    web/lib/types.js web/lib/ui.js web/main.js web/pages/compare.js web/pages/experiment.js \
    web/pages/experiments.js web/pages/job.js web/pages/jobs.js web/pages/mdp.js web/pages/mdps.js \
    web/pages/new-job.js web/pages/sign-in.js web/pages/start.js web/pages/team.js web/style.css \
    web/vendor/LICENSE.htm web/vendor/LICENSE.preact web/vendor/LICENSE.uplot \
    web/vendor/standalone.module.js web/vendor/uPlot.esm.js web/vendor/uPlot.min.css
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
    web/vendor/standalone.module.d.ts web/vendor/uPlot.esm.d.ts \
    build-aux/conda-env build-aux/dynpg.pc.in clients debian mypy.ini ruff.toml

include tests/Makefile.inc

# Format, lints and types, of everything but the vendored files.
our_c = $(shell cd $(srcdir) && find bench examples include src tests -name '*.[ch]')
lint: $(patsubst %.c,tidy/%.c,$(filter %.c,$(our_c)))
	cd $(srcdir) && clang-format --dry-run -Werror $(our_c)
	cd $(srcdir) && shellcheck -x setup bench/run bench/slurm .ci/run build-aux/conda-env build-aux/embed \
	    build-aux/manual completion/dynpg tests/*.sh tests/install/*.sh
	cd $(srcdir) && npx eslint . && npx tsc
	cd $(srcdir) && .python-env/bin/ruff check --no-cache -q && .python-env/bin/ruff format --no-cache -q --diff
	cd $(srcdir) && .python-env/bin/mypy --strict --no-error-summary --cache-dir='$(abs_builddir)/tidy/mypy'
tidy/%.c: %.c $(addprefix $(srcdir)/,.clang-tidy $(filter %.h,$(our_c)))
	@clang-tidy --quiet $< -- -I. $(AM_CPPFLAGS) $(AM_CFLAGS) 2>&1 | grep -v ' generated\.$$' >&2; test $$? = 1
	@mkdir -p $(@D) && touch $@
clean-local:
	rm -rf tidy
.PHONY: lint
