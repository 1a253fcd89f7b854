/* A GLFW program that knows nothing of gltap, and times its own frames.
 *
 *     hook-glfw WIDTH HEIGHT FRAMES [egl] [paced]    paced: 60 frames a second, sleep not counted
 *     hook-glfw WIDTH HEIGHT check                   checks RGBA frames from standard input */
#include "picture.h"
#include "tools/common/timings.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int check(int width, int height) {
    const size_t size = (size_t)width * height * 4;
    uint8_t *pixels = malloc(size);
    int frames = 0, wrong = 0, different = 0, first = -1, last = -1;
    for (; pixels && fread(pixels, size, 1, stdin) == 1; frames++) {
        const int number = picture_read(pixels, width, height, 4);
        /* GLFW swaps a blank frame of its own when it makes the window. */
        wrong += number < last;
        different += number > last;
        first = first < 0 ? number : first;
        last = number > last ? number : last;
    }
    free(pixels);
    printf("%d frames, %d different, numbers %d to %d, %d wrong\n", frames, different, first, last,
           wrong);
    return wrong || !different;
}

static bool has_word(char **words, const char *word) {
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static void on_error(int code, const char *message) {
    warnx("GLFW error 0x%x: %s", (unsigned)code, message);
}

static void run(GLFWwindow *window, int width, int height, int frames, bool paced) {
    static timings times;
    double first = 0, due = 0;
    for (int number = 0; number < frames; number++) {
        const double start = glfwGetTime();
        picture_draw(glfwGetProcAddress, width, height, number);
        glfwSwapBuffers(window);
        glfwPollEvents();
        const double end = glfwGetTime();
        if (number == 0)
            first = end - start;
        else
            timings_add(&times, (int64_t)((end - start) * 1e9));
        due = due + 1.0 / 60 > end ? due + 1.0 / 60 : end;
        if (paced)
            nanosleep(&(struct timespec){.tv_nsec = (long)((due - end) * 1e9)}, NULL);
    }
    printf("frame time at %dx%d: median %.3f ms, p99 %.3f ms over %d frames; first frame %.1f ms\n",
           width, height, (double)timings_percentile(&times, 50) / 1e6,
           (double)timings_percentile(&times, 99) / 1e6, frames - 1, first * 1e3);
}

int main(int argc, char **argv) {
    if (argc < 4)
        errx(2, "give WIDTH HEIGHT FRAMES [egl] [paced], or WIDTH HEIGHT check");
    const int width = (int)strtol(argv[1], NULL, 10), height = (int)strtol(argv[2], NULL, 10);
    if (has_word(argv, "check"))
        return check(width, height);

    glfwSetErrorCallback(on_error);
    if (!glfwInit())
        return 1;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    if (has_word(argv, "egl"))
        glfwWindowHint(GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
    GLFWwindow *window = glfwCreateWindow(width, height, "hook-glfw", NULL, NULL);
    if (!window)
        return 1;
    glfwMakeContextCurrent(window);
    glfwSwapInterval(0);
    run(window, width, height, (int)strtol(argv[3], NULL, 10), has_word(argv, "paced"));
    glfwTerminate();
    return 0;
}
