/* Questions to the X server about windows. They go through XCB on the program's own connection, so
 * they follow its requests, and no error reaches its handler. One thread at a time may call. */
#ifndef GLTAP_HOOK_X_SERVER_H
#define GLTAP_HOOK_X_SERVER_H

#include "tools/hook/channel.h"
#include "tools/hook/swap.h"

enum { X_ATOMS = 15, X_REQUESTS = 8 };

struct x_server {
    struct xcb_connection_t *connection; /* NULL if there is none to ask */
    uint32_t identity;                   /* the same in each process that uses this server */
    uint32_t atoms[X_ATOMS];
};

struct x_question {
    bool open;
    unsigned requests[X_REQUESTS];
};

enum window_role {
    ROLE_MAIN,
    ROLE_SECONDARY, /* a dialog or a splash screen */
    ROLE_ACCESSORY, /* a menu, a tooltip or a tool window */
};

struct window_facts {
    bool shown;
    bool mapped; /* it would be shown if the windows that hold it were */
    enum window_role role;
    int width, height;
    char title[CHANNEL_TITLE];
};

/* Forgets the parent's connection, in the child of a fork. */
void x_server_reset(void);

/* These two wait for the server. */
void x_server_open(struct x_server *server, const struct native *native);
/* The window that holds this one, and that has its title and its type. */
uint32_t x_server_find_top(const struct x_server *server, uint32_t window);

/* Sends a question and does not wait. It must then be answered or withdrawn. */
void x_server_ask(const struct x_server *server, uint32_t window, uint32_t top,
                  struct x_question *question);
/* False if the answer has yet to come, and `wait` is false. What is no window is not shown. */
bool x_server_answer(const struct x_server *server, struct x_question *question, bool wait,
                     struct window_facts *facts);
void x_server_withdraw(const struct x_server *server, struct x_question *question);

#endif
