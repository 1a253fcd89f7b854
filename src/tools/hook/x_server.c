#include "tools/hook/x_server.h"

#include "platform/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <xcb/xcb.h>
#include <xcb/xcbext.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(xcb_connect) X(xcb_connection_has_error) X(xcb_get_file_descriptor) X(xcb_get_setup)         \
    X(xcb_setup_roots_iterator) X(xcb_flush) X(xcb_wait_for_reply) X(xcb_poll_for_reply)           \
    X(xcb_discard_reply) X(xcb_intern_atom) X(xcb_query_tree) X(xcb_get_window_attributes)         \
    X(xcb_get_geometry) X(xcb_get_property)
/* clang-format on */
#define DECLARE(name) __typeof__(name) *(name);
#define SYMBOL(name) {#name, &found.name},

static struct {
    FUNCTIONS(DECLARE)
    xcb_connection_t *(*XGetXCBConnection)(void *display);
} found;
static xcb_connection_t *default_connection;

/* The types are those of the Extended Window Manager Hints. */
enum { TITLE, STATE, MINIMISED, TYPE, NORMAL, DIALOG, SPLASH, FIRST_ACCESSORY };
static const char *const atom_names[X_ATOMS] = {
    "_NET_WM_NAME",
    "_NET_WM_STATE",
    "_NET_WM_STATE_HIDDEN",
    "_NET_WM_WINDOW_TYPE",
    "_NET_WM_WINDOW_TYPE_NORMAL",
    "_NET_WM_WINDOW_TYPE_DIALOG",
    "_NET_WM_WINDOW_TYPE_SPLASH",
    "_NET_WM_WINDOW_TYPE_UTILITY",
    "_NET_WM_WINDOW_TYPE_TOOLBAR",
    "_NET_WM_WINDOW_TYPE_MENU",
    "_NET_WM_WINDOW_TYPE_DROPDOWN_MENU",
    "_NET_WM_WINDOW_TYPE_POPUP_MENU",
    "_NET_WM_WINDOW_TYPE_TOOLTIP",
    "_NET_WM_WINDOW_TYPE_COMBO",
    "_NET_WM_WINDOW_TYPE_DND",
};

enum { ATTRIBUTES, GEOMETRY, TOP_ATTRIBUTES, TYPES, STATES, LEADER, NAME, OLD_NAME };

/* ---- The connection ---- */

static bool load(void) {
    static const struct symbol xcb[] = {FUNCTIONS(SYMBOL)};
    static bool tried, loaded;
    if (!tried)
        loaded = gltap_library_load("libxcb.so.1", xcb, sizeof xcb / sizeof *xcb) != NULL;
    tried = true;
    return loaded;
}

static xcb_connection_t *connection_of(const struct native *native) {
    static const struct symbol bridge[] = {SYMBOL(XGetXCBConnection)};
    /* The driver has opened a connection of its own, which it tells nobody of. */
    if (!native->connection) {
        if (!default_connection)
            default_connection = found.xcb_connect(NULL, NULL);
        return default_connection;
    }
    if (native->system == NATIVE_XCB)
        return native->connection;
    return found.XGetXCBConnection || gltap_library_load("libX11-xcb.so.1", bridge, 1)
               ? found.XGetXCBConnection(native->connection)
               : NULL;
}

/* A hash of the server's address, and never 0. */
static uint32_t identify(xcb_connection_t *connection) {
    uint8_t address[sizeof(struct sockaddr_storage)] = {0};
    socklen_t size = sizeof address;
    getpeername(found.xcb_get_file_descriptor(connection), (void *)address, &size);
    uint32_t hash = 0;
    for (size_t i = 0; i < sizeof address; i++)
        hash = hash * 31 + address[i];
    return hash | 1;
}

/* NULL after an error. The caller frees it. */
static void *await_reply(const struct x_server *server, unsigned request) {
    xcb_generic_error_t *error = NULL;
    void *reply = found.xcb_wait_for_reply(server->connection, request, &error);
    free(error);
    return reply;
}

void x_server_reset(void) {
    default_connection = NULL;
}

void x_server_open(struct x_server *server, const struct native *native) {
    *server = (struct x_server){0};
    xcb_connection_t *connection = native->x_window && load() ? connection_of(native) : NULL;
    if (!connection || found.xcb_connection_has_error(connection))
        return;
    server->connection = connection;
    server->identity = identify(connection);
    unsigned requests[X_ATOMS];
    for (int i = 0; i < X_ATOMS; i++)
        requests[i] =
            found.xcb_intern_atom(connection, false, (uint16_t)strlen(atom_names[i]), atom_names[i])
                .sequence;
    for (int i = 0; i < X_ATOMS; i++) {
        xcb_intern_atom_reply_t *reply = await_reply(server, requests[i]);
        server->atoms[i] = reply ? reply->atom : XCB_NONE;
        free(reply);
    }
}

/* The root and a window manager's frames belong to other clients, and an id says whose it is. */
uint32_t x_server_find_top(const struct x_server *server, uint32_t window) {
    const uint32_t client_bits = ~found.xcb_get_setup(server->connection)->resource_id_mask;
    for (;;) {
        xcb_query_tree_reply_t *tree =
            await_reply(server, found.xcb_query_tree(server->connection, window).sequence);
        const uint32_t parent = tree ? tree->parent : XCB_NONE;
        free(tree);
        if (!parent || (parent ^ window) & client_bits)
            return window;
        window = parent;
    }
}

/* ---- Questions ---- */

static unsigned ask_for(const struct x_server *server, uint32_t window, uint32_t property) {
    return found
        .xcb_get_property(server->connection, false, window, property, XCB_ATOM_ANY, 0,
                          CHANNEL_TITLE / 4)
        .sequence;
}

