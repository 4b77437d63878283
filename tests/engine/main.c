#include <glib.h>

#include "dynpg/host.h"

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    dynpg_select_kernels(NULL);
    return g_test_run();
}
