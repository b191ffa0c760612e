/* The Fortran routines that convert: strings, structures, handles and callbacks. */
#include <stdint.h>
#include <string.h>

#include "papi/fortran/entry.h"

typedef struct {
    char text[PAPI_HUGE_STR_LEN];
} c_string;

/* Drops the padding. The text lasts to the end of the caller's statement. */
static c_string from_fortran(const char *text, mt_fortran_length length)
{
    c_string string;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    size_t size = length < PAPI_HUGE_STR_LEN ? (size_t)length : PAPI_HUGE_STR_LEN - 1;
    memcpy(string.text, text, size);
    string.text[size] = '\0';
    return string;
}

/* Cuts or pads, as an assignment in Fortran does. */
static void to_fortran(char *target, mt_fortran_length length, const char *text)
{
    memset(target, ' ', (size_t)length);
    for (mt_fortran_length i = 0; i < length && text[i]; i++)
        target[i] = text[i];
}

#define FORWARD_NAME(name, NAME)                                                                   \
    MT_FORTRAN(name, NAME, const char *text, int *result, mt_fortran_length length)                \
    {                                                                                              \
        *result = PAPI_##name(from_fortran(text, length).text);                                    \
    }
#define FORWARD_SET_AND_NAME(name, NAME)                                                           \
    MT_FORTRAN(name, NAME, const int *set, const char *text, int *result,                          \
               mt_fortran_length length)                                                           \
    {                                                                                              \
        *result = PAPI_##name(*set, from_fortran(text, length).text);                              \
    }

FORWARD_NAME(hl_region_begin, HL_REGION_BEGIN)
FORWARD_NAME(hl_read, HL_READ)
FORWARD_NAME(hl_region_end, HL_REGION_END)
FORWARD_NAME(query_named_event, QUERY_NAMED_EVENT)
FORWARD_SET_AND_NAME(add_named_event, ADD_NAMED_EVENT)
FORWARD_SET_AND_NAME(remove_named_event, REMOVE_NAMED_EVENT)

MT_FORTRAN(perror, PERROR, const char *prefix, mt_fortran_length length)
{
    PAPI_perror(from_fortran(prefix, length).text);
}

MT_FORTRAN(event_name_to_code, EVENT_NAME_TO_CODE, const char *name, int *event, int *result,
           mt_fortran_length length)
{
    *result = PAPI_event_name_to_code(from_fortran(name, length).text, event);
}

MT_FORTRAN(event_code_to_name, EVENT_CODE_TO_NAME, const int *event, char *name, int *result,
           mt_fortran_length length)
{
    char text[PAPI_MAX_STR_LEN];
    *result = PAPI_event_code_to_name(*event, text);
    to_fortran(name, length, *result == PAPI_OK ? text : "");
}

MT_FORTRAN(get_event_info, GET_EVENT_INFO, const int *event, char *symbol, char *description,
           char *short_description, int *count, char *note, int *flags, int *result,
           mt_fortran_length symbol_length, mt_fortran_length description_length,
           mt_fortran_length short_length, mt_fortran_length note_length)
{
    PAPI_event_info_t info;
    *result = PAPI_get_event_info(*event, &info);
    if (*result != PAPI_OK)
        return;
    to_fortran(symbol, symbol_length, info.symbol);
    to_fortran(description, description_length, info.long_descr);
    to_fortran(short_description, short_length, info.short_descr);
    to_fortran(note, note_length, info.note);
    *count = (int)info.count;
    *flags = info.count > 1 ? PAPI_DERIVED : 0;
}

/* ---- Threads ---- */

static int (*fortran_thread_id)(void);

static unsigned long widened_thread_id(void)
{
    return (unsigned long)fortran_thread_id();
}

MT_FORTRAN(thread_init, THREAD_INIT, int (*identify)(void), int *result)
{
    fortran_thread_id = identify;
    *result = PAPI_thread_init(widened_thread_id);
}

/* ---- Options ---- */

MT_FORTRAN(get_clockrate, GET_CLOCKRATE, int *mhz)
{
    *mhz = PAPI_get_hardware_info()->cpu_max_mhz;
}

MT_FORTRAN(get_preload, GET_PRELOAD, char *variable, int *result, mt_fortran_length length)
{
    PAPI_option_t option = {0};
    *result = PAPI_get_opt(PAPI_PRELOAD, &option);
    to_fortran(variable, length, option.preload.lib_preload_env);
}

/* PAPI_get_opt answers with a default as its result, and with a set's own value in `member`. */
static int get_setting(int which, PAPI_option_t *option, const int *member, int *value)
{
    int result = PAPI_get_opt(which, option);
    if (result < 0)
        return result;
    *value = which == PAPI_DEFDOM || which == PAPI_DEFGRN ? result : *member;
    return PAPI_OK;
}

