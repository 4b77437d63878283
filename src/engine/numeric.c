/* Not inline, because sleef.h brings in every intrinsic, and takes longer to compile than most of our files. */
#include "engine/numeric.h"

#include <sleef.h>

double stable_exp(double x) { return Sleef_cinz_expd1_u10purec(x); }
double stable_log(double x) { return Sleef_cinz_logd1_u10purec(x); }
double stable_pow(double x, double y) { return Sleef_cinz_powd1_u10purec(x, y); }
