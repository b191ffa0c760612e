/* NVTX's ranges. The numbers and layouts are those of its injection interface, version 2, which
 * NVTX 3 uses too. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "annotations/ranges.h"

enum { CALLBACK_TABLE = 1 };
enum { CORE = 1, START_EX = 4, START_A, START_W, END, PUSH_EX, PUSH_A, PUSH_W, POP };
enum { DOMAINS = 5, DOMAIN_START_EX = 2, DOMAIN_END, DOMAIN_PUSH_EX, DOMAIN_POP };
enum { REGISTER_A = 10, REGISTER_W, CREATE_A, CREATE_W };
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

typedef struct {
    uint16_t version, size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
} attributes;

typedef struct {
    size_t size;
    int (*get_table)(int module, void ****slots, unsigned *count);
} callback_table;

/* As UTF-8, whatever the locale. The caller frees it. */
static char *narrow(const wchar_t *wide)
{
    char *text = wide ? malloc(4 * wcslen(wide) + 1) : NULL, *at = text;
    for (; text && *wide; wide++) {
        uint32_t code = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : '?';
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *at++ = (char)((more ? 0xff80u >> more : 0) | code >> 6 * more);
        while (more--)
            *at++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    if (text)
        *at = '\0';
    return text;
}

/* Texts that are registered, and domains, last for ever: a handle is the text itself. */
typedef struct kept {
    struct kept *next;
    char text[];
} kept;

static const char *keep(const char *text)
{
    enum { LISTS = 1024 };
    static kept *lists[LISTS];
    size_t hash = 0, size = text ? strlen(text) + 1 : 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 131 + (unsigned char)text[i];
    kept **list = &lists[hash % LISTS];
    kept *first = __atomic_load_n(list, __ATOMIC_ACQUIRE);
    for (const kept *each = first; each && text; each = each->next)
        if (!strcmp(each->text, text))
            return each->text;
    kept *added = text ? malloc(sizeof *added + size) : NULL;
    if (!added)
        return NULL;
    memcpy(added->text, text, size);
    added->next = first;
    while (!__atomic_compare_exchange_n(list, &added->next, added, 0, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return added->text;
}

static const char *keep_wide(const wchar_t *wide)
{
    char *text = narrow(wide);
    const char *handle = keep(text);
    free(text);
    return handle;
}

static const char *register_text(const void *domain, const char *text)
{
    (void)domain;
    return keep(text);
}

static const char *register_wide(const void *domain, const wchar_t *wide)
{
    (void)domain;
    return keep_wide(wide);
}

/* `*made` is for the caller to free. */
static const char *name_in(const attributes *event, char **made)
{
    int type = event && event->size >= sizeof *event ? event->message_type : 0;
    *made = type == MESSAGE_WIDE ? narrow(event->message) : NULL;
    return type == MESSAGE_ASCII || type == MESSAGE_REGISTERED ? event->message : *made;
}

static const void *stack_of(const void *domain)
{
    static const char default_domain;
    return domain ? domain : &default_domain;
}

static int push_in(const void *domain, const attributes *event)
{
    char *made;
    int depth = mt_range_push(stack_of(domain), name_in(event, &made));
    free(made);
    return depth;
}

static int pop_in(const void *domain)
{
    return mt_range_pop(stack_of(domain));
}

static uint64_t start_in(const void *domain, const attributes *event)
{
    (void)domain;
    char *made;
    uint64_t id = mt_range_start(name_in(event, &made));
    free(made);
    return id;
}

static void end_in(const void *domain, uint64_t id)
{
    (void)domain;
    mt_range_end(id);
}

#define WIDE_EVENT(name)                                                                           \
    (&(attributes){.size = sizeof(attributes), .message_type = MESSAGE_WIDE, .message = (name)})

static int push(const attributes *event)
{
    return push_in(NULL, event);
}

static int push_text(const char *name)
{
    return mt_range_push(stack_of(NULL), name);
}

static int push_wide(const wchar_t *name)
{
    return push(WIDE_EVENT(name));
}

static int pop(void)
{
    return pop_in(NULL);
}

static uint64_t start(const attributes *event)
{
    return start_in(NULL, event);
}

static uint64_t start_wide(const wchar_t *name)
{
    return start(WIDE_EVENT(name));
}

static const struct callback {
    int module;
    unsigned id;
    void *function;
} callbacks[] = {
    {CORE, START_EX, start},
    {CORE, START_A, mt_range_start},
    {CORE, START_W, start_wide},
    {CORE, END, mt_range_end},
    {CORE, PUSH_EX, push},
    {CORE, PUSH_A, push_text},
    {CORE, PUSH_W, push_wide},
    {CORE, POP, pop},
    {DOMAINS, DOMAIN_START_EX, start_in},
    {DOMAINS, DOMAIN_END, end_in},
    {DOMAINS, DOMAIN_PUSH_EX, push_in},
    {DOMAINS, DOMAIN_POP, pop_in},
    {DOMAINS, REGISTER_A, register_text},
    {DOMAINS, REGISTER_W, register_wide},
    {DOMAINS, CREATE_A, keep},
    {DOMAINS, CREATE_W, keep_wide},
    {0},
};

/* Each module that uses NVTX calls this once. */
int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id));
int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id))
{
    const callback_table *table = get_export_table(CALLBACK_TABLE);
    if (!table || table->size < sizeof *table)
        return 0;
    for (const struct callback *each = callbacks; each->function; each++) {
        void ***slots;
        unsigned count;
        if (table->get_table(each->module, &slots, &count) && each->id < count && slots[each->id])
            *slots[each->id] = each->function;
    }
    return 1;
}
