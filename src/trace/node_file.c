#include "trace/node_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace/member_path.h"
#include "trace/rank_schema.h"
#include "trace/store.h"

static const mt_format node_format = {"mpitally node trace", 1};

enum { NAME_SIZE = 32 };

static void name_group(long rank, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, MT_MEMBER_GROUP, (int)rank);
}

mt_status mt_node_file_create(const char *path, const mt_access *access, mt_file **file)
{
    return mt_file_create(path, &node_format, access, file);
}

static mt_status copy_root(const mt_file *source, mt_file *file, int32_t rank)
{
    MT_STORE_LOCKED;
    char name[NAME_SIZE];
    name_group(rank, name);
    return H5Ocopy(source->id, "/", file->id, name, H5P_DEFAULT, H5P_DEFAULT) < 0
               ? mt_store_unwritable(file)
               : MT_OK;
}

mt_status mt_node_file_add(mt_file *file, int32_t rank, const char *rank_path)
{
    mt_file *source;
    MT_TRY(mt_file_open(rank_path, &mt_rank_format, &source));
    mt_status status = copy_root(source, file, rank);
    mt_file_close(source);
    return status;
}

static herr_t take_group(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    (void)root;
    char canonical[NAME_SIZE];
    long rank = strtol(name + strcspn(name, "0123456789"), NULL, 10);
    name_group(rank, canonical);
    if (link->type != H5L_TYPE_HARD || rank >= MT_MAX_RANKS || strcmp(name, canonical) != 0)
        return 0;
    int32_t *row = mt_array_push((mt_member_ranks *)context);
    return row ? (*row = (int32_t)rank, 0) : -1;
}

static mt_status list_groups(mt_file *file, mt_member_ranks *ranks)
{
    MT_STORE_LOCKED;
    return H5Literate(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, take_group, ranks) < 0
               ? mt_store_damaged(file, "%s", "its ranks cannot be listed")
               : MT_OK;
}

mt_status mt_node_file_list(const char *path, mt_member_ranks *ranks)
{
    mt_file *file;
    MT_TRY(mt_file_open(path, &node_format, &file));
    mt_status status = list_groups(file, ranks);
    mt_file_close(file);
    return status;
}
