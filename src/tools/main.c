/* The gltap program: finds the subcommand and runs it. */
#include "tools/commands.h"
#include "tools/common/options.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct command {
    const char *name, *purpose;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"record", "run a GLX or EGL program, and record its window", record_main},
    {"bench", "measure what each way of reading frames back costs here", bench_main},
    {"doctor", "find out why frames come back slowly, and what fits", doctor_main},
    {"bandwidth", "measure copies to, from and within a GPU", bandwidth_main},
    {"devices", "list the GPUs, and name the best", devices_main},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_help(FILE *out) {
    fputs("Usage: gltap COMMAND [OPTION]...\n"
          "       gltap --help | --version\n\nCommands:\n",
          out);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].purpose);
    fputs("\n`gltap COMMAND --help` lists a command's options.\n", out);
}

static int run_command(int argc, char **argv) {
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (strcasecmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    }
    warnx("'%s' is not a command; `gltap --help` lists them", argv[0]);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *first = argv[1];
    if (strcmp(first, "help") == 0 && argc > 2) {
        char help[] = "--help";
        return run_command(2, (char *[]){argv[2], help, NULL});
    }
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0)
        print_help(stdout);
    else if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0)
        printf("gltap %s\n", gltap_version());
    else
        return run_command(argc - 1, argv + 1);
    return EXIT_SUCCESS;
}
