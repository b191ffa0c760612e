/* A descriptor held inside someone else's process, which may close it and use its number again. */
#ifndef MT_BASE_DESCRIPTOR_H
#define MT_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* Zero is no descriptor. */
typedef struct {
    int number;
    uint64_t device, inode;
    uint64_t event_id; /* of a perf event, since those all share one inode; else 0 */
} mt_descriptor;

/* Has the kernel grow the process's table up to the high numbers. That is free for a lone thread,
 * and takes some 15 ms once there are several. */
void mt_descriptors_make_room(void);

/* Takes over what open() or the like returned, which may be -1: moves it to a high number, never to
 * a standard stream's, and has exec close it. On failure it is closed, and errno says why. */
bool mt_descriptor_keep(mt_descriptor *descriptor, int opened);
bool mt_descriptor_keep_perf_event(mt_descriptor *descriptor, int opened);

/* The number for one read, write or ioctl, after a system call to check it. If it is no longer
 * ours: -1, with errno EBADF, so that the call which is given it fails in the same way. */
int mt_descriptor_number(const mt_descriptor *descriptor);

/* Closes it only if it is still ours. Keeps errno. */
void mt_descriptor_close(mt_descriptor *descriptor);

#endif
