/* Learns from samples when to repair a machine.
 *
 *     cc machine.c $(pkg-config --cflags --libs dynpg) && ./a.out */
#include <dynpg/run.h>
#include <stdio.h>
#include <stdlib.h>

enum { GOOD, WORN, END };
enum { PAIRS = 3 };
static const char *const pair_names[PAIRS] = {"good: run", "worn: repair", "worn: sell"};

static void check(DynpgStatus status, const char *flaw)
{
    if (status == DYNPG_OK)
        return;
    fprintf(stderr, "%s\n", flaw ? flaw : dynpg_status_text(status));
    exit(EXIT_FAILURE);
}

int main(void)
{
    DynpgMdp mdp = {
        .state_count = 2,
        .pair_count = PAIRS,
        .transition_count = 4,
        .first_pair = (uint32_t[]){0, 1, 3},
        .first_transition = (uint32_t[]){0, 2, 3, 4},
        .next = (uint32_t[]){GOOD, WORN, GOOD, END},
        .probability = (double[]){0.7, 0.3, 1, 1},
        .reward = (double[]){1, 1, -1, 2},
        .initial = (double[]){1, 0},
    };
    DynpgConfig config = {
        .algorithm = DYNPG_DYNPG,
        .gradient = DYNPG_SAMPLED,
        .update = DYNPG_NATURAL,
        .gamma = 0.9,
        .epsilon = 0.01,
    };

    DynpgSolution *solution;
    DynpgStudy *study;
    check(dynpg_mdp_prepare(&mdp), dynpg_mdp_flaw(&mdp));
    check(dynpg_solve(&mdp, config.gamma, config.horizon, NULL, &solution), NULL);
    check(dynpg_study_create(&mdp, solution, &config, &study), dynpg_config_flaw(&config, &mdp));

    DynpgRun *run = dynpg_run_create(study, 1);
    check(run ? DYNPG_OK : DYNPG_NO_MEMORY, NULL);
    while (dynpg_run_stop_reason(run) == DYNPG_RUNNING)
        check(dynpg_run_advance(run, 10000000, NULL), NULL);

    DynpgResult result;
    check(dynpg_run_result(run, NULL, &result), NULL);
    printf("optimal value %.2f, learnt %.2f\n", solution->start_value, result.point[DYNPG_VALUE]);
    for (uint32_t pair = 0; pair < PAIRS; pair++)
        printf("%-12s %.2f\n", pair_names[pair], result.probabilities[pair]);

    dynpg_run_free(run);
    dynpg_study_free(study);
    dynpg_solution_free(solution);
    dynpg_mdp_release(&mdp);
    return EXIT_SUCCESS;
}
