/* cc minimal.c $(pkg-config --cflags --libs gltap glfw3 gl) */
#include <GLFW/glfw3.h>
#include <gltap/gltap.h>
#include <stdio.h>

/* Runs on gltap's thread: hand the pixels to your encoder here. */
static void on_frame(const gltap_frame *frame, void *user) {
    const uint8_t *pixel = frame->planes[0].data; /* RGBA, top row first */
    fprintf(user, "frame %d: %dx%d, first pixel %d %d %d\n", (int)frame->index, frame->width,
            frame->height, pixel[0], pixel[1], pixel[2]);
}

int main(void) {
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = glfwCreateWindow(640, 360, "gltap", NULL, NULL);
    if (!window) {
        fputs("no OpenGL 3.3 window: is there a display?\n", stderr);
        return 1;
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);

    gltap *tap;
    gltap_status status = gltap_create(&(gltap_config){.on_frame = on_frame, .user = stdout}, &tap);

    for (int i = 0; i < 120 && status >= 0 && !glfwWindowShouldClose(window); i++) {
        glClearColor((float)i / 255, 0.4f, 0.8f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        status = gltap_submit(tap, NULL); /* the whole window, before the swap */
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    if (status < 0)
        fprintf(stderr, "gltap: %s\n", gltap_last_error());

    gltap_destroy(tap); /* delivers the last frames, so do it while the context lives */
    glfwTerminate();
    return status < 0;
}
