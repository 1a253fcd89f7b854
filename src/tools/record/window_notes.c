#include "tools/record/window_notes.h"

#include "tools/record/frame_log.h"

#include <err.h>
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

static void describe_change(const struct channel_takeover *takeover, int64_t first_ns) {
    const text title = read_title(takeover->title);
    fprintf(stderr, "%-*schanged at %.2f s to %s%s%dx%d\n", FRAME_LOG_LABEL_WIDTH, "window",
            ((double)takeover->at_ns - (double)first_ns) / 1e9, title.bytes,
            *title.bytes ? ", " : "", channel_width(takeover->sides),
            channel_height(takeover->sides));
}

void window_notes_summarise(const struct receiver *receiver, int64_t first_ns) {
    const struct channel *channel = receiver->channel;
    const uint32_t count = channel->takeover_count;
    for (uint32_t i = 1; i < count && i < CHANNEL_TAKEOVERS; i++) {
        if (i == CHANNEL_TAKEOVERS - 1 && count > CHANNEL_TAKEOVERS)
            fprintf(stderr, "%-*schanged %u more time%s\n", FRAME_LOG_LABEL_WIDTH, "window",
                    count - CHANNEL_TAKEOVERS, count - CHANNEL_TAKEOVERS > 1 ? "s" : "");
        if (channel->takeovers[i].at_ns > first_ns)
            describe_change(&channel->takeovers[i], first_ns);
    }
    const uint64_t shrunk = channel->shrunk_sides;
    if (shrunk)
        fprintf(stderr, "%-*s%dx%d was shrunk to fit %dx%d; --size %dx%d would keep it whole\n",
                FRAME_LOG_LABEL_WIDTH, "window", channel_width(shrunk), channel_height(shrunk),
                receiver->width, receiver->height, channel_width(shrunk), channel_height(shrunk));
}
