/* An event's callbacks. Those for one status are posted once those for the earlier ones have returned. */
#pragma once

#include "driver/runtime/event.h"
#include "driver/runtime/messenger.h"

typedef void(CL_CALLBACK *lw_event_callback)(cl_event event, cl_int status, void *user_data);

cl_int lw_event_add_callback(cl_event event, cl_int status, lw_event_callback function, void *user_data);

/* Takes out those that are due at that status. The graph's lock is held. */
void lw_event_collect_callbacks(cl_event event, cl_int status, lw_notices *due);
/* Those that the event's status has made due. */
void lw_event_post_callbacks(cl_event event);
void lw_event_forget_callbacks(cl_event event);

/* For the end of a call that waited: gives what the event, or the queue's commands, made due a moment to run. */
void lw_event_await_callbacks(cl_event event);
void lw_queue_await_callbacks(cl_command_queue queue);
