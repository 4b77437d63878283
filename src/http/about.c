/* The server itself. */
#include "http/routes.h"

bool get_health(Request *request, GError **error)
{
    (void)error;
    return reply_json(request, MHD_HTTP_OK, json_pack("{ss}", "status", "ok"));
}

bool get_server(Request *request, GError **error)
{
    (void)error;
    const Principal *you = &request->principal;
    const char *role = you->role == ROLE_SHARE     ? "share"
                       : you->role == ROLE_INVITED ? "invited"
                                                   : role_names[you->role - ROLE_VIEWER];
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{ss si ss sb ss? ss so? so}", "version", PACKAGE_VERSION, "numerics",
                                DYNPG_NUMERICS_VERSION, "kernels", dynpg_kernels_name(), "slurm",
                                request->services->job_service.budgets.slurm_jobs > 0, "user",
                                you->role == ROLE_SHARE ? NULL : you->user, "role", role, "experiment",
                                you->experiment ? json_integer(you->experiment) : NULL, "spec_fields",
                                fields_describe(spec_fields)));
}
