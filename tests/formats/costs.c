/* What reading and writing declare, to a payer that stands in for the door. */
#include "formats/generators/generator.h"
#include "formats/reading.h"
#include "support/files.h"
#include "support/json_in.h"
#include "support/json_out.h"
#include "support/number.h"

typedef struct {
    Payer payer;
    unsigned questions, refused_question; /* counted from 1 */
    unsigned enlargements;                /* of its memory, beyond a MB */
} Watcher;

static bool answer(Payer *payer, GError **error)
{
    Watcher *watcher = (Watcher *)payer;
    return ++watcher->questions != watcher->refused_question || fail(error, PROBLEM_LATER, "not now");
}

/* Like the door, it gives a little more than is asked for. */
static bool cover(Payer *payer, GError **error)
{
    if (payer->used.memory > payer->covered.memory) {
        ((Watcher *)payer)->enlargements += payer->used.memory > 1e6;
        payer->covered.memory = 1.0625 * payer->used.memory;
    }
    payer->covered.scratch = MAX(payer->covered.scratch, payer->used.scratch);
    return answer(payer, error);
}

/* Reads a file and writes it in each format. Whatever is refused, all that was claimed must be given back. */
static Watcher watch(GBytes *file, const char *grid, unsigned refused_question)
{
    Watcher watcher = {{cover, answer}, .refused_question = refused_question};
    g_autoptr(GError) error = NULL;
    cost_set_payer(&watcher.payer);
    Upload *upload =
        try_upload(g_bytes_get_data(file, NULL), g_bytes_get_size(file), (UploadOptions){.grid = grid}, &error);
    for (unsigned i = 0; !error && writable_format_names[i]; i++) {
        g_autoptr(FILE) out = scratch_file(g_get_tmp_dir(), NULL);
        Export export = {upload->model, upload->name, upload->gamma};
        const DynpgMdp *mdp = &upload->model->mdp;
        if (format_to_write(i) == &csv_format && mdp->observations && !observations_are_of_grid(mdp))
            continue;
        double size = format_to_write(i)->size(&export);
        if (cost_go_on(&error) && format_to_write(i)->write(&export, out, &error))
            g_assert_cmpfloat((double)ftell(out), <=, size);
    }
    upload_free(upload);
    cost_set_payer(NULL);
    if (watcher.payer.failure)
        g_assert_error(error, PROBLEM, PROBLEM_LATER);
    else
        g_assert_no_error(error);
    g_clear_error(&watcher.payer.failure);
    assert_near(watcher.payer.used.memory, 0, 0);
    assert_near(watcher.payer.used.scratch, 0, 0);
    return watcher;
}

/* Refuses each of its questions in turn, or of very many a spread. */
static void assert_can_stop(GBytes *file, const char *grid)
{
    unsigned questions = watch(file, grid, 0).questions;
    g_assert_cmpuint(questions, >, 0);
    for (unsigned i = 1; i <= questions; i += 1 + questions / 100)
        g_assert_cmpuint(watch(file, grid, i).questions, ==, i);
}

static GBytes *bytes_of(const char *text)
{
    return g_bytes_new_take(g_strdelimit(g_strdup(text), "`", '"'), strlen(text));
}

TEST(costs, every_format_and_generator_can_stop_wherever_it_asks)
{
    g_autofree char *folder = g_build_filename(g_getenv("DYNPG_SOURCE"), "examples", "mdps", NULL);
    g_autoptr(GDir) examples = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(examples));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
        g_autoptr(GBytes) file = g_mapped_file_get_bytes(mapped);
        assert_can_stop(file, NULL);
    }
    g_autoptr(json_t) generators = generators_describe();
    for (size_t i = 0; i < json_array_size(generators); i++) {
        const json_t *generator = json_array_get(generators, i);
        bool has_bins =
            g_strcmp0(json_text_at(json_array_get(json_object_get(generator, "params"), 0), "name"), "bins") == 0;
        g_autofree char *call = g_strdup_printf("{`generator`: `%s`, `params`: {%s}}",
                                                json_text_at(generator, "name"), has_bins ? "`bins`: 3" : "");
        g_autoptr(GBytes) file = bytes_of(call);
        assert_can_stop(file, NULL);
    }
}

