/* The URL of a stream. All of it but the protocol, host and port may be a secret. */
#ifndef GLTAP_RECORD_ADDRESS_H
#define GLTAP_RECORD_ADDRESS_H

#include <gltap/gltap.h>

enum { LONGEST_URL = 1000 }; /* FFmpeg cuts the parts of a longer one without a word */

enum protocol { PROTOCOL_RTMP, PROTOCOL_SRT, PROTOCOL_RTSP, PROTOCOL_UDP };

struct address {
    enum protocol protocol;
    const char *scheme;
    char url[LONGEST_URL + 1]; /* never put this in a message */
    char shown[128];           /* such as "rtmp://example.org:1935" */
};

gltap_status gltap_address_read(const char *url, struct address *address);

/* Refuses a URL that was given as a file's path. If a folder makes it a true path, it stays one. */
gltap_status gltap_address_check_path(const char *path);

#endif
