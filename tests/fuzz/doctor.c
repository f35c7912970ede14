/* The doctor's readers of ELF and PE files, of .icd files, and of its journal.
 * sources: base/text_file.c tools/doctor/binary.c tools/doctor/journal.c tools/doctor/linux/elf.c
 * sources: tools/doctor/linux/icd_files.c tools/doctor/open_binary.c tools/doctor/pe.c tools/doctor/pool.c */
#include "fuzz.h"
#include "tools/doctor/binary.h"
#include "tools/doctor/journal.h"
#include "tools/doctor/linux/survey.h"

static const char *journal;

const char *lw_journal_path(void) {
    return "journal";
}

const char *lw_load_journal(const char **contents) {
    *contents = journal;
    return NULL;
}

const char *lw_store_journal(const char *contents) {
    journal = contents;
    return NULL;
}

static void read_journal(const char *contents) {
    lw_pool_list steps = {0}, again = {0};
    journal = contents;
    if (!lw_read_journal(&steps))
        require(!lw_write_journal(steps) && !lw_read_journal(&again) && again.count == steps.count);
}

static void use(const lw_binary_file *binary) {
    require(binary->damage || binary->architecture);
    lw_join(binary->needed, ",");
    lw_join(binary->exports, ",");
    lw_join(binary->versions, ",");
    lw_split(binary->rpath, ":");
    lw_split(binary->runpath, ":");
    lw_split(lw_binary_find_string(binary, "/vendors"), "/");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    use(lw_read_elf(data, size));
    use(lw_read_pe(data, size));
    if (size <= LONGEST_TEXT) {
        /* Two bytes of UTF-16 may become three of UTF-8. */
        require(strlen(lw_intended_library(file_of(data, size))) <= size + size / 2);
        read_journal(lw_pool_copy(data, size));
    }
    lw_pool_release();
    return 0;
}
