/* Reading and changing the registry. The journal is kept there too, where only those who may repair can write it. */
#include "tools/doctor/windows/survey.h"

#include <string.h>

enum { LONGEST_NAME = 16384, LARGEST_VALUE = 1 << 20 };

static const lw_icd_place journal = {"SOFTWARE\\Lanework\\Doctor", "Undo"};
static const char aside_key[] = "SetAside";

static const char *outcome(LSTATUS status) {
    if (status == ERROR_ACCESS_DENIED)
        return "access is denied; run this from a command prompt started with \"Run as administrator\"";
    return status == ERROR_SUCCESS ? NULL : lw_explain_error(status);
}

static LSTATUS open_key(const char *key, REGSAM access, HKEY *handle) {
    return RegOpenKeyExW(HKEY_LOCAL_MACHINE, lw_wide_string(key), 0, access | KEY_WOW64_64KEY, handle);
}

static lw_pool_list list_names(const char *key, bool of_subkeys) {
    static wchar_t name[LONGEST_NAME];
    lw_pool_list names = {0};
    HKEY handle;
    if (open_key(key, KEY_READ, &handle) != ERROR_SUCCESS)
        return names;
    for (DWORD index = 0;; index++) {
        DWORD length = LONGEST_NAME;
        LSTATUS status = of_subkeys ? RegEnumKeyW(handle, index, name, length)
                                    : RegEnumValueW(handle, index, name, &length, NULL, NULL, NULL, NULL);
        if (status != ERROR_SUCCESS)
            break;
        lw_pool_list_add(&names, lw_narrow_string(name));
    }
    RegCloseKey(handle);
    return names;
}

lw_pool_list lw_list_values(const char *key) {
    return list_names(key, false);
}

lw_pool_list lw_list_subkeys(const char *key) {
    return list_names(key, true);
}

const lw_value *lw_read_value(const lw_icd_place *place) {
    static BYTE data[LARGEST_VALUE + 2];
    lw_value value = {.size = LARGEST_VALUE};
    HKEY handle;
    if (open_key(place->key, KEY_QUERY_VALUE, &handle) != ERROR_SUCCESS)
        return NULL;
    LSTATUS status = RegQueryValueExW(handle, lw_wide_string(place->name), NULL, &value.type, data, &value.size);
    RegCloseKey(handle);
    if (status != ERROR_SUCCESS)
        return NULL;
    memset(data + value.size, 0, 2);
    value.data = lw_pool_copy(data, value.size + 2);
    return lw_pool_copy(&value, sizeof value);
}

bool lw_value_is_zero(const lw_value *value) {
    return value && value->type == REG_DWORD && value->size == sizeof(DWORD) &&
           !memcmp(value->data, &(DWORD){0}, value->size);
}

static const char *write_value(const lw_icd_place *place, const lw_value *value) {
    HKEY handle;
    LSTATUS status = RegCreateKeyExW(HKEY_LOCAL_MACHINE, lw_wide_string(place->key), 0, NULL, 0,
                                     KEY_SET_VALUE | KEY_WOW64_64KEY, NULL, &handle, NULL);
    if (status == ERROR_SUCCESS) {
        status = RegSetValueExW(handle, lw_wide_string(place->name), 0, value->type, value->data, value->size);
        RegCloseKey(handle);
    }
    return outcome(status);
}

const char *lw_describe_place(const lw_icd_place *place) {
    return lw_phrase("the value \"%s\" of HKLM\\%s", place->name, place->key);
}

bool lw_place_exists(const lw_icd_place *place) {
    return lw_read_value(place);
}

lw_icd_place lw_place_aside(const lw_icd_place *place) {
    lw_icd_place aside = {lw_path_in(place->key, aside_key), place->name};
    for (int number = 2; lw_place_exists(&aside); number++)
        aside.key = lw_phrase("%s\\%s%d", place->key, aside_key, number);
    return aside;
}

const char *lw_remove_place(const lw_icd_place *place) {
    HKEY handle;
    LSTATUS status = open_key(place->key, KEY_SET_VALUE, &handle);
    if (status == ERROR_SUCCESS) {
        status = RegDeleteValueW(handle, lw_wide_string(place->name));
        RegCloseKey(handle);
    }
    if (lw_starts_with(lw_file_name(place->key), aside_key) && !lw_list_values(place->key).count)
        RegDeleteKeyExW(HKEY_LOCAL_MACHINE, lw_wide_string(place->key), KEY_WOW64_64KEY, 0);
    return outcome(status);
}

const char *lw_move_place(const lw_icd_place *from, const lw_icd_place *to) {
    const lw_value *value = lw_read_value(from);
    if (!value || lw_place_exists(to))
        return outcome(value ? ERROR_ALREADY_EXISTS : ERROR_FILE_NOT_FOUND);
    const char *failure = write_value(to, value);
    if (!failure && (failure = lw_remove_place(from)))
        lw_remove_place(to);
    return failure;
}

/* Under Vendors, the value's name is the library. */
const char *lw_create_place(const lw_icd_place *place, const char *library) {
    (void)library;
    if (lw_place_exists(place))
        return outcome(ERROR_ALREADY_EXISTS);
    return write_value(place, &(lw_value){REG_DWORD, sizeof(DWORD), (const BYTE *)&(DWORD){0}});
}

/* Writing a value makes its key. */
lw_pool_list lw_missing_folders(const lw_icd_place *place) {
    (void)place;
    return (lw_pool_list){0};
}

bool lw_place_is_as_created(const lw_icd_place *place, const char *library) {
    (void)library;
    return lw_value_is_zero(lw_read_value(place));
}

lw_pool_list lw_repair_commands(const lw_repair *repair) {
    (void)repair; /* reg.exe cannot move a value */
    lw_pool_list commands = {0};
    lw_pool_list_add(&commands, lw_phrase("\"%s\" --fix", lw_own_file()));
    return commands;
}

const char *lw_journal_path(void) {
    return lw_describe_place(&journal);
}

const char *lw_load_journal(const char **contents) {
    const lw_value *value = lw_read_value(&journal);
    if (value)
        *contents = (const char *)value->data;
    return NULL;
}

const char *lw_store_journal(const char *contents) {
    return write_value(&journal, &(lw_value){REG_BINARY, strlen(contents), (const BYTE *)contents});
}
