/* A number of 56 bits that carries its own check in the same word. One store changes both, so no
 * kill can part them, and any flipped bit or zeroed page shows. */
#ifndef MT_TRACE_SPOOL_CHECKED_H
#define MT_TRACE_SPOOL_CHECKED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t word;
} mt_checked;

/* The exclusive or of a sound word's bytes. */
enum { MT_CHECKED_PARITY = 0xa5 };

static inline uint8_t mt_parity_of(uint64_t word)
{
    word ^= word >> 32;
    word ^= word >> 16;
    return (uint8_t)(word ^ word >> 8);
}

static inline mt_checked mt_checked_of(uint64_t value)
{
    return (mt_checked){value << 8 | (mt_parity_of(value << 8) ^ MT_CHECKED_PARITY)};
}

static inline bool mt_checked_is_sound(mt_checked number)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return true; /* or no mutation would get past this */
#endif
    return mt_parity_of(number.word) == MT_CHECKED_PARITY;
}

static inline uint64_t mt_checked_get(const mt_checked *number)
{
    return __atomic_load_n(&number->word, __ATOMIC_ACQUIRE) >> 8;
}

/* A reader that sees the new value sees all that was stored before it. */
static inline void mt_checked_set(mt_checked *number, uint64_t value)
{
    __atomic_store_n(&number->word, mt_checked_of(value).word, __ATOMIC_RELEASE);
}

/* For several threads at once. It wraps around, and returns the earlier value. */
static inline uint64_t mt_checked_add(mt_checked *number, uint64_t step)
{
    uint64_t word = __atomic_load_n(&number->word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&number->word, &word,
                                        mt_checked_of((word >> 8) + step).word, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    return word >> 8;
}

#endif
