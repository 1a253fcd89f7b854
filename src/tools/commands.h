/* The subcommands of the gltap program. Each gets its own name as argv[0], and returns the exit
 * status. */
#ifndef GLTAP_TOOLS_COMMANDS_H
#define GLTAP_TOOLS_COMMANDS_H

int record_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int bandwidth_main(int argc, char **argv);
int devices_main(int argc, char **argv);

#endif
