/* MDP files through HTTP. */
#include <sqlite3.h>
#include <sys/resource.h>
#include <zlib.h>

#include "support/daemon.h"

#define TABLE "state,action,next,probability,reward\r\n0,a,1,1,2\r\n"

/* So many copies of the text, each as a gzip member of its own. */
static GByteArray *gzipped(const char *text, size_t size, size_t copies)
{
    z_stream stream = {.next_in = (Bytef *)text, .avail_in = (uInt)size};
    g_assert_cmpint(deflateInit2(&stream, 6, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), ==, Z_OK);
    g_autofree guint8 *member = stream.next_out = g_malloc(stream.avail_out = (uInt)deflateBound(&stream, size));
    g_assert_cmpint(deflate(&stream, Z_FINISH), ==, Z_STREAM_END);
    deflateEnd(&stream);
    GByteArray *bytes = g_byte_array_new();
    while (copies--)
        g_byte_array_append(bytes, member, (guint)stream.total_out);
    return bytes;
}

static int64_t ask_database(const Daemon *d, const char *sql)
{
    g_autofree char *path = g_build_filename(d->data, "dynpg.db", NULL);
    sqlite3 *db;
    sqlite3_stmt *statement;
    g_assert_cmpint(sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL), ==, SQLITE_OK);
    sqlite3_busy_timeout(db, 60000);
    g_assert_cmpint(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_step(statement), ==, SQLITE_ROW);
    int64_t answer = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return answer;
}

TEST(files, plain_gzipped_or_in_a_form_are_stored_once)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(GByteArray) packed = gzipped(TABLE, strlen(TABLE), 1);
    const char *form =
        "--xyz\r\nContent-Disposition: form-data; name='gamma'\r\n\r\n0.5\r\n"
        "--xyz\r\nContent-Disposition: form-data; name='file'; filename='mine.csv'\r\n\r\n" TABLE "\r\n--xyz--\r\n";
    g_autoptr(json_t) plain = expect(d, 201, (Call){"POST", "/mdps?gamma=0.5", TABLE});
    g_autoptr(json_t) unpacked =
        expect(d, 201, (Call){"POST", "/mdps?gamma=0.5&initial=1", (const char *)packed->data, packed->len});
    g_autoptr(json_t) sent = expect(
        d, 201, (Call){"POST", "/mdps", form, .headers = {"Content-Type: multipart/form-data; boundary=xyz"}});
    assert_json(at(plain, "format"), "'csv'");
    assert_json(at(plain, "terminal_states"), "[1]");
    assert_json(at(plain, "initial"), "{'source': 'uniform', 'state_count': 1, 'states': [0]}");
    assert_json(at(unpacked, "initial.states"), "[1]");
    assert_json(at(sent, "name"), "'mine.csv'");
    g_assert_cmpstr(text_at(sent, "hash"), ==, text_at(plain, "hash"));
    g_assert_cmpint(ask_database(d, "SELECT count(*) FROM models"), ==, 1);

    expect_problem(d, 422, (Call){"POST", "/mdps", TABLE}, "gamma");
    expect_problem(d, 400, (Call){"POST", "/mdps?gamma=0.5&format=gymnasium", TABLE}, "gymnasium");
    expect_problem(d, 400, (Call){"POST", "/mdps?gamma=0.5", (const char *)packed->data, packed->len - 3},
                   "cut short");
    expect_problem(d, 400,
                   (Call){"POST", "/mdps", "--xyz\r\nContent-Disposition: form-data; name='f'\r\n\r\n" TABLE,
                          .headers = {"Content-Type: multipart/form-data; boundary=xyz"}},
                   "cut short");
}

