#ifndef ENGINE_INLINE_H
#define ENGINE_INLINE_H

#ifdef __SANITIZE_ADDRESS__
/* With the sanitizers' checks in each copy, the kernels would take minutes to compile, and run no faster. */
#define ALWAYS_INLINE static inline
#define UNROLLED
#else
/* For code whose arguments are constants where it is called, so that each caller gets a copy without the branches.
 */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#endif

#endif
