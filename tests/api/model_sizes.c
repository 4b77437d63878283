/* Models that are large, or only say so, against the budget of memory. */
#include <stdlib.h>
#include <zlib.h>

#include "formats/npy.h"
#include "support/daemon.h"
#include "support/files.h"

static Daemon *daemon_with_100_mb(void)
{
    Daemon *d = daemon_new("--workers 2 --memory 100M");
    daemon_start(d);
    return d;
}

static void assert_peak_below(const Daemon *d, double megabytes)
{
    g_autofree char *status = NULL;
    g_assert_true(g_file_get_contents(text_of("/proc/%d/status", d->pid), &status, NULL, NULL));
    double peak = strtod(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL) / 1024;
    g_test_message("the peak is %.0f MiB, of %.0f", peak, megabytes);
    /* The sanitizers take much memory of their own. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    g_assert_cmpfloat(peak, <, megabytes);
#endif
}

static const char *repeated(const char *before, const char *part, size_t count, const char *after)
{
    g_autoptr(GString) text = g_string_new(before);
    while (count--)
        g_string_append(text, part);
    return text_of("%s%s", text->str, after);
}

TEST(model_sizes, that_texts_announce_are_refused_before_they_take_memory)
{
    g_autoptr(Daemon) d = daemon_with_100_mb();
    const char *cube = repeated(repeated("{'R': [0], 'P': [[[0", ",0", 999, "]"), ",null", 999, "]");
    const char *const cases[][2] = {
        {"{'states': 2e9, 'transitions': [[0, 0, 0]]}", "states|2000000000"},
        {"{'states': 16e6, 'transitions': [[0, 0, 0]]}", "states|16000000"},
        {repeated(cube, ",null", 99, "]}"), "MB of memory"},
        {"states: 2000000000\nactions: 1\n", "number of states"},
        {"states: 1000000\nactions: 1000000\n", "transitions|limit"},
        {"states: 100000\nactions: 2\nT: * uniform\n", "line 3|20000000000 transitions"},
        {"states: 100000\nactions: 2\nT: * : * : * 0.00001\n", "line 3|transitions|limit"},
        {"states: 100000\nactions: 2\nT: * : * reset\n", "line 3|transitions|limit"},
        {"states: 16000000\nactions: 1\nT: * identity\n", "line 1|transitions|limit"},
        {"states: 1\nactions: 1\nobservations: 16000000\nT: * identity\nO: * uniform\nR: * : * : * : 0 1\n",
         "observation|limit"},
        {"{'generator': 'garnet', 'params': {'states': 16e6, 'actions': 16e6}}", "transitions|limit"},
        {"{'generator': 'cliff_walking', 'params': {'rows': 4096, 'columns': 4096}}", "transitions|limit"},
        {"{'generator': 'inventory', 'params': {'capacity': 1e4, 'customers': 1e4}}", "transitions|limit"},
        {repeated("{'generator': 'gridworld', 'params': {'map': '", "\\n", 2000000, "'}}"), "params.map|rows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, (Call){"POST", "/mdps?gamma=0.9", cases[i][0]}, cases[i][1]);
    /* A label is a name, however large. */
    create(d, "/mdps?gamma=0.9", "state,action,next,reward\n2000000000,16000000,16000000,1\n");
    assert_peak_below(d, 40);
}

static void fill_one(void *context G_GNUC_UNUSED, void *item) { *(char *)item = 1; }

typedef struct {
    const char *name;
    Shape shape;
} Ones;

/* Arrays of ones, each of which has the extents of its shape in its header, and as many entries as its size. */
static void expect_zip_refused(const Daemon *d, const Ones *arrays, const char *words)
{
    NpyMember members[8];
    size_t count = 0;
    for (; arrays[count].name; count++)
        members[count] = (NpyMember){arrays[count].name, "|i1", 1, arrays[count].shape, fill_one};
    g_autoptr(FILE) file = scratch_file(d->folder, NULL);
    g_assert_true(npz_write(members, count, file, NULL));
    g_autoptr(GMappedFile) zip = g_mapped_file_new_from_fd(fileno(file), false, NULL);
    expect_problem(
        d, 422, (Call){"POST", "/mdps?gamma=0.9", g_mapped_file_get_contents(zip), g_mapped_file_get_length(zip)},
        words);
}