TEST(files, a_forms_boundary_is_found_among_other_parameters)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const spellings[][2] = {{"boundary=XX; charset=UTF-8", "XX"},
                                        {"charset=UTF-8;Boundary=XX ; a=b", "XX"},
                                        {"boundary=\"XX\"", "XX"},
                                        {"boundary=\"X =X\"; charset=\"UTF-8\"", "X =X"},
                                        {"note=\"; boundary=YY\"; boundary=XX", "XX"}};
    Call post = {"POST", "/mdps?gamma=0.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        post.headers[0] = text_of("Content-Type: multipart/form-data; %s", spellings[i][0]);
        post.body = text_of("--%s\r\nContent-Disposition: form-data; name='file'\r\n\r\n%s\r\n--%s--\r\n",
                            spellings[i][1], TABLE, spellings[i][1]);
        g_autoptr(json_t) mdp = expect(d, 201, post);
        assert_json(at(mdp, "terminal_states"), "[1]");
    }
    post.headers[0] = "Content-Type: multipart/form-data; charset=UTF-8";
    expect_problem(d, 400, post, "boundary is missing");
    post.headers[0] = "Content-Type: multipart/form-data; boundary=YY";
    expect_problem(d, 400, post, "another boundary");
}

TEST(files, are_written_in_three_formats_and_deleted)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) expected =
        get(d, "/mdps/%d/solution", create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 3000}}"));
    const char *const paths[] = {"/mdps/1/definition", "/mdps/1/definition?format=csv",
                                 "/mdps/1/definition?format=npz"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Reply) file = send_call(d, (Call){"GET", paths[i]});
        g_autoptr(json_t) again =
            expect(d, 201, (Call){"POST", "/mdps?gamma=0.95", file->body->str, file->body->len});
        g_autoptr(json_t) solution = get(d, "/mdps/%.0f/solution", number_at(again, "id"));
        g_assert_true(json_equal(solution, expected));
    }
    run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", create(d, "/mdps", MACHINE));
    expect_problem(d, 409, (Call){"DELETE", "/mdps/5"}, "jobs 1");
    for (int id = 1; id <= 4; id++) {
        daemon_restart(d);
        json_decref(get(d, "/mdps/%d/solution?limit=1", id));
        g_autofree char *path = g_strdup_printf("/mdps/%d", id);
        expect_status(d, 204, (Call){"DELETE", path});
    }
    expect_problem(d, 404, (Call){"GET", "/mdps/4/solution"}, "MDP 4");
    AWAIT(ask_database(d, "SELECT sum(length(data)) FROM blob_parts") <= 10000);
}

TEST(files, beyond_the_limits_are_refused_within_a_memory_cap)
{
    g_autoptr(Daemon) d = daemon_running();
    daemon_cap_memory(d, 200 << 20);
    g_autofree char *blanks = g_strnfill(1 << 20, ' ');
    g_autoptr(GByteArray) bomb = gzipped(blanks, 1 << 20, 10000);
    expect_problem(d, 413, (Call){"POST", "/mdps", (const char *)bomb->data, bomb->len}, "gzip|limit");

    g_autoptr(GString) objects = g_string_new("{\"transitions\": [");
    while (objects->len < 30 << 20)
        g_string_append(objects, "{},{},{},{},{},{},{},{},");
    expect_problem(d, 413, (Call){"POST", "/mdps", objects->str, objects->len}, "once parsed");

    g_autofree char *quote = g_strconcat(TABLE "0,\"", blanks, blanks, NULL);
    expect_problem(d, 400, (Call){"POST", "/mdps", quote}, "line 3|quote");
    expect_problem(d, 422, (Call){"POST", "/mdps", "states: 16000000\nactions: 2\nT: * uniform"}, "limit");
    expect_problem(d, 422, (Call){"POST", "/mdps", "states: 16000001000\nactions: 2\n"}, "states");
    expect_problem(d, 422, (Call){"POST", "/mdps", "{'generator': 'garnet', 'params': {'states': 16e6}}"}, "limit");

    /* A member whose header claims 8·10¹⁵ bytes. */
    g_autofree char *path = g_build_filename(g_getenv("DYNPG_SOURCE"), "examples", "mdps", "machine-quantecon.npz",
                                             NULL),
                    *zip = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &zip, &size, NULL));
    char *shape = memmem(zip, size, "(6, 3), }", 9);
    g_assert_nonnull(shape);
    shape[g_strlcpy(shape, "(100000, 100000, 100000), }", 40)] = ' ';
    expect_problem(d, 413, (Call){"POST", "/mdps", zip, size}, "Q|[100000][100000][100000]|limit");
    create(d, "/mdps", MACHINE);
}
