/* Which images get textures, and when their twins are renewed. */
#include "driver/cuda/fixture.h"
#include "driver/cuda/mock.h"
#include "support/command_buffer.h"

#include <stdio.h>

enum { OUT_OF_MEMORY = 2 };

typedef struct {
    rig rig;
    cl_kernel kernel;
    cl_mem image, out;
    size_t size[3];
} sampling;

typedef struct {
    cl_image_format format;
    size_t width, depth; /* of 0 for a 2-D image */
    cl_filter_mode filter;
    const char *options;
} way;

static const way volume = {{CL_R, CL_UNORM_INT16}, 5, 3, CL_FILTER_LINEAR, ""};

static sampling open_sampling(const way *how) {
    char source[256];
    snprintf(source, sizeof source,
             "kernel void k(global int *out, int amount, read_only image%s_t in, sampler_t sampler) {\n"
             "    *out = read_imagef(in, sampler, (float%s)amount).x;\n"
             "}",
             how->depth ? "3d" : "2d", how->depth ? "4" : "2");
    sampling self = {open_one_card_rig(), .size = {how->width, 2, LW_MAX(how->depth, 1)}};
    cl_context context = self.rig.cl.context;
    cl_image_desc shape = {how->depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, how->width, 2,
                           .image_depth = how->depth};
    self.kernel = lw_test_kernel(&self.rig.cl, source, how->options, "k");
    self.image = clCreateImage(context, CL_MEM_READ_WRITE, &how->format, &shape, NULL, NULL);
    self.out = zeroed_buffer(&self.rig, 1);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, how->filter, NULL);
    SET_ARGUMENT(self.kernel, 0, self.out);
    SET_ARGUMENT(self.kernel, 1, (int){1});
    SET_ARGUMENT(self.kernel, 2, self.image);
    SET_ARGUMENT(self.kernel, 3, sampler);
    CHECK_CL(clReleaseSampler(sampler));
    mock.renewals = 0;
    return self;
}

static void close_sampling(sampling *self) {
    CHECK_CL(clReleaseKernel(self->kernel) | clReleaseMemObject(self->image) | clReleaseMemObject(self->out));
    close_rig(&self->rig);
    CHECK_EQUAL(mock.textures, 0);
}

static void sample(const sampling *self, cl_command_queue queue) {
    CHECK_CL(clEnqueueTask(queue, self->kernel, NO_EVENTS) | clFinish(queue));
}

static void overwrite(const sampling *self, cl_command_queue queue) {
    CHECK_CL(clEnqueueFillImage(queue, self->image, (float[4]){0}, (size_t[3]){0}, self->size, NO_EVENTS));
    CHECK_CL(clFinish(queue));
}

TEST(an_image_gets_a_texture_only_where_that_can_be_made_and_the_code_reads_it) {
    static const struct {
        way how;
        bool has_texture;
    } cases[] = {
        {{{CL_R, CL_FLOAT}, 8, 0, CL_FILTER_LINEAR, ""}, true},
        {{{CL_R, CL_FLOAT}, 9, 0, CL_FILTER_LINEAR, ""}, false},
        {{{CL_R, CL_HALF_FLOAT}, 8, 2, CL_FILTER_NEAREST, ""}, false},
        {{{CL_RG, CL_HALF_FLOAT}, 9, 2, CL_FILTER_LINEAR, ""}, true},
        {{{CL_RGBA, CL_UNORM_INT8}, 8, 2, CL_FILTER_LINEAR, ""}, true},
        {{{CL_R, CL_FLOAT}, 8, 2, CL_FILTER_LINEAR, ""}, false},
        {{{CL_R, CL_FLOAT}, 8, 2, CL_FILTER_LINEAR, "-cl-fast-relaxed-math"}, true},
        {{{CL_RGB, CL_UNORM_SHORT_565}, 16, 0, CL_FILTER_LINEAR, "-cl-fast-relaxed-math"}, false},
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        sampling self = open_sampling(&cases[i].how);
        sample(&self, self.rig.cl.queue);
        CHECK_THAT(mock.textures == cases[i].has_texture, "case %zu", i);
        close_sampling(&self);
    }
}

TEST(a_twin_is_renewed_once_for_each_change_of_its_image) {
    sampling self = open_sampling(&volume);
    const cl_command_queue queues[] = {self.rig.cl.queue, self.rig.other_queue};
    for (int changes = 0; changes < 3; changes++) {
        sample(&self, queues[0]);
        sample(&self, queues[1]);
        CHECK_EQUAL(mock.renewals, 1 + changes);
        overwrite(&self, queues[changes % 2]);
    }
    close_sampling(&self);
}

TEST(a_command_buffer_renews_a_twin_at_every_run) {
    sampling self = open_sampling(&volume);
    lw_test_recorder recorder = lw_test_find_recorder(self.rig.cl.platform);
    void *recording = recorder.create(1, &self.rig.cl.queue, NULL, NULL);
    CHECK_CL(recorder.launch(recording, NULL, NULL, self.kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS, NULL));
    CHECK_CL(recorder.finalize(recording));
    for (int run = 1; run <= 3; run++) {
        CHECK_CL(recorder.enqueue(0, NULL, recording, NO_EVENTS));
        overwrite(&self, self.rig.cl.queue);
        CHECK_EQUAL(mock.renewals, run);
    }
    CHECK_CL(recorder.release(recording));
    close_sampling(&self);
}

TEST(an_image_whose_twin_has_no_room_is_filtered_without_it) {
    sampling self = open_sampling(&volume);
    mock.array_refusal = OUT_OF_MEMORY;
    sample(&self, self.rig.cl.queue);
    mock.array_refusal = 0;
    sample(&self, self.rig.cl.queue);
    CHECK_EQUAL(mock.textures + mock.renewals, 0);
    CHECK_EQUAL(count_equal(self.rig.cl.queue, self.out, 1, 2), 1);
    close_sampling(&self);
}
