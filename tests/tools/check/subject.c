/* check_subject FILE OPTIONS [KERNEL] runs the file's kernels with the arguments of arguments.h. */
#include "base/file.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 64, GROUP = 16, SIZE = COUNT * sizeof(cl_int), SVM_ARGUMENT = 8, MAX_KERNELS = 128 };

static cl_context context;
static cl_command_queue queue;
static cl_int numbers[COUNT];

static void require(cl_int status, const char *what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", what, status);
        exit(2);
    }
}

static cl_mem filled(cl_mem_flags flags) {
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, SIZE, numbers, NULL);
}

/* Its first 8 bytes point to a second allocation. */
static void set_svm(cl_device_id device, cl_kernel kernel) {
    cl_device_svm_capabilities capabilities = 0;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
    if (!capabilities)
        return;
    void *first = clSVMAlloc(context, 0, SIZE, 0), *second = clSVMAlloc(context, 0, SIZE, 0);
    clEnqueueSVMMemcpy(queue, CL_TRUE, first, &second, sizeof second, 0, NULL, NULL);
    clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof second, &second);
    require(clSetKernelArgSVMPointer(kernel, SVM_ARGUMENT, first), "clSetKernelArgSVMPointer");
}

static void run(cl_device_id device, cl_kernel kernel, const char *name) {
    cl_mem a = filled(0), half_fresh = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    cl_mem buffers[] = {
        a,
        filled(0),
        filled(CL_MEM_READ_ONLY),
        filled(CL_MEM_WRITE_ONLY),
        clCreateBuffer(context, 0, SIZE, NULL, NULL),
        half_fresh,
        clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){SIZE / 2, SIZE / 4}, NULL),
        NULL,
        filled(0),
        filled(CL_MEM_READ_ONLY),
    };
    clEnqueueWriteBuffer(queue, half_fresh, CL_TRUE, 0, SIZE / 4, numbers, 0, NULL, NULL);
    clEnqueueCopyBuffer(queue, a, half_fresh, 0, SIZE / 4, SIZE / 4, 0, NULL, NULL);
    cl_uint count = LW_COUNT(buffers);
    for (cl_uint i = 0; i < count; i++)
        require(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
    set_svm(device, kernel);
    clSetKernelArg(kernel, count, GROUP * sizeof(cl_int), NULL);
    clSetKernelArg(kernel, count + 1, sizeof(cl_int), &(cl_int){COUNT});
    for (int launch = 0; launch < 2; launch++)
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP}, 0, NULL, NULL),
                name);
    cl_int results[COUNT];
    require(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, SIZE, results, 0, NULL, NULL), name);
    printf("%s:", name);
    for (int i = 0; i < COUNT; i++)
        printf(" %d", results[i]);
    printf("\n");
}

int main(int count, char **words) {
    lw_text source = {0};
    require(count < 3 || !lw_file_read(words[1], 1 << 20, &source), "reading the file");
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    cl_platform_id platform;
    cl_device_id device;
    require(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source.data, NULL, NULL);
    require(clBuildProgram(program, 1, &device, words[2], NULL, NULL), "clBuildProgram");
    cl_kernel kernels[MAX_KERNELS];
    cl_uint kernel_count = 0;
    require(clCreateKernelsInProgram(program, MAX_KERNELS, kernels, &kernel_count), "clCreateKernelsInProgram");
    for (cl_uint i = 0; i < kernel_count; i++) {
        char name[64];
        clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        if (count < 4 || strcmp(name, words[3]) == 0)
            run(device, kernels[i], name);
    }
    return 0;
}
