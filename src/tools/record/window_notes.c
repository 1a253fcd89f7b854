#include "tools/record/window_notes.h"

#include "tools/record/frame_log.h"

#include <err.h>
#include <inttypes.h>
#include <string.h>

static text read_title(const char *shared) {
    char bytes[CHANNEL_TITLE + 1] = "";
    memcpy(bytes, shared, CHANNEL_TITLE);
    text title = {0};
    if (*bytes)
        text_add(&title, "'%s'", bytes);
    return title;
}

static void explain_titles(const struct receiver *receiver, text *causes) {
    text titles = {0};
    for (int place = 0; place < CHANNEL_WINDOWS; place++) {
        const text title = read_title(receiver->channel->windows[place].title);
        if (*title.bytes && !strstr(titles.bytes, title.bytes))
            text_add_to_list(&titles, title.bytes);
    }
    text_add(causes, "no window that swaps has '%s' in its title. ", receiver->order.title);
    if (*titles.bytes)
        text_add(causes, "The titles are %s", titles.bytes);
    else if (receiver->channel->seen & SEEN_NOT_X11)
        text_add(causes, "Titles can be read only on X11; leave out --window");
    else
        text_add(causes, "None has a title; leave out --window");
}

void window_notes_explain_silence(const struct receiver *receiver, const char *opening) {
    const uint32_t seen = receiver->channel->seen;
    text causes = {0};
    if (seen & SEEN_ACCESSORY)
        text_add(&causes, "only a menu or a tool window has swapped. To record it, add "
                          "--any-window");
    else if (seen & SEEN_HIDDEN)
        text_add(&causes, "only a hidden window or a pbuffer has swapped. To record it, add "
                          "--any-window");
    else if (seen & SEEN_OTHER_TITLE)
        explain_titles(receiver, &causes);
    else if (seen & SEEN_CONTEXT)
        text_add(&causes, "the program uses OpenGL, but no GLX or EGL swap was seen. Its window "
                          "may be single-buffered and shown with glFlush, or it may draw only off "
                          "screen");
    else
        text_add(&causes, "no GLX or EGL swap was seen. The program may draw without OpenGL. "
                          "Vulkan, static, set-uid, 32-bit and sandboxed programs cannot be "
                          "recorded, nor one that hands its work to a copy that was already "
                          "running");
    warnx("%s: %s", opening, causes.bytes);
}

void window_notes_add_frame(struct window_notes *notes, const struct receiver *receiver,
                            int64_t submit_ns, int64_t time_ns) {
    const uint32_t count = receiver->channel->takeover_count;
    if (count - notes->takeovers_seen > CHANNEL_TAKEOVERS)
        notes->takeovers_seen = count - CHANNEL_TAKEOVERS;
    const struct channel_takeover *latest = NULL;
    for (; notes->takeovers_seen != count; notes->takeovers_seen++) {
        const struct channel_takeover *next =
            &receiver->channel->takeovers[notes->takeovers_seen % CHANNEL_TAKEOVERS];
        if (next->at_ns > submit_ns)
            break;
        latest = next;
    }
    if (latest && time_ns > 0 && notes->change_count++ < MOST_LISTED_CHANGES)
        notes->changes[notes->change_count - 1] = (struct window_change){time_ns, *latest};
}

static void describe_change(const struct window_change *change) {
    const text title = read_title(change->takeover.title);
    fprintf(stderr, "%-*schanged at %.2f s to %s%s%dx%d\n", FRAME_LOG_LABEL_WIDTH, "window",
            (double)change->time_ns / 1e9, title.bytes, *title.bytes ? ", " : "",
            channel_width(change->takeover.sides), channel_height(change->takeover.sides));
}

void window_notes_summarise(const struct window_notes *notes, const struct receiver *receiver) {
    for (uint64_t i = 0; i < notes->change_count && i < MOST_LISTED_CHANGES; i++)
        describe_change(&notes->changes[i]);
    if (notes->change_count > MOST_LISTED_CHANGES)
        fprintf(stderr, "%-*schanged %" PRIu64 " times in all\n", FRAME_LOG_LABEL_WIDTH, "window",
                notes->change_count);
    const uint64_t shrunk = receiver->channel->shrunk_sides;
    if (shrunk)
        fprintf(stderr, "%-*s%dx%d was shrunk to fit %dx%d; --size %dx%d would keep it whole\n",
                FRAME_LOG_LABEL_WIDTH, "window", channel_width(shrunk), channel_height(shrunk),
                receiver->width, receiver->height, channel_width(shrunk), channel_height(shrunk));
}
