/* From a call site or a stack's frame to its function, file and line, by the debugging information
 * on this machine. It never uses the network. */
#ifndef MT_MODEL_PLACE_H
#define MT_MODEL_PLACE_H

#include "base/pool.h"
#include "model/source_function.h"
#include "trace/rank.h"

typedef struct {
    const char *caller; /* the function; "MODULE+0xOFFSET" if there is no symbol */
    const char *file;   /* "" if not known */
    int32_t line;       /* 0 if not known */
    uint32_t offset;    /* into the caller, if only its symbol is known; else 0 */
} mt_place;

typedef struct mt_places mt_places; /* NULL is an empty one; it owns the texts of its answers */

/* When the run began. A module without a build id counts as rebuilt if it is newer than that. */
mt_status mt_places_date(mt_places **places, int64_t launch_epoch_ns);

/* Answers are remembered, so asking again for each rank is cheap. Fails only for lack of memory. */
mt_status mt_places_find(mt_places **places, const mt_site_row *site, mt_place *place);

/* The number by which mt_places_find_frame knows a rank's module. Equal modules have the same. */
mt_status mt_places_module(mt_places **places, const mt_module_row *row, int32_t *number);

/* The functions that a frame stands for: the one that was called, and then those inlined into it.
 * There is at least one. `number` is its module's, or -1. Answers are remembered; `functions`
 * lasts until the next call, and its texts as long as `places`. */
mt_status mt_places_find_frame(mt_places **places, int32_t number, const mt_frame_row *frame,
                               const mt_source_function **functions, size_t *count);

/* Gives the answer for a site beforehand, as found when its module was still there. */
mt_status mt_places_remember(mt_places **places, const mt_site_row *site, const mt_place *place);

/* Calls `hear` with a sentence for each module that is gone or was rebuilt since the run. */
mt_status mt_places_troubles(const mt_places *places,
                             mt_status (*hear)(void *context, const char *text), void *context);

/* How to get names for a module whose functions have none, as a sentence. */
enum { MT_NAMING_ADVICE_SIZE = 512 };
const char *mt_naming_advice(const char *module, char text[MT_NAMING_ADVICE_SIZE]);

void mt_places_free(mt_places **places);

/* "caller (file.c:12)", with the file's last component, or "caller+0x4f". Not defused. */
enum { MT_PLACE_TEXT_SIZE = 256 };
const char *mt_place_text(const mt_place *place, char text[MT_PLACE_TEXT_SIZE]);

#endif
