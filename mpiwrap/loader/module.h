/* One program or shared library, as the dynamic linker has mapped it (64-bit ELF). Nothing here
 * calls the dynamic linker, so it all works while a library is being loaded. */
#ifndef MT_LOADER_MODULE_H
#define MT_LOADER_MODULE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *path; /* "" for the program */
    uintptr_t base;
    const Elf64_Phdr *segments;
    int segment_count;
    const Elf64_Dyn *dynamic;
    const Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *old_hash;
} mt_module;

/* A slot that the dynamic linker fills with the address of a symbol. */
typedef struct {
    const char *name;
    void *address;    /* what it holds now */
    void **open_slot; /* if only the PLT reads it, and it stays writable; else NULL */
    bool is_weak;
    bool is_unbound; /* lazy binding has not got to it yet */
} mt_import;

mt_module mt_module_read(const struct dl_phdr_info *info);

bool mt_module_holds(const mt_module *module, const void *address);

/* The module's own definition, or NULL. */
void *mt_module_function(const mt_module *module, const char *name);
void *mt_module_variable(const mt_module *module, const char *name);

/* Its name for the dynamic linker, and those of the libraries that it needs (NULL past the last).
 */
const char *mt_module_soname(const mt_module *module);
const char *mt_module_needed(const mt_module *module, size_t index);

/* Whether `matches` accepts the name of some import, or of some function that the module exports.
 */
typedef bool mt_name_test(const char *name, const void *context);
bool mt_module_imports(const mt_module *module, mt_name_test *matches, const void *context);
bool mt_module_exports(const mt_module *module, mt_name_test *matches, const void *context);

/* Shows `take` each function that the module exports, with its size. */
void mt_module_each_function(const mt_module *module,
                             void (*take)(const char *name, const void *code, size_t bytes,
                                          void *context),
                             void *context);

/* Offers `choose` each import, and stores in the slot what it returns. False if a slot could not be
 * written. */
typedef void *mt_import_choice(const mt_import *import, void *context);
bool mt_module_rebind(const mt_module *module, mt_import_choice *choose, void *context);

/* Stores in one word of the module's data, even if that was protected after relocation. */
bool mt_module_store(const mt_module *module, void **slot, void *value);

uint32_t mt_symbol_hash(const char *name);

#endif
