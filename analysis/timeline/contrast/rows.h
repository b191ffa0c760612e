/* Two sets of samples side by side, and the shares of code that their difference is given to. */
#ifndef MT_TIMELINE_CONTRAST_ROWS_H
#define MT_TIMELINE_CONTRAST_ROWS_H

#include <stdint.h>

#include "base/array.h"

enum { MT_SIDE_MORE, MT_SIDE_LESS, MT_SIDE_COUNT };

typedef struct {
    int32_t contrast; /* the caller's number for it */
    int32_t frame;
    int32_t state;
} mt_contrast_key;

typedef struct {
    mt_contrast_key key;
    int32_t place; /* of the frame */
    float ns[MT_SIDE_COUNT], squares[MT_SIDE_COUNT];
} mt_contrast_row;

/* By state and then by place. */
typedef struct {
    mt_contrast_row *first, *end;
} mt_contrast_rows;

typedef struct {
    int32_t frame, state;
    double ns;
} mt_code_share;
typedef MT_ARRAY(mt_code_share) mt_code_shares;

#endif
