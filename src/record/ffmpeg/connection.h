/* One connection to a stream's server, through libavformat. Its calls wait for the network. They
 * return FFmpeg's errors, whose texts hold nothing of the URL. */
#ifndef GLTAP_RECORD_FFMPEG_CONNECTION_H
#define GLTAP_RECORD_FFMPEG_CONNECTION_H

#include "record/address.h"
#include "record/ffmpeg/tracks.h"

#include <libavformat/avformat.h>

struct connection {
    /* Set by the owner. */
    const struct address *address;
    const struct tracks *tracks;
    AVIOInterruptCB interrupt;

    AVFormatContext *format; /* NULL while it is closed */
    bool has_header;
};

/* Whether this FFmpeg has the protocol, and the protocol can carry what the encoder makes. */
gltap_status gltap_connection_check(const struct address *address, const AVCodec *codec);

/* Once both have been called, nothing that the second's thread does reaches FFmpeg's log. */
void gltap_connection_mute_log(void);
void gltap_connection_mute_thread(void);

/* Close it after a failure too. */
int gltap_connection_open(struct connection *connection);
/* Leaves the packet empty. */
int gltap_connection_write(struct connection *connection, AVPacket *packet);
void gltap_connection_close(struct connection *connection);

#endif
