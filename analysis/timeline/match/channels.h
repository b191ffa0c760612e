/* Pairs a receiver's receives with their sends: within a channel (communicator, sender, tag), the
 * k-th with the k-th. The receives and each sender's sends are read in step, and whichever end
 * comes first is parked in its channel. So memory grows only with how far messages overtake each
 * other. */
#ifndef MT_TIMELINE_MATCH_CHANNELS_H
#define MT_TIMELINE_MATCH_CHANNELS_H

#include "timeline/match/pair.h"

/* `is_whole`: no rank's timeline has a gap. */
mt_status mt_match_receiver(const mt_pairing *pairing, bool is_whole, mt_shuffle *sends,
                            mt_shuffle *receives);

#endif
