/* Tells the user what the hook has seen of the program's windows. */
#ifndef GLTAP_TOOLS_RECORD_WINDOW_NOTES_H
#define GLTAP_TOOLS_RECORD_WINDOW_NOTES_H

#include "tools/record/receiver.h"

/* Prints `opening`, and then the likely reasons why no frame has come. */
void window_notes_explain_silence(const struct receiver *receiver, const char *opening);

/* Prints the summary's lines on changes of window, and on a window that was shrunk. Times count
 * from `first_ns`. */
void window_notes_summarise(const struct receiver *receiver, int64_t first_ns);

#endif
