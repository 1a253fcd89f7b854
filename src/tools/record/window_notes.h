/* Tells the user what the hook has seen of the program's windows. */
#ifndef GLTAP_TOOLS_RECORD_WINDOW_NOTES_H
#define GLTAP_TOOLS_RECORD_WINDOW_NOTES_H

#include "tools/record/receiver.h"

enum { MOST_LISTED_CHANGES = 5 };

struct window_notes {
    uint32_t takeovers_seen;
    uint64_t change_count; /* between one frame and the next */
    struct window_change {
        int64_t time_ns;
        struct channel_takeover takeover;
    } changes[MOST_LISTED_CHANGES];
};

/* For each frame in turn. `time_ns` is its time in the video. */
void window_notes_add_frame(struct window_notes *notes, const struct receiver *receiver,
                            int64_t submit_ns, int64_t time_ns);

/* Prints `opening`, and then the likely reasons why no frame has come. */
void window_notes_explain_silence(const struct receiver *receiver, const char *opening);

/* Prints the summary's lines on changes of window, and on a window that was shrunk. */
void window_notes_summarise(const struct window_notes *notes, const struct receiver *receiver);

#endif
