/* A run's bits depend on nothing but the MDP, the configuration and the seed. */
#include "engine/fixtures.h"
#include "spec/spec.h"
#include "support/json_out.h"

static json_t *named_table(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("DYNPG_SOURCE"), "tests", "frozen", name, NULL);
    json_t *table = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
    g_assert_nonnull(table);
    return table;
}

/* The frozen specs cover every algorithm and option. */
static void for_each_config(void (*check)(const Model *model, DynpgConfig config))
{
    g_autoptr(json_t) models = named_table("models.json");
    g_autoptr(json_t) specs = named_table("specs.json");
    const char *name;
    json_t *entry;
    json_object_foreach (specs, name, entry) {
        g_test_message("%s", name);
        g_autofree char *text = json_to_text(json_object_get(models, json_text_at(entry, "model")));
        g_autoptr(Model) model = model_from(text);
        json_t *spec = json_object_get(entry, "spec");
        json_object_set_new(spec, "mdp", json_integer(1));
        SpecValues values = {0};
        g_autoptr(GError) error = NULL;
        if (fields_read(spec_fields, spec, &values, &error))
            spec_read_tables(&values, model, &error);
        g_assert_no_error(error);
        check(model, values.config);
        spec_clear_tables(&values);
    }
}

static void assert_same_result(const Trial *a, const Trial *b)
{
    for (uint32_t pair = 0; pair < a->mdp->pair_count; pair++)
        assert_near(a->result.probabilities[pair], b->result.probabilities[pair], 0);
    for (uint32_t s = 0; s < a->mdp->state_count; s++)
        assert_near(a->result.values[s], b->result.values[s], 0);
}

static void assert_same(const Trial *a, const Trial *b)
{
    assert_same_result(a, b);
    g_assert_cmpuint(a->points->len, ==, b->points->len);
    for (guint i = 0; i < a->points->len; i++)
        if (i % a->width != DYNPG_SECONDS)
            assert_near(g_array_index(a->points, double, i), g_array_index(b->points, double, i), 0);
}

static void check_kernels(const Model *model, DynpgConfig config)
{
    const char *const sets[] = {"avx2", "avx512"};
    g_assert_true(dynpg_select_kernels("portable"));
    g_autoptr(Trial) portable = trial_run(model, config, 7);
    for (size_t i = 0; i < G_N_ELEMENTS(sets) && dynpg_select_kernels(sets[i]); i++) {
        g_autoptr(Trial) other = trial_run(model, config, 7);
        assert_same(portable, other);
    }
}

TEST(same_bits, with_every_kernel_set) { for_each_config(check_kernels); }

