/* Random MDPs, written in every format and read back. */
#include <stdlib.h>

#include "formats/npy.h"
#include "formats/reading.h"
#include "support/fields.h"
#include "support/json_out.h"
#include "support/number.h"

TEST(numbers, are_shortest_and_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double x = i % 3 == 0   ? ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -80, 70))
                   : i % 3 == 1 ? g_rand_int_range(random, -99999, 99999) / pow(10, i % 22)
                                : nextafter(ldexp(1, i % 131 - 70), i % 2 ? 0 : ldexp(1, i % 131 - 70));
        NumberText text = number_text(x);
        g_autofree char *short_form = g_strdup_printf("%.15g", x);
        assert_near(strtod(text.text, NULL), x, 0);
        g_assert_cmpuint(text.length, ==, strlen(text.text));
        if (strtod(short_form, NULL) == x && fabs(x) < 1e15)
            g_assert_cmpuint(text.length, <=, strlen(short_form) + 2);
    }
    g_assert_cmpstr(number_text(0.99).text, ==, "0.99");
    g_assert_cmpstr(number_text(-1.5e-7).text, ==, "-1.5e-7");
}

static json_t *random_document(GRand *random, bool has_texts)
{
    static const char *const awkward[] = {"=A1", "-x",   "'=b",        "1.0",  "01",  " pad", "pad ",
                                          "a,b", "q\"q", "two\nlines", "état", "1e3", "'",    "日本"};
    json_t *states = json_array(), *transitions = json_array();
    int count = g_rand_int_range(random, 2, G_N_ELEMENTS(awkward));
    for (int s = 0; s < count; s++)
        json_array_append_new(states, has_texts && g_rand_boolean(random) ? json_string(awkward[s])
                                                                          : json_integer(3 * s - 4));
    for (size_t s = 0; s < json_array_size(states); s++)
        for (int a = g_rand_int_range(random, s == 0, 4); a-- > 0;)
            for (int outcomes = g_rand_int_range(random, 1, 4), o = 0; o < outcomes; o++) {
                json_t *next = json_array_get(states, (size_t)g_rand_int_range(random, 0, count + 1));
                json_t *action =
                    has_texts ? json_string(awkward[(a + count) % (int)G_N_ELEMENTS(awkward)]) : json_integer(a);
                json_array_append_new(transitions,
                                      json_pack("[O o O? f f f]", json_array_get(states, s), action, next,
                                                1.0 / outcomes, g_rand_double_range(random, -1e3, 1e3),
                                                count % 2 * 0.125));
            }
    return json_pack("{so so}", "states", states, "transitions", transitions);
}

static void assert_same_values(const Upload *a, const Upload *b)
{
    g_assert_cmpuint(a->model->states.count, ==, b->model->states.count);
    for (uint32_t s = 0; s < a->model->states.count; s++) {
        Label label = labels_at(&a->model->states, s);
        NumberText digits = integer_text(label.number);
        assert_near(optimal_value(b, label.text ? label.text : digits.text),
                    optimal_value(a, label.text ? label.text : digits.text), 1e-9);
    }
}

TEST(round_trips, through_the_formats_that_are_written)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 60; round++) {
        g_autoptr(json_t) document = random_document(random, round % 2);
        g_autofree char *text = json_to_text(document);
        g_autoptr(Upload) original =
            try_upload(text, strlen(text), (UploadOptions){.are_terminals_meant = true}, NULL);
        for (unsigned f = 0; writable_format_names[f]; f++) {
            g_autoptr(GBytes) file = written(original, format_to_write(f));
            g_autoptr(Upload) again = upload_bytes(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
            g_assert_cmpstr(json_text_at(again->facts, "format"), ==, writable_format_names[f]);
            (format_to_write(f) == &csv_format ? assert_same_values : assert_same_model)(original, again);
        }
    }
}

enum { MOST = 6 };

typedef struct {
    size_t states, actions;
    double p[MOST][MOST][MOST], r[MOST][MOST]; /* by state, action and next */
} Dense;

static Dense random_dense(GRand *random)
{
    Dense m = {(size_t)g_rand_int_range(random, 1, MOST), (size_t)g_rand_int_range(random, 1, MOST)};
    for (size_t i = 0; i < m.states * m.actions * 8; i++) {
        m.p[i / 8 / m.actions][i / 8 % m.actions][g_rand_int_range(random, 0, (int)m.states)] += 0.125;
        m.r[i / 8 / m.actions][i / 8 % m.actions] = g_rand_double_range(random, -5, 5);
    }
    return m;
}

