/* Released specs keep their bits. tests/frozen has a named table of filled-in specs, which covers every algorithm
 * and option, and the digest of each one's results as the release that brought it computed them. A digest never
 * changes: when a method's numerics rise, its specs get new names. */
#include "support/daemon.h"
#include "support/json_out.h"

#ifdef __x86_64__ /* other processors round their measurements otherwise */

static json_t *frozen_table(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("DYNPG_SOURCE"), "tests", "frozen", name, NULL);
    json_t *table = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
    g_assert_nonnull(table);
    return table;
}

static void add_value(GChecksum *sum, const json_t *value)
{
    double number = json_number_value(value);
    if (json_is_number(value))
        g_checksum_update(sum, (const guchar *)&number, sizeof number);
    if (json_is_string(value))
        g_checksum_update(sum, (const guchar *)json_string_value(value), -1);
    for (size_t i = 0; i < json_array_size(value); i++)
        add_value(sum, json_array_get(value, i));
}

static void add_members(GChecksum *sum, const json_t *object, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (size_t i = 0; list[i]; i++)
        add_value(sum, json_object_get(object, list[i]));
}

static char *digest_of_job(const Daemon *d, int job)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
    for (size_t i = 0; i < json_array_size(at(runs, "runs")); i++) {
        const json_t *run = json_array_get(at(runs, "runs"), i);
        g_autoptr(json_t) trace = get(d, "/jobs/%d/trace?seed=%.0f", job, number_at(run, "seed"));
        g_autoptr(json_t) policy = get(d, "/jobs/%d/policy?seed=%.0f", job, number_at(run, "seed"));
        add_members(sum, run, "seed steps interactions epochs value gap gap_max stop_reason");
        add_members(sum, trace, "steps interactions epochs value gap gap_max entropy optimal_probability watch");
        add_members(sum, policy, "probabilities values sequence");
    }
    return g_strndup(g_checksum_get_string(sum), 32);
}

TEST(frozen, specs_keep_their_bits)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) models = frozen_table("models.json");
    g_autoptr(json_t) specs = frozen_table("specs.json");
    g_autoptr(json_t) digests = frozen_table("digests.json");
    const char *name;
    json_t *entry;
    json_object_foreach (models, name, entry) {
        g_autofree char *body = json_to_text(entry);
        json_object_set_new(models, name, json_integer(create(d, "/mdps", "%s", body)));
    }
    json_object_foreach (specs, name, entry) {
        json_object_set(at(entry, "spec"), "mdp", at(models, text_at(entry, "model")));
        g_autofree char *body = json_to_text(at(entry, "spec")), *digest = digest_of_job(d, run_job(d, "%s", body));
        if (g_strcmp0(digest, json_text_at(digests, name)) != 0) {
            g_test_message("\"%s\": \"%s\",", name, digest);
            g_test_fail();
        }
    }
    g_assert_cmpuint(json_object_size(digests), ==, json_object_size(specs));
}

#endif