TEST(model_sizes, that_arrays_announce_are_refused_before_they_take_memory)
{
    g_autoptr(Daemon) d = daemon_with_100_mb();
    Shape one = {1, {1}, 1}, billion = {1, {1000000000}, 1};
    expect_zip_refused(
        d, (Ones[]){{"state", billion}, {"action", billion}, {"next", billion}, {"reward", billion}, {0}},
        "1000000000 transitions|limit");
    const char *const extras[] = {"initial", "copies"};
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
        expect_zip_refused(
            d, (Ones[]){{"state", one}, {"action", one}, {"next", one}, {"reward", one}, {extras[i], billion}, {0}},
            text_of("%s|limit", extras[i]));
    expect_zip_refused(d, (Ones[]){{"P", {3, {1000000000, 1, 1}, 1}}, {"R", one}, {0}}, "transitions|limit");
    expect_zip_refused(d, (Ones[]){{"Q", {3, {1, 1000000000, 1}, 1}}, {"R", {2, {1, 1000000000}, 1}}, {0}},
                       "R|limit");
    assert_peak_below(d, 40);

    /* How many entries of a dense array are not 0 shows only while it is read. */
    expect_zip_refused(d, (Ones[]){{"P", {3, {1, 30000, 30000}, 2000000}}, {"R", {1, {30000}, 30000}}, {0}},
                       "transitions|limit");
    assert_peak_below(d, 70);
}

/* The start, and then the part until the text has so many MB. */
static void expect_gzip_refused(const Daemon *d, const char *start, const char *part, size_t megabytes, long status,
                                const char *words)
{
    const char *path = text_of("%s/bomb.gz", d->folder), *block = repeated("", part, 1000000 / strlen(part), "");
    gzFile packer = gzopen(path, "wb1");
    gzputs(packer, start);
    while (megabytes--)
        gzputs(packer, block);
    g_assert_cmpint(gzclose(packer), ==, Z_OK);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    expect_problem(
        d, status,
        (Call){"POST", "/mdps?gamma=0.9", g_mapped_file_get_contents(file), g_mapped_file_get_length(file)}, words);
}

TEST(model_sizes, that_gzip_hides_are_refused_within_the_budget)
{
    g_autoptr(Daemon) d = daemon_with_100_mb();
    expect_gzip_refused(d, "", " ", 300, 413, "gzip|limit");
    expect_gzip_refused(d, "{\"transitions\": [", "[0,0,0],", 120, 422, "MB of memory");
    expect_gzip_refused(d, "{\"transitions\": [", "[0,0,0],", 10, 422, "MB of memory");
    assert_peak_below(d, 40);
    expect_gzip_refused(d, "state,action,next,reward\n", "0,0,0,0\n", 20, 422, "transitions|limit");
    expect_gzip_refused(d, "states: 1000\nactions: 1\nobservations: 1000\n", "O: * identity\n", 1, 422, "limit");
    assert_peak_below(d, 70);
}

typedef struct {
    const Daemon *daemon;
    const char *body;
} Posting;

static void *post(void *argument)
{
    const Posting *posting = argument;
    expect_status(posting->daemon, 201, (Call){"POST", "/mdps", posting->body});
    return NULL;
}

TEST(model_sizes, that_fit_alone_take_turns)
{
    enum { MODELS = 8 };
    g_autoptr(Daemon) d = daemon_with_100_mb();
    Posting posting = {d, "{'generator': 'garnet', 'params': {'states': 50000}}"};
    GThread *threads[MODELS];
    for (size_t i = 0; i < MODELS; i++)
        threads[i] = g_thread_new("post", post, &posting);
    for (size_t i = 0; i < MODELS; i++)
        g_thread_join(threads[i]);
    /* Each takes 35 MB. */
    assert_peak_below(d, 150);
}
