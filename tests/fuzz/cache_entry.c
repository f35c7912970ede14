/* Cache entries, and the replies and requests of the compiler.
 * sources: driver/runtime/cache.c abi/request.c */
#include "abi/request.h"
#include "driver/runtime/cache.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lw_text entry = sealed(data, size), rewritten = {0};
    lw_bytes bytes = {(const char *)data, size}, value;
    if (lw_cache_read_entry((lw_hash){0}, lw_bytes_of_text(&entry), &value))
        require(value.data >= entry.data && value.data + value.size < entry.data + entry.size);
    lw_reply reply;
    if (lw_reply_read(bytes, &reply))
        lw_reply_write(&reply, &rewritten);
    lw_request request;
    if (lw_request_read(bytes, &request))
        lw_request_write(&request, &rewritten);
    require(rewritten.size <= 2 * size);
    lw_request_free(&request);
    lw_reply_free(&reply);
    lw_text_free(&rewritten);
    lw_text_free(&entry);
    return 0;
}
