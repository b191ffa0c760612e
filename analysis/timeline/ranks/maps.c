/* What is sent is 32-bit numbers: that of the ranks, the frames' parents and their routines, and
 * then each rank's group, sites and frames. A list begins with its length. */
#include "timeline/ranks/maps.h"

#include <stdlib.h>
#include <string.h>

static int32_t *write_list(int32_t *out, const int32_t *list, size_t count)
{
    *out++ = (int32_t)count;
    return count ? mempcpy(out, list, count * sizeof *list) : out;
}

static const int32_t *read_list(const int32_t *in, const int32_t **list, size_t *count)
{
    *count = (size_t)*in++;
    *list = in;
    return in + *count;
}

static mt_status write_maps(const mt_timeline_input *input, mt_bytes *bytes)
{
    const mt_timeline_rank *end = input->ranks + input->rank_count;
    size_t count = 3 + 2 * input->frame_count;
    for (const mt_timeline_rank *rank = input->ranks; rank < end; rank++)
        count += 3 + rank->site_count + rank->frame_count;
    int32_t *out = bytes->data = malloc(bytes->size = count * sizeof *out);
    if (!out)
        return mt_fail_memory();
    *out++ = input->rank_count;
    out = write_list(out, input->frame_parents, input->frame_count);
    out = write_list(out, input->frame_routines, input->frame_count);
    for (const mt_timeline_rank *rank = input->ranks; rank < end; rank++) {
        *out++ = rank->group;
        out = write_list(out, rank->sites, rank->site_count);
        out = write_list(out, rank->frames, rank->frame_count);
    }
    return MT_OK;
}

static mt_status read_maps(mt_maps *maps)
{
    mt_timeline_input *input = &maps->input;
    const int32_t *in = maps->numbers.data;
    input->rank_count = *in++;
    if (!(input->ranks = maps->ranks = calloc((size_t)input->rank_count, sizeof *maps->ranks)))
        return mt_fail_memory();
    in = read_list(in, &input->frame_parents, &input->frame_count);
    in = read_list(in, &input->frame_routines, &input->frame_count);
    for (mt_timeline_rank *rank = maps->ranks; rank < maps->ranks + input->rank_count; rank++) {
        rank->group = *in++;
        in = read_list(in, &rank->sites, &rank->site_count);
        in = read_list(in, &rank->frames, &rank->frame_count);
    }
    return MT_OK;
}

mt_status mt_maps_share(mt_maps *maps, const mt_team *team, const mt_timeline_input *input)
{
    bool is_root = team->process == 0;
    if (is_root)
        maps->input = *input;
    if (team->processes == 1)
        return MT_OK;
    MT_TRY(mt_team_agree(team, is_root ? write_maps(input, &maps->numbers) : MT_OK));
    MT_TRY(mt_team_broadcast(team, &maps->numbers));
    return mt_team_agree(team, is_root ? MT_OK : read_maps(maps));
}

void mt_maps_free(mt_maps *maps)
{
    free(maps->ranks);
    free(maps->numbers.data);
}
