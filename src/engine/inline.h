#ifndef ENGINE_INLINE_H
#define ENGINE_INLINE_H

/* For code whose arguments are constants where it is called, so that each caller gets a copy without the branches.
 */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
