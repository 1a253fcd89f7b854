/* One Wayland window, with a current GLES context. Any failure ends the program. */
#ifndef TEST_DRIVERS_WINDOW_H
#define TEST_DRIVERS_WINDOW_H

void window_open(int width, int height);
/* As a toolkit does when the compositor asks. The driver decides when the buffers follow. */
void window_resize(int width, int height);
void window_swap(void);
void window_close(void);

#endif
