/* Each public header puts its declarations between these macros. They give C linkage, and export the functions from
 * the shared library, in which all else is hidden. */
#ifndef DYNPG_LINKAGE_H
#define DYNPG_LINKAGE_H

#ifdef __cplusplus
/* clang-format off */
#define DYNPG_BEGIN_PUBLIC _Pragma("GCC visibility push(default)") extern "C" {
#define DYNPG_END_PUBLIC } _Pragma("GCC visibility pop")
/* clang-format on */
#else
#define DYNPG_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define DYNPG_END_PUBLIC _Pragma("GCC visibility pop")
#endif

#endif