/* An array whose axes are named by the letters s, a and n; with rewards if it is R. */
typedef struct {
    const Dense *m;
    const char *name, *axes;
    bool is_fortran;
    size_t position;
} View;

static size_t extent_of(const View *view, size_t axis)
{
    return view->axes[axis] == 'a' ? view->m->actions : view->m->states;
}

static void fill_view(void *context, void *item)
{
    View *view = context;
    size_t index[128] = {0}, rank = strlen(view->axes), rest = view->position++;
    for (size_t i = 0; i < rank; i++) {
        size_t axis = view->is_fortran ? i : rank - 1 - i;
        index[(int)view->axes[axis]] = rest % extent_of(view, axis);
        rest /= extent_of(view, axis);
    }
    memcpy(item,
           view->name[0] == 'R' ? &view->m->r[index['s']][index['a']]
                                : &view->m->p[index['s']][index['a']][index['n']],
           sizeof(double));
}

static json_t *nested(View *view, size_t axis)
{
    double x;
    if (!view->axes[axis]) {
        fill_view(view, &x);
        return json_real(x);
    }
    json_t *list = json_array();
    for (size_t i = 0; i < extent_of(view, axis); i++)
        json_array_append_new(list, nested(view, axis + 1));
    return list;
}

static void check_arrays(const Upload *expected, View first, View second, unsigned orders, const char *axes)
{
    g_autoptr(json_t) document =
        json_pack("{so so}", first.name, nested(&(View){first.m, first.name, first.axes}, 0), second.name,
                  nested(&(View){second.m, second.name, second.axes}, 0));
    g_autofree char *text = json_to_text(document);
    g_autoptr(Upload) from_json = upload_with(text, (UploadOptions){.axes = axes});
    assert_same_model(expected, from_json);

    View views[] = {first, second};
    NpyMember members[2];
    for (size_t i = 0; i < 2; i++) {
        views[i].is_fortran = orders >> i & 1;
        members[i] = (NpyMember){views[i].name,  "<f8",
                                 sizeof(double), {strlen(views[i].axes), .size = 1, views[i].is_fortran},
                                 fill_view,      &views[i]};
        for (size_t axis = 0; axis < members[i].shape.rank; axis++)
            members[i].shape.size *= members[i].shape.extent[axis] = extent_of(&views[i], axis);
    }
    g_autoptr(Upload) from_zip = try_arrays(members, 2, (UploadOptions){.axes = axes}, NULL);
    assert_same_model(expected, from_zip);
}

static void fill_word(void *context, void *item)
{
    const uint64_t **next = context;
    memcpy(item, (*next)++, sizeof **next);
}

TEST(round_trips, unsigned_labels_keep_their_value)
{
    const uint64_t *state = (const uint64_t[]){UINT64_C(1) << 63, INT64_MAX},
                   *action = (const uint64_t[]){UINT64_MAX, 0}, *next = (const uint64_t[]){INT64_MAX, UINT64_MAX},
                   *terminated = (const uint64_t[]){0, 1}, *reward = (const uint64_t[]){1, 2};
    Shape shape = {1, {2}, 2};
    const NpyMember members[] = {{"state", "<u8", 8, shape, fill_word, &state},
                                 {"action", "<u8", 8, shape, fill_word, &action},
                                 {"next", "<u8", 8, shape, fill_word, &next},
                                 {"reward", "<u8", 8, shape, fill_word, &reward},
                                 {"terminated", "<u8", 8, shape, fill_word, &terminated}};
    g_autoptr(Upload) from_zip = try_arrays(members, G_N_ELEMENTS(members), (UploadOptions){0}, NULL);
    g_autoptr(Upload) from_table = upload_text("state,action,next,reward,terminated\n"
                                               "9223372036854775808,18446744073709551615,9223372036854775807,1,0\n"
                                               "9223372036854775807,0,,2,1\n");
    assert_same_model(from_table, from_zip);
    assert_near(optimal_value(from_zip, "9223372036854775808"), 2.8, 1e-15);
}

static void fill_text(void *text, void *item) { memcpy(item, text, strlen(text)); }

