/* The three commands, on fake.h's machine. */
#include "tools/commands.h"

#include <string.h>

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    if (strcmp(argv[1], "doctor") == 0)
        return doctor_main(argc - 1, argv + 1);
    if (strcmp(argv[1], "bandwidth") == 0)
        return bandwidth_main(argc - 1, argv + 1);
    return devices_main(argc - 1, argv + 1);
}
