/* Display adapters, from Windows's list of devices. */
#include "tools/doctor/windows/survey.h"

#include <setupapi.h>
#include <stdlib.h>
#include <string.h>

#include <initguid.h>

#include <devguid.h>

DEFINE_GUID(software_components, 0x5c4c3332, 0x344d, 0x483c, 0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8);

static const char classes_key[] = "SYSTEM\\CurrentControlSet\\Control\\Class";

static const struct {
    const GUID *guid;
    const char *name;
} classes[] = {
    {&GUID_DEVCLASS_DISPLAY, "{4d36e968-e325-11ce-bfc1-08002be10318}"},
    {&software_components, "{5c4c3332-344d-483c-8739-259e934c9cc8}"},
};

/* One string for each device of the class, empty where it lacks the property. */
static lw_pool_list read_property(const GUID *class, DWORD filter, DWORD property) {
    lw_pool_list values = {0};
    HDEVINFO devices = SetupDiGetClassDevsW(class, NULL, NULL, filter);
    if (devices == INVALID_HANDLE_VALUE)
        return values;
    SP_DEVINFO_DATA device = {.cbSize = sizeof device};
    for (DWORD index = 0; SetupDiEnumDeviceInfo(devices, index, &device); index++) {
        wchar_t value[2048] = L"";
        SetupDiGetDeviceRegistryPropertyW(devices, &device, property, NULL, (BYTE *)value, sizeof value - 2, NULL);
        lw_pool_list_add(&values, lw_narrow_string(value));
    }
    SetupDiDestroyDeviceInfoList(devices);
    return values;
}

static bool has_key(lw_pool_list keys, const char *key) {
    lw_each_item (const char, other, keys)
        if (strcasecmp(other, key) == 0)
            return true;
    return false;
}

/* A card that was taken out leaves its key behind, and the loader does not read it. */
lw_pool_list lw_find_adapter_keys(void) {
    lw_pool_list keys = {0};
    for (size_t i = 0; i < LW_COUNT(classes); i++) {
        lw_pool_list ever = read_property(classes[i].guid, 0, SPDRP_DRIVER);
        lw_pool_list present = read_property(classes[i].guid, DIGCF_PRESENT, SPDRP_DRIVER);
        lw_pool_list numbers = lw_list_subkeys(lw_path_in(classes_key, classes[i].name));
        lw_each_item (const char, number, numbers) {
            const char *key = lw_path_in(classes[i].name, number);
            if (has_key(present, key) || !has_key(ever, key))
                lw_pool_list_add(&keys, lw_path_in(classes_key, key));
        }
    }
    return keys;
}

lw_pool_list lw_find_adapters(void) {
    static const char prefix[] = "PCI\\VEN_";
    lw_pool_list adapters = {0}, ids = read_property(&GUID_DEVCLASS_DISPLAY, DIGCF_PRESENT, SPDRP_HARDWAREID);
    lw_pool_list names = read_property(&GUID_DEVCLASS_DISPLAY, DIGCF_PRESENT, SPDRP_DEVICEDESC);
    for (size_t i = 0; i < LW_MIN(ids.count, names.count); i++) {
        const char *id = ids.items[i];
        if (_strnicmp(id, prefix, strlen(prefix)) == 0)
            lw_pool_list_add(&adapters, LW_NEW(lw_adapter, strtoul(id + strlen(prefix), NULL, 16),
                                               lw_phrase("\"%s\" (%s)", (const char *)names.items[i], id)));
    }
    return adapters;
}