void x_server_ask(const struct x_server *server, uint32_t window, uint32_t top,
                  struct x_question *question) {
    unsigned *requests = question->requests;
    requests[ATTRIBUTES] = found.xcb_get_window_attributes(server->connection, window).sequence;
    requests[GEOMETRY] = found.xcb_get_geometry(server->connection, window).sequence;
    requests[TOP_ATTRIBUTES] = found.xcb_get_window_attributes(server->connection, top).sequence;
    requests[TYPES] = ask_for(server, top, server->atoms[TYPE]);
    requests[STATES] = ask_for(server, top, server->atoms[STATE]);
    requests[LEADER] = ask_for(server, top, XCB_ATOM_WM_TRANSIENT_FOR);
    requests[NAME] = ask_for(server, top, server->atoms[TITLE]);
    requests[OLD_NAME] = ask_for(server, top, XCB_ATOM_WM_NAME);
    question->open = true;
    found.xcb_flush(server->connection);
}

void x_server_withdraw(const struct x_server *server, struct x_question *question) {
    for (int i = 0; question->open && i < X_REQUESTS; i++)
        found.xcb_discard_reply(server->connection, question->requests[i]);
    question->open = false;
}

/* ---- Answers ---- */

static uint32_t length_of(const xcb_get_property_reply_t *property, int bits) {
    return property && property->format == bits ? property->value_len : 0;
}

static bool lists(const xcb_get_property_reply_t *property, uint32_t atom) {
    for (uint32_t i = 0; i < length_of(property, 32); i++) {
        if (((const uint32_t *)(property + 1))[i] == atom)
            return true;
    }
    return false;
}

/* Menus bypass the window manager, but so do old games when they fill a screen or one monitor. */
static enum window_role role_of_unmanaged(const struct x_server *server,
                                          const struct window_facts *facts) {
    const xcb_screen_t *screen =
        found.xcb_setup_roots_iterator(found.xcb_get_setup(server->connection)).data;
    if (facts->width >= screen->width_in_pixels && facts->height >= screen->height_in_pixels)
        return ROLE_MAIN;
    return facts->width >= 640 && facts->height >= 480 ? ROLE_SECONDARY : ROLE_ACCESSORY;
}

static enum window_role role_of(const struct x_server *server, void *const *replies,
                                const struct window_facts *facts) {
    for (int type = FIRST_ACCESSORY; type < X_ATOMS; type++) {
        if (lists(replies[TYPES], server->atoms[type]))
            return ROLE_ACCESSORY;
    }
    if (lists(replies[TYPES], server->atoms[SPLASH]) ||
        lists(replies[TYPES], server->atoms[DIALOG]))
        return ROLE_SECONDARY;
    const xcb_get_window_attributes_reply_t *top = replies[TOP_ATTRIBUTES];
    if (top && top->override_redirect)
        return role_of_unmanaged(server, facts);
    return length_of(replies[LEADER], 32) && !lists(replies[TYPES], server->atoms[NORMAL])
               ? ROLE_SECONDARY
               : ROLE_MAIN;
}

/* WM_NAME should be Latin-1, but many programs put UTF-8 there. */
static bool is_latin_1(const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i + 1 < length; i++) {
        if (bytes[i] >= 0xc2 && (bytes[i + 1] & 0xc0) == 0x80)
            return false;
    }
    return true;
}

static void read_title(void *const *replies, char title[CHANNEL_TITLE]) {
    const bool old = !length_of(replies[NAME], 8);
    const xcb_get_property_reply_t *property = replies[old ? OLD_NAME : NAME];
    const size_t length = length_of(property, 8);
    if (!length)
        return;
    const uint8_t *bytes = (const uint8_t *)(property + 1);
    const bool widen = old && is_latin_1(bytes, length);
    size_t used = 0;
    /* Stop before a character that might not fit. */
    for (size_t i = 0; i < length && used < CHANNEL_TITLE - (bytes[i] < 0xc0 ? 2 : 4); i++) {
        if (widen && bytes[i] >= 0x80) {
            title[used++] = (char)(0xc0 | bytes[i] >> 6);
            title[used++] = (char)(bytes[i] & 0xbf);
        } else {
            title[used++] = (char)bytes[i];
        }
    }
}

bool x_server_answer(const struct x_server *server, struct x_question *question, bool wait,
                     struct window_facts *facts) {
    enum { LAST = X_REQUESTS - 1 };
    void *replies[X_REQUESTS] = {0};
    xcb_generic_error_t *error = NULL;
    if (wait)
        replies[LAST] = await_reply(server, question->requests[LAST]);
    else if (!found.xcb_poll_for_reply(server->connection, question->requests[LAST], &replies[LAST],
                                       &error))
        return false;
    /* Replies come in order, so the others are here. */
    for (int i = 0; i < LAST; i++) {
        free(error);
        error = NULL;
        found.xcb_poll_for_reply(server->connection, question->requests[i], &replies[i], &error);
    }
    free(error);
    question->open = false;

    *facts = (struct window_facts){0};
    const xcb_get_window_attributes_reply_t *attributes = replies[ATTRIBUTES];
    const xcb_get_geometry_reply_t *geometry = replies[GEOMETRY];
    if (geometry) {
        facts->width = geometry->width;
        facts->height = geometry->height;
    }
    facts->mapped = attributes && attributes->map_state != XCB_MAP_STATE_UNMAPPED;
    facts->shown = attributes && attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
                   !lists(replies[STATES], server->atoms[MINIMISED]);
    facts->role = role_of(server, replies, facts);
    read_title(replies, facts->title);
    for (int i = 0; i < X_REQUESTS; i++)
        free(replies[i]);
    return true;
}
