/* The reader of an external job's points. What it accepts must be policies. */
#include "formats/points.h"

#include "formats/upload.h"
#include "points.h"
#include "support/files.h"

/* In the first, all states that have actions have equally many. */
static const char *const tables[] = {"state,action,next,reward\n0,a,1,1\n0,b,0,0\n1,a,end,2\n1,b,0,0\n",
                                     "state,action,next,reward\n0,a,1,1\n1,a,end,2\n1,b,0,0\n1,c,1,0\n"};

static Upload *read_table(const char *text)
{
    g_autoptr(FILE) file = tmpfile();
    fputs(text, file);
    g_autoptr(GError) error = NULL;
    Upload *upload = upload_read(file, &(UploadOptions){.gamma = 0.5, .scratch_folder = g_get_tmp_dir()}, &error);
    g_assert_no_error(error);
    return upload;
}

static void check_policies(const PostedPoints *points, const DynpgMdp *mdp)
{
    for (size_t i = 0; i < points->count; i++)
        for (uint32_t s = 0; s < mdp->state_count; s++) {
            double sum = 0;
            for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
                g_assert_cmpfloat(points->policies[i * mdp->pair_count + pair], >=, 0);
                sum += points->policies[i * mdp->pair_count + pair];
            }
            g_assert_cmpfloat_with_epsilon(sum, mdp->action_count[s] > 0, 1e-14);
        }
}

void fuzz_points(FILE *file)
{
    static Upload *uploads[G_N_ELEMENTS(tables)];
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        uploads[i] = uploads[i] ? uploads[i] : read_table(tables[i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Source) source = source_open(file, g_get_tmp_dir(), &error);
        g_auto(PostedPoints) points = {0};
        if (source && posted_points_read(source, uploads[i]->model, &points, &error))
            check_policies(&points, &uploads[i]->model->mdp);
        else if (!error || error->code >= PROBLEM_INTERNAL)
            g_error("the refusal is not the user's: %s", error ? error->message : "there is no error");
    }
}