MT_FORTRAN(get_domain, GET_DOMAIN, const int *set, int *domain, const int *which, int *result)
{
    PAPI_option_t option = {.domain.eventset = *set};
    *result = *which == PAPI_DEFDOM || *which == PAPI_DOMAIN
                  ? get_setting(*which, &option, &option.domain.domain, domain)
                  : PAPI_EINVAL;
}

MT_FORTRAN(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *which,
           int *result)
{
    PAPI_option_t option = {.granularity.eventset = *set};
    *result = *which == PAPI_DEFGRN || *which == PAPI_GRANUL
                  ? get_setting(*which, &option, &option.granularity.granularity, granularity)
                  : PAPI_EINVAL;
}

MT_FORTRAN(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *result)
{
    *result = PAPI_set_opt(PAPI_DOMAIN,
                           &(PAPI_option_t){.domain = {.eventset = *set, .domain = *domain}});
}

/* The routine names no set, so it can only mean the first that the program made. */
MT_FORTRAN(set_inherit, SET_INHERIT, const int *inherit, int *result)
{
    *result = PAPI_set_opt(PAPI_INHERIT,
                           &(PAPI_option_t){.inherit = {.eventset = 0, .inherit = *inherit}});
}

/* ---- The machine and the process ---- */

MT_FORTRAN(get_hardware_info, GET_HARDWARE_INFO, int *cpus_per_node, int *nodes, int *cpus,
           int *vendor, char *vendor_name, int *model, char *model_name, float *revision,
           float *mhz, mt_fortran_length vendor_length, mt_fortran_length model_length)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    *cpus_per_node = hardware->ncpu;
    *nodes = hardware->nnodes;
    *cpus = hardware->totalcpus;
    *vendor = hardware->vendor;
    *model = hardware->model;
    *revision = hardware->revision;
    *mhz = hardware->mhz;
    to_fortran(vendor_name, vendor_length, hardware->vendor_string);
    to_fortran(model_name, model_length, hardware->model_string);
}

MT_FORTRAN(get_exe_info, GET_EXE_INFO, char *path, char *name, long long *text_start,
           long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
           long long *bss_end, int *result, mt_fortran_length path_length,
           mt_fortran_length name_length)
{
    const PAPI_exe_info_t *executable = PAPI_get_executable_info();
    const PAPI_address_map_t *map = &executable->address_info;
    to_fortran(path, path_length, executable->fullname);
    to_fortran(name, name_length, map->name);
    *text_start = (intptr_t)map->text_start;
    *text_end = (intptr_t)map->text_end;
    *data_start = (intptr_t)map->data_start;
    *data_end = (intptr_t)map->data_end;
    *bss_start = (intptr_t)map->bss_start;
    *bss_end = (intptr_t)map->bss_end;
    *result = PAPI_OK;
}

/* The array is laid out as the structure is; PAPIF_DMEM_* index it. */
MT_FORTRAN(get_dmem_info, GET_DMEM_INFO, PAPI_dmem_info_t *memory, int *result)
{
    *result = PAPI_get_dmem_info(memory);
}

/* A pointer does not fit an INTEGER, so a Fortran handle is the kind's PAPI_DEV_TYPE_ID__. */
static _Thread_local void *device_kinds[PAPI_DEV_TYPE_ID__MAX_NUM];

static void *device_kind(int handle)
{
    return handle >= 0 && handle < PAPI_DEV_TYPE_ID__MAX_NUM ? device_kinds[handle] : NULL;
}

MT_FORTRAN(enum_dev_type, ENUM_DEV_TYPE, const int *kinds, int *handle, int *result)
{
    void *kind;
    *result = PAPI_enum_dev_type(*kinds, &kind);
    if (*result == PAPI_OK &&
        PAPI_get_dev_type_attr(kind, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, handle) == PAPI_OK)
        device_kinds[*handle] = kind;
}

MT_FORTRAN(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *handle, const int *attribute,
           int *number, char *string, int *result, mt_fortran_length length)
{
    const char *text = NULL;
    int is_text = *attribute == PAPI_DEV_TYPE_ATTR__CHAR_NAME ||
                  *attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS;
    *result =
        PAPI_get_dev_type_attr(device_kind(*handle), *attribute, is_text ? (void *)&text : number);
    if (text)
        to_fortran(string, length, text);
}

MT_FORTRAN(get_dev_attr, GET_DEV_ATTR, const int *handle, const int *device, const int *attribute,
           int *number, char *string, int *result, mt_fortran_length length)
{
    const char *text = NULL;
    int is_text = *attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME;
    *result = PAPI_get_dev_attr(device_kind(*handle), *device, *attribute,
                                is_text ? (void *)&text : number);
    if (text)
        to_fortran(string, length, text);
}
