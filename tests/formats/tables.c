/* CSV files as people save them. */
#include "formats/reading.h"

#define HEADER "state,action,next,probability,reward\n"
#define SEMICOLONS "state;action;next;probability;reward\n"

TEST(csv, variants_give_the_clean_model)
{
    g_autoptr(Upload) clean = upload_text(HEADER "1,été,1,0.25,-1.5\n1,été,2,0.75,1234\n2,b,10,1,0\n");
    const char *const variants[] = {
        "state,action,next,probability,reward,Notes\n1,e\xCC\x81té,1,0.25,-1.5,rare\n1,été,2,0.75,1234\n2,b,10,1,0,"
        "\n",
        "\xEF\xBB\xBF" HEADER "1,été,1,0.25,-1.5\r\n1,été,2,0.75,1234\r\n2,b,10,1,0",
        "state,action,next,probability,reward\r1,été,1,0.25,-1.5\r1,été,2,0.75,1234\r2,b,10,1,0\r",
        "sep=;\n" SEMICOLONS "1,0;été;1;0,25;-1,5\n1;été;2;7,5E-01;1234\n;;;;\n2;b;10;1;0\n",
        "My \"model\", v2\n\nSTATE\t Action \tNext\tProbability\tREWARD\t\n 1 "
        "\tété\xC2\xA0\t1\t.25\t-1.5\t\n\n1e0\tété\t2.0\t0.75\t+1234\t\n2\tb\t1e1\t1\t-0\n",
        "``,`reward`,`idstateto`,`idaction`,`idstatefrom`,`probability`,`idoutcome`\n`1`,0,10,`b`,2,1,0\n`2`,`-1,5`"
        ",`1`,`été`,1,`0,25`,0\n`3`,1234,2,été,1,`0,75`,0\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(Upload) variant = upload_text(variants[i]);
        assert_same_model(clean, variant);
    }
    g_assert_cmpint(labels_at(&clean->model->states, 2).number, ==, 10);
    g_assert_cmpint(json_integer_at(clean->facts, "terminal_count"), ==, 1);
}

TEST(csv, terminated_ends_the_episode)
{
    g_autoptr(Upload) upload =
        upload_text("state,action,next,reward,terminated\n0,0,0,1,True\n1,0,,2,1\n2,0,NA,3,TRUE\n3,0,3,1,false\n"
                    "3,1,-1,0,True\n3,2,None,0,True\n");
    assert_near(optimal_value(upload, "0"), 1, 0);
    assert_near(optimal_value(upload, "3"), 10, 1e-12);
    g_assert_cmpuint(upload->model->mdp.state_count, ==, 4);
}

TEST(csv, labels_that_look_like_numbers_stay_apart)
{
    g_autoptr(Upload) upload = upload_text(HEADER "010,a,1.5,1,1\n1.5,a,`1,0`,1,2\n`1,0`,a,1,1,4\n");
    assert_near(optimal_value(upload, "010"), 1 + 0.9 * 2 + 0.81 * 4, 1e-14);
}

TEST(csv, what_is_ambiguous_or_wrong_is_refused)
{
    const char *const cases[][2] = {
        {SEMICOLONS "0;a;0;0,5;1\n0;a;0;0,5;1.234\n", "line 3|1.234|0,5|line 2"},
        {SEMICOLONS "0;a;0;1;1.234\n", "line 2|1.234|thousands"},
        {HEADER "0,a,0,1,`1,234`\n", "line 2|thousands"},
        {HEADER "0,a,0,1,1,5\n", "line 2|no column"},
        {"state,action,next,reward,notes\n0,a,0,2,5\n", "line 2|2,5|decimal comma"},
        {HEADER "0,a,0,1\n", "line 2|4 cells"},
        {HEADER "\r\n`a\nb`,a,0,1,0\r\n0,a,0,1,\n", "line 5|reward|empty"},
        {HEADER "0,a,0,1,nan\n", "line 2|reward|nan"},
        {HEADER "0,a,,1,0\n", "line 2|next is empty"},
        {HEADER "0,a,0,0.5,0\n", "state 0|\"a\"|0.5"},
        {HEADER "01,a,1,1,0\n", "01 and 1"},
        {HEADER "0.5,a,0.50,1,0\n", "line 2|0.5 and 0.50"},
        {HEADER "0,`a,0,1,0\n", "line 2|quote"},
        {HEADER "0,\xE9t\xE9,0,1,0\n", "line 2|UTF-8"},
        {"\xFF\xFEs", "UTF-16"},
        {HEADER, "no transitions"},
        {"state,action,next,probability,rewrad\n", "line 1|rewrad|reward?"},
        {"state,action,next,probability\n", "no column \"reward\""},
        {"state,action,next,reward,idstateto\n", "twice"},
        {"idstatefrom,idaction,idoutcome,idstateto,probability,reward\n0,0,0,0,0.5,0\n0,0,1,0,0.5,0\n",
         "line 3|several models"},
        {"discount: 1\nstates: 3\n" HEADER, "csv or cassandra"},
        {"from,to\n1,2\n", "gymnasium|cassandra"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text_refused(cases[i][0], cases[i][1]);
}

TEST(csv, a_label_is_never_written_as_a_formula)
{
    g_autoptr(Upload) upload = upload_text("{`states`: [`=1+1`], `transitions`: [[`=1+1`, `@x`, `=1+1`]]}");
    g_autoptr(GBytes) file = written(upload, &csv_format);
    g_autofree char *text = g_strndup(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    g_assert_cmpstr(text, ==, HEADER "\"'=1+1\",\"'@x\",\"'=1+1\",1,0\n");
}
