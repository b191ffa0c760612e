#include "trace/access.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "trace/member_path.h"

static const char acl_name[] = "system.posix_acl_access";

/* Where the group changes, its old members become others and some others become members. */
static mode_t for_any_group(mode_t mode)
{
    mode_t common = mode & mode >> 3 & S_IRWXO;
    return (mode & S_IRWXU) | common << 3 | common;
}

/* With an ACL, the mode's bits for the group are a ceiling, and tell of nobody's rights. */
static void drop_acl(mt_access *access)
{
    if (access->acl_size > 0)
        access->mode &= S_IRWXU;
    access->acl_size = 0;
}

void mt_access_add(mt_access *access, const char *source_path)
{
    struct stat about;
    char container[PATH_MAX];
    if (stat(source_path, &about) != 0 && mt_member_split_path(source_path, container) >= 0)
        source_path = container;
    if (stat(source_path, &about) != 0 || !S_ISREG(about.st_mode))
        return;
    mt_access source = {true, about.st_uid, about.st_gid, .mode = about.st_mode & 0666};
    ssize_t size = getxattr(source_path, acl_name, source.acl, sizeof source.acl);
    source.acl_size = size > 0 ? (size_t)size : 0;
    if (size < 0 && errno == ERANGE)
        source.mode &= S_IRWXU;
    if (!access->is_known) {
        *access = source;
        return;
    }
    if (access->acl_size != source.acl_size ||
        memcmp(access->acl, source.acl, source.acl_size) != 0 || access->group != source.group) {
        drop_acl(access);
        drop_acl(&source);
    }
    access->mode &= source.mode;
    if (access->group != source.group)
        access->mode = for_any_group(access->mode);
}

static bool change_owner(int descriptor, uid_t owner, gid_t group)
{
    struct stat about;
    return fchown(descriptor, owner, group) == 0 ||
           (fstat(descriptor, &about) == 0 &&
            (owner == (uid_t)-1 ? about.st_gid == group : about.st_uid == owner));
}

bool mt_access_apply(const mt_access *access, int descriptor)
{
    mt_access given = *access;
    bool has_group = change_owner(descriptor, (uid_t)-1, given.group);
    if (!has_group ||
        (given.acl_size > 0 && fsetxattr(descriptor, acl_name, given.acl, given.acl_size, 0) != 0))
        drop_acl(&given);
    /* One may have come from the directory's default. */
    if (given.acl_size == 0)
        fremovexattr(descriptor, acl_name);
    mode_t mode = (has_group ? given.mode : for_any_group(given.mode)) | S_IRUSR;
    fchmod(descriptor, mode);
    bool group_reads = has_group && given.acl_size == 0 && mode & S_IRGRP;
    return change_owner(descriptor, given.owner, (gid_t)-1) || group_reads || mode & S_IROTH;
}