TEST(costs, long_loops_can_stop_halfway)
{
    g_autoptr(GString) table = g_string_new("state,action,next,reward\n");
    for (int cell = 70 * 70 - 1; cell >= 0; cell--)
        g_string_append_printf(table, "r%dc%d,%d.5,r0c0,1\n", cell / 70, cell % 70, cell % 500);
    g_autoptr(GBytes) grid = bytes_of(table->str);
    assert_can_stop(grid, "70x70");
    g_autoptr(GBytes) rules = bytes_of("states: 4500\nactions: 1\nstart: uniform\nT: * identity\n");
    assert_can_stop(rules, NULL);
    g_autoptr(GString) counts = g_string_new("s,a,to,r,count\n");
    for (int row = 0; row < 4500; row++)
        g_string_append_printf(counts, "%d,%d,0,%s,2\n", row / 3, row % 3, row % 3 ? "1" : "-inf");
    g_autoptr(GBytes) log = bytes_of(counts->str);
    assert_can_stop(log, NULL);
}

TEST(costs, a_known_size_is_claimed_at_once)
{
    static const char *const texts[] = {
        "{`generator`: `garnet`, `params`: {`states`: 5000}}",
        "{`generator`: `river_swim`, `params`: {`states`: 30000}}",
        "{`generator`: `combination_lock`, `params`: {`states`: 1, `actions`: 100000}}",
        "states: 300\nactions: 1\nT: * uniform\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GBytes) file = bytes_of(texts[i]);
        g_assert_cmpuint(watch(file, NULL, 0).enlargements, ==, 1);
    }
    g_autoptr(Upload) model = upload_text("{`generator`: `garnet`, `params`: {`states`: 1000, `branches`: 60}}");
    g_autoptr(GBytes) npz = written(model, &npz_format);
    g_autoptr(GBytes) csv = written(model, &csv_format);
    g_assert_cmpuint(watch(npz, NULL, 0).enlargements, ==, 1);
    g_assert_cmpuint(watch(csv, NULL, 0).enlargements, ==, 1);
}

TEST(costs, a_large_number_as_a_label_takes_little_memory)
{
    g_autoptr(GBytes) file = bytes_of("state,action,next,reward\n16000000,16000000,16000000,1\n");
    g_assert_cmpfloat(watch(file, NULL, 0).payer.covered.memory, <, 1e6);
}

TEST(costs, the_forecast_size_of_a_file_holds_for_labels_that_do_not_compress)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const gunichar ranges[][2] = {{1, 0x80}, {0x80, 0x800}, {0x800, 0xD800}, {0x10000, 0x110000}};
    for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++)
        for (int letters = 4; letters <= 100; letters *= 5) {
            g_autoptr(json_t) call = json_pack("{s[] s[]}", "states", "transitions");
            for (int s = 0; s < 500; s++) {
                g_autoptr(GString) label = g_string_new(NULL);
                for (int i = 0; i < letters; i++)
                    g_string_append_unichar(
                        label, (gunichar)g_rand_int_range(random, (int)ranges[r][0], (int)ranges[r][1]));
                double reward = -ldexp(g_rand_double(random), g_rand_int_range(random, -400, 300));
                json_array_append_new(json_object_get(call, "states"), json_string(label->str));
                json_array_append_new(json_object_get(call, "transitions"),
                                      json_pack("[sss i f]", label->str, label->str, label->str, 1, reward));
            }
            char *text = json_to_text(call);
            g_autoptr(GBytes) file = g_bytes_new_take(text, strlen(text));
            watch(file, NULL, 0);
        }
}

TEST(costs, no_number_is_longer_than_its_bound)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 200000; i++) {
        double scale = pow(10, g_rand_int_range(random, 0, 12)), x = g_rand_double_range(random, -1, 1);
        x = i % 2 ? round(x * scale) / pow(10, g_rand_int_range(random, 0, 9))
                  : ldexp(x, i % 4 ? g_rand_int_range(random, -40, 60) : g_rand_int_range(random, -1070, 1020));
        g_assert_cmpuint(number_text(x).length, <=, number_text_bound(x));
    }
}

TEST(costs, an_excerpt_is_the_start_of_the_whole_text)
{
    g_autofree char *letters = g_strnfill(300, 'x');
    g_autoptr(json_t) zeros = json_array();
    for (int i = 0; i < 100; i++)
        json_array_append_new(zeros, json_integer(0));
    g_autoptr(json_t) values =
        json_pack("[s O {si} [s{sO}] [s# i]]", letters, zeros, letters, 1, "é", "a", zeros, letters, 55, 12345);
    for (size_t i = 0; i < json_array_size(values); i++) {
        g_autofree char *whole = json_to_text(json_array_get(values, i)), *start = g_utf8_substring(whole, 0, 60),
                        *expected = g_strconcat(start, "…", NULL), *found = json_excerpt(json_array_get(values, i));
        g_assert_cmpstr(found, ==, expected);
    }
}
