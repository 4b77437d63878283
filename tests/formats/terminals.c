/* States that are never left: meant, or made by a slip of the pen. */
#include "formats/npy.h"
#include "formats/reading.h"
#include "support/files.h"

#define HEADER "state,action,next,probability,reward\n"
#define TWINS HEADER "worn,run,Worn,1,1\n"
#define NATIVE_TWINS "{`states`: [`worn`, `Worn`], `transitions`: [[`worn`, `run`, `Worn`, 1, 1]"

TEST(terminals, a_twin_of_another_state_is_refused)
{
    const char *const cases[][2] = {
        {TWINS, "\"Worn\" is never left|from \"worn\""},
        {NATIVE_TWINS "]}", "\"Worn\" is never left|from \"worn\"|terminal_states"},
        {HEADER "a,go,wornout,1,0\nworn  out,go,a,1,0\n", "\"wornout\"|\"worn  out\""},
        {HEADER "usé,go,USÉ,1,0\n", "\"USÉ\"|\"usé\""},
        {HEADER "worn,go,worn\xE2\x80\x8B,1,0\n", "never left"},
        {HEADER "a,go,goal,1,0\na,jump,Goal,1,0\ngoal,,goal,1,0\n", "\"Goal\" is never left|from \"goal\""},
        {"{`states`: [` 1`, 1], `transitions`: [[1, 0, ` 1`]]}", "\" 1\" is never left|from 1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text_refused(cases[i][0], cases[i][1]);
}

TEST(terminals, others_get_a_remark)
{
    const char *const cases[][2] = {
        {HEADER "worn,run,wron,1,1\n", "\"wron\" is never left"},
        {HEADER "1 12,run,11 2,1,1\n", "\"11 2\" is never left"},
        {"{`states`: 8, `transitions`: [[0, 0, 1]]}", "7 states|1, 2, 3, 4, 5 and others."},
        {TWINS "Worn,repair,worn,1,0\n", "\"worn\" and \"Worn\"|read as two"},
        {HEADER "a,go,x語語語語語語語語語語語語語語語語語語語語語語語語語語語語語語,1,0\n", "語…\" is never left"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Upload) upload = upload_text(cases[i][0]);
        assert_remarks(upload, cases[i][1]);
    }
}

TEST(terminals, are_declared_in_every_format_and_by_every_export)
{
    const char *const texts[] = {
        TWINS "Worn,,Worn,1,0\n",
        TWINS "Worn, ,Worn,,\nWorn,,Worn,1,0\n",
        "state,action,next,reward,terminated\nworn,run,Worn,1,0\nWorn,,,0,1\n",
        NATIVE_TWINS "], `terminal_states`: [`Worn`]}",
        NATIVE_TWINS ", [`Worn`, null, `Worn`]]}",
        "{`worn`: {`run`: [[1, `Worn`, 1, false]]}, `Worn`: {}}",
    };
    g_autoptr(Upload) stored = try_upload(TWINS, strlen(TWINS), (UploadOptions){.are_terminals_meant = true}, NULL);
    assert_near(optimal_value(stored, "worn"), 1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Upload) upload = upload_text(texts[i]);
        assert_same_model(upload, stored);
        assert_remarks(upload, NULL);
    }
    for (unsigned f = 0; writable_format_names[f]; f++) {
        g_autoptr(GBytes) file = written(stored, format_to_write(f));
        g_autoptr(Upload) again = upload_bytes(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
        assert_same_model(again, stored);
        assert_remarks(again, NULL);
    }
}

TEST(terminals, a_declaration_that_says_more_is_refused)
{
    const char *const cases[][2] = {
        {TWINS "goal,,worn,1,0\n", "line 3|action is empty"},
        {TWINS "goal,,goal,1,5\n", "line 3|action is empty"},
        {TWINS "goal,,goal,0.5,0\n", "line 3|action is empty"},
        {TWINS "Total,,,,\n", "line 3|action is empty"},
        {TWINS "worn,,worn,1,0\n", "line 3|\"worn\" is declared terminal"},
        {HEADER "a,,a,1,0\na,go,a,1,0\n", "line 3|\"a\" is declared terminal"},
        {NATIVE_TWINS "], `terminal_states`: [`worn`]}", "transitions[0]|\"worn\" is declared terminal"},
        {NATIVE_TWINS "], `terminal_states`: [`WORN`]}", "terminal_states[0]|\"WORN\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text_refused(cases[i][0], cases[i][1]);
}

static void fill_letter(void *context, void *item)
{
    const char **next = context;
    *(char *)item = *(*next)++;
}

/* A row from a to A, and perhaps one that declares A. */
static Upload *upload_twins_as_npz(size_t rows, GError **error)
{
    const char *state = "aA", *action = "x", *next = "AA";
    const double *reward = (const double[]){1, 0};
    Shape shape = {1, {rows}, rows};
    const NpyMember members[] = {{"state", "|S1", 1, shape, fill_letter, &state},
                                 {"action", "|S1", 1, shape, fill_letter, &action},
                                 {"next", "|S1", 1, shape, fill_letter, &next},
                                 {"reward", "<f8", sizeof(double), shape, npy_fill_number, &reward}};
    g_autoptr(FILE) file = scratch_file(g_get_tmp_dir(), NULL);
    g_assert_true(npz_write(members, G_N_ELEMENTS(members), file, NULL));
    return upload_read(file, &(UploadOptions){.gamma = 0.9}, error);
}

TEST(terminals, the_rows_of_an_npz_are_judged_as_those_of_a_table)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(upload_twins_as_npz(1, &error));
    assert_contains(error->message, "\"A\" is never left");
    g_autoptr(Upload) declared = upload_twins_as_npz(2, NULL);
    assert_near(optimal_value(declared, "a"), 1, 0);
}