/* The totals of some states leave their range while their neighbours' weights follow a series. */
TEST(same_bits, with_every_kernel_set_where_logits_are_recentred)
{
    g_autoptr(Model) model = random_model(1, (Sizes){24, 12, 2, 1});
    const DynpgMdp *mdp = &model->mdp;
    g_autofree double *logits = g_new(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            logits[pair] = s % 3 ? 0 : log(0.99e20 / mdp->action_count[s]);
    check_kernels(
        model,
        (DynpgConfig){.gamma = 0.5, .schedule = {DYNPG_CONSTANT, 8, 30}, .init.logits = logits, .stop.epochs = 2});
}

static void run_backwards(void *context, size_t count, DynpgTask *task, void *argument)
{
    (void)context;
    while (count--)
        task(argument, count);
}

static bool interrupt_sometimes(void *context)
{
    int *polls_left = context;
    return --*polls_left < 0;
}

static void save_and_restore(Trial *trial, uint64_t seed)
{
    size_t size = dynpg_run_saved_size(trial->run);
    g_autofree void *bytes = g_malloc(size);
    dynpg_run_save(trial->run, bytes);
    dynpg_run_free(trial->run);
    trial->run = dynpg_run_create(trial->study, seed);
    g_assert_cmpint(dynpg_run_restore(trial->run, bytes, size), ==, DYNPG_OK);
}

static void check_slicing(const Model *model, DynpgConfig config)
{
    g_autoptr(Trial) whole = trial_run(model, config, 7);
    g_autoptr(Trial) sliced = trial_new(model, config, 7);
    g_autoptr(GRand) random = g_rand_new_with_seed(config.algorithm);
    while (!dynpg_run_stop_reason(sliced->run)) {
        int polls_left = g_rand_boolean(random) ? g_rand_int_range(random, 0, 30) : G_MAXINT;
        DynpgHost host = {&polls_left, run_backwards, interrupt_sometimes};
        DynpgStatus status = trial_advance(sliced, (uint64_t)1 << g_rand_int_range(random, 0, 14), &host);
        g_assert_true(status == DYNPG_OK || status == DYNPG_INTERRUPTED);
        if (!dynpg_run_stop_reason(sliced->run))
            save_and_restore(sliced, 7);
    }
    trial_finish(sliced);
    assert_same(whole, sliced);
}

TEST(same_bits, however_sliced_interrupted_and_restored) { for_each_config(check_slicing); }

static int configs_in_step;

/* Its neighbours begin ahead of the run, so they are at other steps, and end before it. */
static void check_in_step(const Model *model, DynpgConfig config)
{
    enum { RUNS = 5 };
    g_autoptr(Trial) together = trial_new(model, config, 7);
    if (dynpg_study_runs_in_step(together->study) == 1)
        return;
    DynpgRun *runs[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        runs[i] = i == 2 ? together->run : dynpg_run_create(together->study, i);
        if (i != 2)
            g_assert_cmpint(dynpg_run_advance(runs[i], 1000 * i, NULL), ==, DYNPG_OK);
    }
    DynpgStatus statuses[RUNS];
    dynpg_runs_advance(runs, RUNS, UINT64_MAX, NULL, statuses);
    for (size_t i = 0; i < RUNS; i++) {
        g_assert_cmpint(statuses[i], ==, DYNPG_OK);
        g_assert_cmpint(dynpg_run_stop_reason(runs[i]), !=, DYNPG_RUNNING);
        if (i != 2)
            dynpg_run_free(runs[i]);
    }
    trial_finish(together);
    g_autoptr(Trial) alone = trial_run(model, config, 7);
    assert_same(alone, together);
    configs_in_step++;
}

TEST(same_bits, in_step_with_other_runs)
{
    for_each_config(check_in_step);
    g_assert_cmpint(configs_in_step, >=, 3);
}

static void check_extending(const Model *model, DynpgConfig config)
{
    dynpg_config_complete(&config, &model->mdp);
    g_autoptr(Trial) whole = trial_run(model, config, 7);
    g_autoptr(Trial) extended = trial_new(model, config, 7);
    config.stop.steps = (uint64_t)whole->result.point[DYNPG_STEPS] / 3 + 1;
    g_autoptr(Trial) shorter = trial_run(model, config, 7);
    size_t size = dynpg_run_saved_size(shorter->run);
    g_autofree void *bytes = g_malloc(size);
    dynpg_run_save(shorter->run, bytes);
    g_assert_cmpint(dynpg_run_restore(extended->run, bytes, size), ==, DYNPG_OK);
    g_array_append_vals(extended->points, shorter->points->data,
                        (guint)(dynpg_run_lasting_points(shorter->run) * shorter->width));
    trial_finish(extended);
    assert_same(whole, extended);
}

TEST(same_bits, when_extended) { for_each_config(check_extending); }

static void check_trace_settings(const Model *model, DynpgConfig config)
{
    config.stop.converged = true;
    config.epsilon = 3;
    g_autoptr(Trial) first = trial_run(model, config, 7);
    config.trace = (DynpgTrace){.policy = !config.trace.policy};
    g_autoptr(Trial) second = trial_run(model, config, 7);
    assert_same_result(first, second);
}

TEST(same_bits, whatever_is_traced) { for_each_config(check_trace_settings); }

TEST(same_bits, another_run_is_not_restored)
{
    g_autoptr(Model) model = ring_model(5);
    g_autoptr(Trial) trial = trial_new(model, (DynpgConfig){.gamma = 0.5}, 1);
    g_autoptr(Trial) other = trial_new(model, (DynpgConfig){.gamma = 0.5}, 2);
    size_t size = dynpg_run_saved_size(trial->run);
    g_autofree char *bytes = g_malloc(size);
    dynpg_run_save(trial->run, bytes);
    g_assert_cmpint(dynpg_run_restore(other->run, bytes, size), ==, DYNPG_INVALID);
    g_assert_cmpint(dynpg_run_restore(trial->run, bytes, size - 1), ==, DYNPG_INVALID);
    bytes[0]++;
    g_assert_cmpint(dynpg_run_restore(trial->run, bytes, size), ==, DYNPG_INVALID);
}
