/* What loaders need of the driver, and what programs need of our own loader. */
#include "driver/api/fixture.h"

#include "base/file.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>

#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

static bool is_for_direct3d(size_t slot) {
    return (slot >= SLOT(clGetDeviceIDsFromD3D10KHR) && slot <= SLOT(clEnqueueReleaseD3D10ObjectsKHR)) ||
           (slot >= SLOT(clGetDeviceIDsFromD3D11KHR) && slot <= SLOT(clEnqueueReleaseDX9MediaSurfacesKHR));
}

/* Loaders call a slot without looking. */
TEST(the_dispatch_table_is_full_up_to_opencl_3_1) {
    const size_t last = SLOT(clSetContextDestructorCallback) + 1;
    lw_test_cl cl = open_fixture();
    void *const *table = *(void *const **)cl.platform;
    for (size_t slot = 0; slot < last; slot++)
        CHECK_THAT(table[slot] || is_for_direct3d(slot), "slot %zu is empty", slot);
    CHECK(table[last] == clGetExtensionFunctionAddressForPlatform(cl.platform, "clGetKernelSuggestedLocalWorkSizeKHR"));
    lw_test_close(&cl);
}

static void *open_standalone_loader(void) {
    lw_text driver = {0}, loader = {0};
    REQUIRE(lw_own_path("../lib/liblanework.so", &driver) &&
            lw_own_path("../lib/lanework/standalone/libOpenCL.so.1", &loader));
    setenv("OCL_ICD_FILENAMES", driver.data, 1);
    void *library = dlopen(loader.data, RTLD_NOW);
    REQUIRE(library);
    lw_text_free(&driver);
    lw_text_free(&loader);
    return library;
}

TEST(our_loader_serves_programs_that_were_linked_against_either_of_the_others) {
    static const char *const of_ocl_icd[] = {"clCreateSubDevicesEXT", "clRetainDeviceEXT", "clReleaseDeviceEXT",
                                             "clGetKernelSubGroupInfoKHR"};
    lw_test_cl cl = open_fixture();
    void *loader = open_standalone_loader();
    for (size_t i = 0; i < LW_COUNT(of_ocl_icd); i++)
        CHECK_THAT(dlsym(loader, of_ocl_icd[i]), "%s is missing", of_ocl_icd[i]);
    CHECK(dlvsym(loader, "OPENCL_3.1", "OPENCL_3.1") || !dlerror()); /* a version's own symbol has the value 0 */
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggest = dlsym(loader, "clGetKernelSuggestedLocalWorkSize");
    REQUIRE(suggest);
    CHECK_REFUSED(suggest(cl.queue, NULL, 1, NULL, &(size_t){1}, &(size_t){0}), CL_INVALID_KERNEL, "NULL");
    lw_test_close(&cl);
}
