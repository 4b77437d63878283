#include "engine/fixtures.h"

#include "engine/numeric.h"
#include "formats/upload.h"

Model *model_from(const char *json)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    FILE *file = tmpfile();
    g_assert_nonnull(file);
    fputs(text, file);
    g_autoptr(GError) error = NULL;
    g_autoptr(Upload) upload = upload_read(file, &(UploadOptions){.gamma = 0.5}, &error);
    fclose(file);
    g_assert_no_error(error);
    return g_steal_pointer(&upload->model);
}

static Model *close_model(GString *text)
{
    g_autofree char *json = g_string_free(g_string_append(g_string_truncate(text, text->len - 1), "]}"), false);
    return model_from(json);
}

Model *random_model(uint32_t seed, Sizes shape)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{'states': %u, 'transitions': [", shape.states + shape.ends);
    for (uint32_t s = 0; s < shape.states; s++)
        for (int a = g_rand_int_range(random, s == 0, (int)shape.most_actions); a >= 0; a--) {
            double left = 1;
            for (int o = g_rand_int_range(random, 0, (int)shape.most_outcomes); o >= 0; o--) {
                double share = o ? left * g_rand_double(random) : left;
                int next = g_rand_int_range(random, 0, (int)(shape.states + shape.ends));
                g_string_append_printf(text, "[%u, %d, %d, %.17g, %.17e, %.17e],", s, a, next, share,
                                       shape.scale * g_rand_double_range(random, -1, 1),
                                       shape.has_noise ? shape.scale / 2 : 0);
                left -= share;
            }
        }
    return close_model(text);
}

void observe_randomly(Model *model, uint32_t size)
{
    DynpgMdp *mdp = &model->mdp;
    g_autoptr(GRand) random = g_rand_new_with_seed(mdp->transition_count);
    g_autofree double *column = g_new(double, mdp->state_count);
    mdp->observation_size = size;
    mdp->observations = g_new(double, (size_t)size * mdp->state_count);
    g_test_queue_free(mdp->observations);
    for (size_t k = 0; k < size; k++) {
        for (uint32_t s = 0; s < mdp->state_count; s++)
            column[s] = g_rand_double(random);
        double mean = mean_of(column, mdp->state_count), deviation = sqrt(variance_of(column, mdp->state_count));
        for (size_t s = 0; s < mdp->state_count; s++)
            mdp->observations[s * size + k] = deviation > 0 ? (column[s] - mean) / deviation : 0;
    }
}

Model *ring_model(uint32_t states)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{'states': %u, 'transitions': [", states);
    for (uint32_t s = 0; s < states; s++)
        for (uint32_t a = 0; a < 2; a++)
            g_string_append_printf(text, "[%u, %u, %u, 0.9, %d], [%u, %u, %u, 0.1, 0],", s, a,
                                   (s + (a ? 1 : states - 1)) % states, s == 0, s, a,
                                   (s + (a ? states - 1 : 1)) % states);
    return close_model(text);
}

typedef struct {
    GString *text;
    uint64_t states, stride;
} Listing;

static Listing open_listing(uint32_t states, uint32_t stride)
{
    Listing listing = {g_string_new(NULL), states, stride};
    g_string_printf(listing.text, "{'states': %u, 'transitions': [", states);
    return listing;
}

static void add_move(Listing listing, uint32_t from, uint32_t action, uint32_t to, const char *chance, int reward)
{
    g_string_append_printf(listing.text, "[%u, %u, %u, %s, %d],",
                           (uint32_t)(from * listing.stride % listing.states), action,
                           (uint32_t)(to * listing.stride % listing.states), chance, reward);
}

Model *river_model(uint32_t states, uint32_t stride)
{
    Listing river = open_listing(states, stride);
    for (uint32_t s = 0; s < states; s++) {
        uint32_t left = s ? s - 1 : 0, right = MIN(s + 1, states - 1);
        add_move(river, s, 0, left, "1", s ? 0 : 5);
        add_move(river, s, 1, left, "0.1", 0);
        add_move(river, s, 1, s, "0.6", s == right ? 10000 : 0);
        add_move(river, s, 1, right, "0.3", 0);
    }
    return close_model(river.text);
}

Model *grid_model(uint32_t side, uint32_t stride)
{
    Listing grid = open_listing(side * side, stride);
    for (uint32_t s = 0; s < side * side; s++) {
        uint32_t row = s / side, column = s % side;
        const uint32_t neighbours[] = {column ? s - 1 : s, row ? s - side : s, column + 1 < side ? s + 1 : s,
                                       row + 1 < side ? s + side : s};
        int reward = s == 0 ? 1 : s + 1 == side * side ? 100 : 0;
        for (uint32_t a = 0; a < 4; a++) {
            add_move(grid, s, a, neighbours[a], "0.8", reward);
            add_move(grid, s, a, neighbours[(a + 1) % 4], "0.1", reward);
            add_move(grid, s, a, neighbours[(a + 3) % 4], "0.1", reward);
        }
    }
    return close_model(grid.text);
}

Trial *trial_new(const Model *model, DynpgConfig config, uint64_t seed)
{
    Trial *trial = g_new0(Trial, 1);
    trial->mdp = &model->mdp;
    trial->width = dynpg_trace_width(&config);
    trial->points = g_array_new(false, false, sizeof(double));
    config.epsilon = config.epsilon > 0 ? config.epsilon : 0.01;
    g_assert_cmpint(dynpg_solve(trial->mdp, config.gamma, config.horizon, NULL, &trial->solution), ==, DYNPG_OK);
    g_assert_cmpint(dynpg_study_create(trial->mdp, trial->solution, &config, &trial->study), ==, DYNPG_OK);
    trial->run = dynpg_run_create(trial->study, seed);
    return trial;
}

void trial_free(Trial *trial)
{
    dynpg_run_free(trial->run);
    dynpg_study_free(trial->study);
    dynpg_solution_free(trial->solution);
    g_array_unref(trial->points);
    g_free(trial);
}

DynpgStatus trial_advance(Trial *trial, uint64_t work, const DynpgHost *host)
{
    DynpgStatus status = dynpg_run_advance(trial->run, work, host);
    size_t count;
    const double *points = dynpg_run_take_points(trial->run, &count);
    g_array_append_vals(trial->points, points, (guint)(count * trial->width));
    return status;
}

void trial_finish(Trial *trial)
{
    g_assert_cmpint(trial_advance(trial, UINT64_MAX, NULL), ==, DYNPG_OK);
    g_assert_cmpint(dynpg_run_result(trial->run, NULL, &trial->result), ==, DYNPG_OK);
}

Trial *trial_run(const Model *model, DynpgConfig config, uint64_t seed)
{
    Trial *trial = trial_new(model, config, seed);
    trial_finish(trial);
    return trial;
}

double *reference_values(const DynpgMdp *mdp, double gamma, const double *policy)
{
    size_t n = mdp->state_count, width = n + 1;
    g_autofree long double *rows = g_new0(long double, n *width);
    for (size_t s = 0; s < n; s++) {
        rows[s * width + s] = 1;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++) {
                long double chance = (long double)policy[pair] * mdp->probability[t];
                rows[s * width + n] += chance * mdp->reward[t];
                if (mdp->next[t] < n)
                    rows[s * width + mdp->next[t]] -= gamma * chance;
            }
    }
    for (size_t pivot = 0; pivot < n; pivot++)
        for (size_t s = 0; s < n; s++) {
            long double factor = rows[s * width + pivot] / rows[pivot * width + pivot];
            for (size_t column = pivot; s != pivot && factor != 0 && column < width; column++)
                rows[s * width + column] -= factor * rows[pivot * width + column];
        }
    double *values = g_new0(double, width);
    for (size_t s = 0; s < n; s++)
        values[s] = (double)(rows[s * width + n] / rows[s * width + s]);
    return values;
}

double *reference_softmax(const DynpgMdp *mdp, const double *logits)
{
    double *policy = g_new0(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t a = mdp->first_pair[s]; a < mdp->first_pair[s + 1]; a++) {
            double total = 0;
            for (uint32_t b = mdp->first_pair[s]; b < mdp->first_pair[s + 1]; b++)
                total += exp(logits[b] - logits[a]);
            policy[a] = 1 / total;
        }
    return policy;
}
