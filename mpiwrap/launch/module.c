#include "launch/module.h"

#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

mt_module *mt_module_at(const void *address)
{
    Dl_info info;
    mt_module *module;
    return dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

mt_module *mt_module_first(void)
{
    return _r_debug.r_map;
}

void *mt_module_find(const mt_module *module, const char *symbol)
{
    void *handle = dlopen(*module->l_name ? module->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    void *address = handle ? dlsym(handle, symbol) : NULL;
    if (handle)
        dlclose(handle);
    dlerror(); /* the application must not find our failure there */
    return address;
}

static uintptr_t dynamic_value(const mt_module *module, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the base to these in place, except where the dynamic section is read-only. */
static void *dynamic_table(const mt_module *module, Elf64_Sxword tag)
{
    uintptr_t address = dynamic_value(module, tag);
    return (void *)(address && address < module->l_addr ? address + module->l_addr : address);
}

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

typedef struct {
    uintptr_t address;
    int protection;
} protection_query;

static int find_protection(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    protection_query *query = data;
    for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && query->address >= page_of(start) &&
            query->address < page_of(end)) {
            query->protection = PROT_READ;
            return 1;
        }
        if (segment->p_type == PT_LOAD && query->address >= start && query->address < end)
            query->protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                                (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return query->protection != PROT_NONE;
}

/* Writes a word, and leaves its page protected as the loader had it. */
static bool overwrite(uintptr_t address, uintptr_t value)
{
    protection_query query = {address, PROT_NONE};
    void *page = (void *)page_of(address);
    if (!dl_iterate_phdr(find_protection, &query))
        return false;
    bool locked = !(query.protection & PROT_WRITE);
    if (locked && mprotect(page, 1, query.protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n((uintptr_t *)address, value, __ATOMIC_RELEASE);
    return !locked || mprotect(page, 1, query.protection) == 0;
}

bool mt_module_rebind(const mt_module *module,
                      void *(*choose)(const mt_module *module, const char *symbol, void *bound))
{
    static const struct {
        int table, size;
    } tags[] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    bool written = true;
    for (int t = 0; t < 2; t++) {
        const Elf64_Rela *table = dynamic_table(module, tags[t].table);
        size_t count = table ? dynamic_value(module, tags[t].size) / sizeof *table : 0;
        for (size_t i = 0; i < count; i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
            uintptr_t slot = module->l_addr + table[i].r_offset;
            /* A slot at the symbol's own address is a copied variable, and no pointer. */
            if (symbol == symbols || table[i].r_addend || slot % sizeof(void *) ||
                symbol->st_value == table[i].r_offset)
                continue;
            void *target = choose(module, names + symbol->st_name, *(void **)slot);
            if (target)
                written &= overwrite(slot, (uintptr_t)target);
        }
    }
    return written;
}

/* Only the hash table tells how many symbols there are: its last chain ends at the last one. */
static size_t count_symbols(const mt_module *module)
{
    const uint32_t *hash = dynamic_table(module, DT_GNU_HASH);
    if (!hash) {
        hash = dynamic_table(module, DT_HASH);
        return hash ? hash[1] : 0;
    }
    uint32_t bucket_count = hash[0], first_hashed = hash[1], bloom_words = hash[2], last = 0;
    const uint32_t *buckets = hash + 4 + 2 * bloom_words, *chains = buckets + bucket_count;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first_hashed)
        return first_hashed;
    while (!(chains[last - first_hashed] & 1))
        last++;
    return last + 1;
}

bool mt_module_hide(const mt_module *module, bool (*matches)(const char *symbol))
{
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    bool written = true;
    /* To the loader, a symbol whose value is 0 is not a definition. */
    for (size_t i = 0, count = count_symbols(module); i < count; i++)
        if (symbols[i].st_value && matches(names + symbols[i].st_name))
            written &= overwrite((uintptr_t)&symbols[i].st_value, 0);
    return written;
}
