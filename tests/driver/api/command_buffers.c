/* Command buffers. */
#include "driver/api/fixture.h"
#include "support/command_buffer.h"

static lw_test_recorder recorder;

static void *start_recording(const lw_test_cl *cl) {
    recorder = lw_test_find_recorder(cl->platform);
    cl_int status;
    void *recording = recorder.create(1, &cl->queue, NULL, &status);
    REQUIRE_CL(status);
    return recording;
}

TEST(a_recording_replays_its_commands_as_they_were) {
    const char *source = "kernel void k(global int *state, int factor) { state[0] *= factor; state[1] += state[0]; }";
    lw_test_cl cl = open_fixture();
    cl_kernel kernel = lw_test_kernel(&cl, source, NULL, "k");
    int state[2] = {0};
    cl_mem buffer = lw_test_buffer(&cl, sizeof state, state);
    void *recording = start_recording(&cl);
    cl_uint point;
    CHECK_CL(
        recorder.fill(recording, NULL, NULL, buffer, &(int){1}, sizeof(int), 0, sizeof(int), 0, NULL, &point, NULL));
    SET_ARGUMENT(kernel, 0, buffer);
    for (int factor = 2; factor <= 3; factor++) {
        SET_ARGUMENT(kernel, 1, factor);
        CHECK_CL(recorder.launch(recording, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 1, &point, &point, NULL));
    }
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(recorder.finalize(recording));
    cl_event gate = user_event(&cl);
    for (int i = 0; i < 3; i++)
        CHECK_CL(recorder.enqueue(0, NULL, recording, 1, &gate, NULL));
    CHECK_CL(recorder.release(recording));
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    lw_test_read(&cl, buffer, sizeof state, state);
    CHECK_EQUAL(state[1], 3 * (2 + 6));
    CHECK_CL(clReleaseEvent(gate));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}

TEST(a_recording_is_first_written_and_then_run) {
    lw_test_cl cl = open_fixture();
    cl_mem buffer = lw_test_buffer(&cl, 4, NULL);
    void *recording = start_recording(&cl);
    CHECK_REFUSED(recorder.enqueue(0, NULL, recording, NO_EVENTS), CL_INVALID_OPERATION, "not been finalized");
    CHECK_REFUSED(recorder.fill(recording, NULL, NULL, buffer, "x", 1, 0, 4, 1, &(cl_uint){1}, NULL, NULL),
                  CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "sync point 1");
    CHECK_REFUSED(recorder.fill(recording, NULL, NULL, buffer, "x", 1, 0, 5, 0, NULL, NULL, NULL), CL_INVALID_VALUE,
                  "pass the end");
    CHECK_CL(recorder.finalize(recording));
    CHECK_REFUSED(recorder.fill(recording, NULL, NULL, buffer, "x", 1, 0, 4, 0, NULL, NULL, NULL), CL_INVALID_OPERATION,
                  "has been finalized");
    CHECK_CL(recorder.enqueue(0, NULL, recording, NO_EVENTS));
    CHECK_STATUS(recorder.finalize(buffer), CL_INVALID_COMMAND_BUFFER_KHR);
    CHECK_CL(recorder.release(recording));
    CHECK_CL(clReleaseMemObject(buffer));
    lw_test_close(&cl);
}