static void fill_one(void *context G_GNUC_UNUSED, void *item) { *(char *)item = 1; }

static Upload *upload_named_arrays(const char *type, const char *name, GError **error)
{
    const NpyMember members[] = {{"P", "|i1", 1, {3, {1, 1, 1}, 1}, fill_one},
                                 {"R", "|i1", 1, {1, {1}, 1}, fill_one},
                                 {"name", type, strlen(name), {.size = 1}, fill_text, (void *)name}};
    return try_arrays(members, G_N_ELEMENTS(members), (UploadOptions){0}, error);
}

TEST(round_trips, an_npz_keeps_its_name)
{
    g_autoptr(Upload) original = upload_text("{`generator`: `chain`, `name`: `Kette № 5`}");
    g_autoptr(GBytes) file = written(original, &npz_format);
    g_autoptr(Upload) again = upload_bytes(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    g_assert_cmpstr(again->name, ==, "Kette № 5");
    g_autoptr(Upload) dense = upload_named_arrays("|S3", "007", NULL);
    g_assert_cmpstr(dense->name, ==, "007");

    g_autofree char *long_name = g_strnfill(MAX_NAME_BYTES + 1, 'x');
    const char *const refused[][3] = {
        {"|S1", "\xFF", "UTF-8"}, {"|S201", long_name, "200"}, {"|i1", "7", "single text"}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(upload_named_arrays(refused[i][0], refused[i][1], &error));
        assert_contains(error->message, refused[i][2]);
    }
}

TEST(round_trips, through_the_formats_that_are_only_read)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (unsigned round = 0; round < 40; round++) {
        Dense m = random_dense(random);
        g_autoptr(json_t) table = json_object();
        g_autoptr(GString) csv = g_string_new("state,action,next,probability,reward\n");
        g_autoptr(GString) cassandra = g_string_new(NULL);
        g_string_printf(cassandra, "states: %zu\nactions: %zu\n", m.states, m.actions);
        for (size_t i = 0; i < m.states * m.actions * m.states; i++) {
            size_t s = i / m.states / m.actions, a = i / m.states % m.actions, n = i % m.states;
            g_autofree char *path = g_strdup_printf("%zu.%zu", s, a);
            if (n == 0)
                json_set_path(table, path, json_array());
            g_string_append_printf(cassandra, "T: %zu : %zu : %zu %g\nR: %zu : %zu : * %.17g\n", a, s, n,
                                   m.p[s][a][n], a, s, m.r[s][a]);
            if (m.p[s][a][n] == 0)
                continue;
            g_string_append_printf(csv, "%zu,%zu,%zu,%g,%.17g\n", s, a, n, m.p[s][a][n], m.r[s][a]);
            json_array_append_new(json_at_path(table, path),
                                  json_pack("[f i f b]", m.p[s][a][n], (int)n, m.r[s][a], false));
        }
        g_autofree char *gymnasium = json_to_text(table);
        g_autoptr(Upload) expected = upload_text(csv->str);
        g_autoptr(Upload) from_gymnasium = upload_text(gymnasium);
        g_autoptr(Upload) from_cassandra = upload_text(cassandra->str);
        assert_same_model(expected, from_gymnasium);
        assert_same_model(expected, from_cassandra);
        check_arrays(expected, (View){&m, "P", "asn"}, (View){&m, "R", "sa"}, round, NULL);
        check_arrays(expected, (View){&m, "P", "asn"}, (View){&m, "R", "asn"}, round, NULL);
        check_arrays(expected, (View){&m, "Q", "san"}, (View){&m, "R", "sa"}, round, NULL);
        const char *const orders[][2] = {{"san", "s,a,next"},
                                         {"sna", "s,next,a"},
                                         {"nsa", "next,s,a"},
                                         {"ans", "a,next,s"},
                                         {"nas", "next,a,s"}};
        const char *const *order = orders[round % G_N_ELEMENTS(orders)];
        /* With few states, or as many as actions, the sums may leave the order open. */
        bool is_clear = m.states > 2 && m.states != m.actions;
        check_arrays(expected, (View){&m, "P", order[0]}, (View){&m, "R", order[0]}, round, order[1]);
        check_arrays(expected, (View){&m, "T", order[0]}, (View){&m, "R", is_clear ? "as" : "sa"}, round,
                     is_clear ? NULL : order[1]);
    }
}
