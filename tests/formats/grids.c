/* Which state is which cell. */
#include "formats/reading.h"
#include "support/number.h"

/* A table with a row for each of the words. !x is only entered, and .x is declared terminal. */
static Upload *upload_states(const char *words, UploadOptions options, GError **error)
{
    g_auto(GStrv) labels = g_strsplit(words, " ", -1);
    g_autoptr(GString) table = g_string_new("state;action;next;reward\n");
    const char *left = NULL;
    for (size_t i = 0; labels[i]; i++) {
        if (labels[i][0] == '!')
            g_string_append_printf(table, "%s;to %zu;%s;0\n", left, i, labels[i] + 1);
        else if (labels[i][0] == '.')
            g_string_append_printf(table, "%s;;%s;0\n", labels[i] + 1, labels[i] + 1);
        else
            g_string_append_printf(table, "%s;stay;%s;%zu\n", labels[i], labels[i], i);
        left = strchr("!.", labels[i][0]) ? left : labels[i];
    }
    return try_upload(table->str, table->len, options, error);
}

static char *list_states(const Upload *upload)
{
    GString *list = g_string_new(NULL);
    for (uint32_t s = 0; s < upload->model->states.count; s++) {
        Label label = labels_at(&upload->model->states, s);
        g_string_append_printf(list, "%s%s", s ? " " : "",
                               label.text ? label.text : integer_text(label.number).text);
    }
    return g_string_free(list, false);
}

TEST(grids, cells_are_in_the_order_of_the_labels_or_of_the_file)
{
    const char *const cases[][3] = {
        {NULL, "r0c0 !r0c1 r1c0 r1c1", "r0c0 r1c0 r1c1 r0c1"},
        {"2x2", "r0c0 !r0c1 r1c0 r1c1", "r0c0 r0c1 r1c0 r1c1"},
        {"2x2", "r0c0 r1c0 r0c1 r1c1", "r0c0 r0c1 r1c0 r1c1"},
        {"2x2", "end r1c1 !r0c1 r1c0 r0c0", "r0c0 r0c1 r1c0 r1c1 end"},
        {"2x2", "x0y0 x0y1 !x1y0 x1y1", "x0y0 x1y0 x0y1 x1y1"},
        {"2x2", "(1,1) !(0,1) (0,0) (1,0)", "(0,0) (0,1) (1,0) (1,1)"},
        {"2x2", "(0,0) (1,0) (0,1) !(1,1)", "(0,0) (1,0) (0,1) (1,1)"},
        {"2x2", "(0,0) (0,-1) !(-1,0) (-1,-1)", "(-1,-1) (-1,0) (0,-1) (0,0)"},
        {"2x3", "0-0 0-1 1-0 !1-1 2-0 2-1", "0-0 1-0 2-0 0-1 1-1 2-1"},
        {"2x3", "B3 A1 !A2 A3 B1 B2", "A1 A2 A3 B1 B2 B3"},
        {"2x2", "s10 s11 !s9 s8", "s8 s9 s10 s11"},
        {"2x2", "a !b c d", "a b c d"},
        {"2x2", "0 !1 2 3 !end", "0 1 2 3 end"},
        {"2x2", "0 !-1 1 2 3", "0 1 2 3 -1"},
        {"2x2", "4 3 !1 2 0", "0 1 2 3 4"},
        {"2x2", "S .H F .G", "S H F G"},
        {"2x2", "hall !out den attic bath", "hall den attic bath out"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Upload) upload = upload_states(cases[i][1], (UploadOptions){.grid = cases[i][0]}, &error);
        g_assert_no_error(error);
        g_autofree char *states = list_states(upload);
        g_assert_cmpstr(states, ==, cases[i][2]);
    }
}

TEST(grids, values_and_the_start_go_with_their_states)
{
    g_autoptr(Upload) upload = upload_states("s3 s2 !s1 s0", (UploadOptions){.grid = "2x2", .initial = "s2"}, NULL);
    assert_near(optimal_value(upload, "s0"), 30, 1e-12);
    assert_near(optimal_value(upload, "s2"), 10, 1e-12);
    assert_near(upload->model->mdp.initial[2], 1, 0);
    assert_remarks(upload, "order of their labels|from \"s0\" to \"s1\"");
}

TEST(grids, an_unclear_order_is_refused)
{
    const char *const cases[][3] = {
        {"hall !pit den attic", NULL, "which cell the state \"pit\""},
        {"S !H F !G", NULL, "which cell the state \"H\""},
        {"r0c0 !r0c1 r0c2 r1c0", NULL, "which cell the state \"r0c1\""},
        {"s0 !s1 s2 s3", "[0, 0, 1, 0]", "positions in initial"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(upload_states(cases[i][0], (UploadOptions){.grid = "2x2", .initial = cases[i][1]}, &error));
        assert_contains(error->message, cases[i][2]);
    }
}
