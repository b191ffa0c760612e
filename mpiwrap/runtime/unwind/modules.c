#include "runtime/unwind/modules.h"

#include <link.h>
#include <sys/auxv.h>

#include "base/hash_map.h"
#include "base/pool.h"
#include "base/rows.h"
#include "runtime/run/directory.h"
#include "runtime/unwind/build_id.h"
#include "runtime/unwind/memory.h"

enum { MOST_FILES = 1 << 14, MOST_HEADERS = 64, MOST_NOTE_BYTES = 1024 };

typedef struct {
    struct {
        const char *name, *build_id; /* by mt_code_text */
    } key;
    const mt_code_module *module;
} known_module;

typedef struct {
    const char *key;
} known_text;

static MT_ARRAY(mt_loaded) loaded; /* by address */
static uintptr_t last_link, last_base;
static MT_HASH_MAP(known_module) by_name, by_path;
static MT_HASH_MAP(known_text) known_texts;
static mt_text_pool *texts;

const char *mt_code_text(const char *text)
{
    known_text *known = mt_hash_find(&known_texts, text);
    if (!known && (text = mt_pool_copy(&texts, text, SIZE_MAX)))
        known = mt_hash_at(&known_texts, text);
    return known ? known->key : NULL;
}

static const mt_code_module *module_at_path(const char *path, const char *build_id)
{
    static int32_t count;
    known_module *known = path ? mt_hash_at(&by_path, {path, build_id}) : NULL;
    mt_code_module *made = known && !known->module ? malloc(sizeof *made) : NULL;
    if (made) {
        *made = (mt_code_module){count++, path, build_id};
        known->module = made;
    }
    return known ? known->module : NULL;
}

/* "[vdso]" and Python's "<string>" are no files. */
const mt_code_module *mt_code_module_named(const char *name, const char *build_id)
{
    static char path[PATH_MAX];
    name = mt_code_text(name);
    build_id = mt_code_text(build_id);
    known_module *known = name && build_id ? mt_hash_at(&by_name, {name, build_id}) : NULL;
    if (known && !known->module) {
        bool is_file = *name != '[' && *name != '<';
        if (is_file)
            mt_directory_resolve(name, path);
        known->module = module_at_path(is_file ? mt_code_text(path) : name, build_id);
    }
    return known ? known->module : NULL;
}

static bool read_header(const mt_loaded *file, size_t index, Elf64_Phdr *header)
{
    return index < MIN(file->header_count, MOST_HEADERS) &&
           mt_memory_read(file->headers + index * sizeof *header, header, sizeof *header);
}

static bool has_head_at(mt_loaded *file, uintptr_t address)
{
    Elf64_Ehdr head;
    if (!mt_memory_read(address, &head, sizeof head) ||
        memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 || head.e_type != ET_DYN)
        return false;
    file->headers = address + head.e_phoff;
    file->header_count = head.e_phnum;
    return true;
}

/* A library that was linked for an address of its own begins somewhere below its dynamic section.
 */
static bool find_headers(mt_loaded *file, const struct link_map *link, bool is_program)
{
    enum { PAGE_BYTES = 4096, MOST_PAGES = 1 << 14 };
    if (is_program) {
        file->headers = getauxval(AT_PHDR);
        file->header_count = getauxval(AT_PHNUM);
        return true;
    }
    bool is_found = has_head_at(file, file->base);
    uintptr_t page = (uintptr_t)link->l_ld / PAGE_BYTES;
    for (size_t i = 0; !is_found && i < MIN(page, MOST_PAGES); i++)
        is_found = has_head_at(file, (page - i) * PAGE_BYTES);
    return is_found;
}

static void add_file(const struct link_map *link, bool is_program)
{
    mt_loaded file = {.start = UINTPTR_MAX, .base = link->l_addr, .name = (uintptr_t)link->l_name};
    if (!find_headers(&file, link, is_program))
        return;
    Elf64_Phdr header;
    for (size_t i = 0; read_header(&file, i, &header); i++) {
        uintptr_t start = file.base + header.p_vaddr;
        if (header.p_type == PT_GNU_EH_FRAME)
            file.unwind_head = start;
        if (header.p_type == PT_LOAD && header.p_flags & PF_X) {
            file.start = MIN(file.start, start);
            file.end = MAX(file.end, start + header.p_memsz);
        }
    }
    mt_loaded *row = file.start < file.end ? mt_array_push(&loaded) : NULL;
    if (row)
        *row = file;
}

static int by_address(const void *first, const void *second)
{
    return MT_ORDER(((const mt_loaded *)first)->start, ((const mt_loaded *)second)->start);
}

static void list_files(void)
{
    loaded.count = 0;
    struct link_map link;
    uintptr_t at = (uintptr_t)_r_debug.r_map;
    for (size_t i = 0; i < MOST_FILES && mt_memory_read(at, &link, sizeof link); i++) {
        add_file(&link, i == 0);
        last_link = at;
        last_base = link.l_addr;
        at = (uintptr_t)link.l_next;
    }
    MT_SORT(&loaded, by_address);
}

/* New files are put at the end. */
static bool list_has_changed(void)
{
    struct link_map link;
    return !mt_memory_read(last_link, &link, sizeof link) || link.l_next ||
           link.l_addr != last_base;
}

void mt_loaded_forget(void)
{
    loaded.count = 0;
    last_link = 0;
}

static int compare_with_range(const void *address, const void *row)
{
    const mt_loaded *file = row;
    return (*(const uintptr_t *)address >= file->end) - (*(const uintptr_t *)address < file->start);
}

static mt_loaded *search(uintptr_t address)
{
    return loaded.count ? bsearch(&address, loaded.rows, loaded.count, sizeof *loaded.rows,
                                  compare_with_range)
                        : NULL;
}

bool mt_loaded_has_code_at(uintptr_t address)
{
    return search(address);
}

/* The C library unloads some files without dlclose. This tells another at the same address. */
static uint64_t fingerprint_of(const mt_loaded *file)
{
    uint64_t words[3] = {0};
    mt_memory_read(file->unwind_head ? file->unwind_head : file->start, words, sizeof words);
    return mt_hash_of(words, sizeof words);
}

static void identify(mt_loaded *file)
{
    static char name[PATH_MAX];
    static uint8_t notes[MOST_NOTE_BYTES];
    char build_id[MT_BUILD_ID_SIZE] = "";
    Elf64_Phdr header;
    for (size_t i = 0; read_header(file, i, &header); i++) {
        size_t bytes = MIN(header.p_memsz, sizeof notes);
        if (header.p_type == PT_NOTE && mt_memory_read(file->base + header.p_vaddr, notes, bytes))
            mt_build_id_find(notes, bytes, header.p_align, build_id);
    }
    file->fingerprint = fingerprint_of(file);
    if (file->start == getauxval(AT_SYSINFO_EHDR))
        file->module = mt_code_module_named("[vdso]", "");
    else if (mt_memory_read_text(file->name, name, sizeof name))
        file->module = mt_code_module_named(*name ? name : "/proc/self/exe", build_id);
}

const mt_loaded *mt_loaded_at(uintptr_t address, bool *was_replaced)
{
    mt_loaded *file = search(address);
    *was_replaced = file && file->module && file->fingerprint != fingerprint_of(file);
    /* A file that is used for the first time may have gone since it was listed. */
    if (*was_replaced || ((!file || !file->module) && list_has_changed())) {
        list_files();
        file = search(address);
    }
    if (file && !file->module)
        identify(file);
    return file && file->module ? file : NULL;
}
