/* A clip with sound, at 30 frames a second, for the tests of replays and streams. Frame n has
 * judge_colour(n), and a beep sounds while n % 30 is from 15 to 20. */
#ifndef TEST_RECORD_SHOW_H
#define TEST_RECORD_SHOW_H

#include "clip.h"

enum { SHOW_RATE = 30 };

/* Adds the offline clock, the rate and the sound to `config`. Unless that has options of its own,
 * every 15th frame is a key frame. `path` may be NULL. */
void show_open(struct clip *clip, const char *path, gltap_record_config config, int side);

/* Writes the next `count` frames, with their sound. */
void show_write(struct clip *clip, int count);

gltap_record_stats show_stats(const struct clip *clip);

/* The number, modulo 256, of a frame. */
int show_number(const struct decoded *decoded, int frame);

/* Fails the test unless the file starts on a key frame, its frames are in a row, and each beep
 * comes within 30 ms of its frame. Gives the first frame's number, and returns how many there are.
 */
int show_judge(const char *path, int *first);

#endif
