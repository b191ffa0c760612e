#include "export/otf2_archive.h"

#include <stdio.h>

#include "config.h"
#include "export/names.h"

static OTF2_ErrorCode hear_complaint(void *context, const char *file, uint64_t line,
                                     const char *function, OTF2_ErrorCode code, const char *format,
                                     va_list arguments)
{
    mt_otf2 *otf2 = context;
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS && !*otf2->complaint)
        snprintf(otf2->complaint, sizeof otf2->complaint, "%s", OTF2_Error_GetDescription(code));
    return code;
}

mt_status mt_otf2_check(mt_otf2 *otf2, OTF2_ErrorCode code)
{
    if (code == OTF2_SUCCESS && !*otf2->complaint)
        return MT_OK;
    return mt_fail(MT_ERR_SYSTEM, "cannot write %s: %s", otf2->path,
                   *otf2->complaint ? otf2->complaint : OTF2_Error_GetDescription(code));
}

mt_status mt_otf2_check_handle(mt_otf2 *otf2, const void *handle)
{
    return mt_otf2_check(otf2, handle ? OTF2_SUCCESS : OTF2_ERROR_INVALID);
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

mt_status mt_otf2_open_archive(mt_otf2 *otf2, const char *directory, const char *name)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    char command[MT_EXPORT_TEXT_SIZE];
    OTF2_Error_RegisterCallback(hear_complaint, otf2);
    /* A chunk must hold the largest group, at up to 10 bytes a member. */
    uint64_t definition_bytes = OTF2_CHUNK_SIZE_MIN + 10 * (uint64_t)otf2->selection->count;
    otf2->archive = OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                      MIN(definition_bytes, OTF2_CHUNK_SIZE_MAX),
                                      OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    MT_TRY(mt_otf2_check_handle(otf2, otf2->archive));
    MT_OTF2_TRY(otf2, OTF2_Archive_SetFlushCallbacks(otf2->archive, &flushing, NULL));
    MT_OTF2_TRY(otf2, OTF2_Archive_SetSerialCollectiveCallbacks(otf2->archive));
    MT_OTF2_TRY(otf2, OTF2_Archive_SetCreator(otf2->archive, PACKAGE_STRING));
    MT_OTF2_TRY(otf2, OTF2_Archive_SetDescription(
                          otf2->archive, mt_export_text(command, "%s", otf2->job->info.command)));
    MT_OTF2_TRY(otf2, OTF2_Archive_OpenEvtFiles(otf2->archive));
    MT_OTF2_TRY(otf2, OTF2_Archive_OpenDefFiles(otf2->archive));
    otf2->definitions = OTF2_Archive_GetGlobalDefWriter(otf2->archive);
    otf2->attributes = OTF2_AttributeList_New();
    return mt_otf2_check_handle(otf2, otf2->attributes ? otf2->definitions : NULL);
}
