/* For a function whose speed hangs on being copied into each caller. */
#ifndef MT_BASE_INLINE_H
#define MT_BASE_INLINE_H

#define MT_INLINE static inline __attribute__((always_inline))

#endif
