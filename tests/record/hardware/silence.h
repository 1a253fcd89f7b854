/* Opens a writer, and fails the test if anything is printed meanwhile. */
#ifndef TEST_RECORD_HARDWARE_SILENCE_H
#define TEST_RECORD_HARDWARE_SILENCE_H

#include "record/clip.h"

#include <libavutil/log.h>

#include <unistd.h>

static inline gltap_status open_in_silence(const char *path, gltap_record_config config,
                                           gltap_writer **writer) {
    FILE *printed = tmpfile();
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(printed), STDERR_FILENO);
    av_log_set_level(AV_LOG_WARNING);
    config.overwrite = true;
    const gltap_status status = gltap_writer_open(path, &config, writer);
    dup2(saved, STDERR_FILENO);
    close(saved);
    char text[1024] = "";
    rewind(printed);
    const size_t size = fread(text, 1, sizeof text - 1, printed);
    fclose(printed);
    if (size)
        fail_msg("it printed: %s", text);
    assert_int_equal(av_log_get_level(), AV_LOG_WARNING);
    return status;
}

/* Fails the test unless the recording silently gets that encoder. */
static inline void expect_encoder(const char *path, gltap_record_config config, const char *name) {
    gltap_writer *writer;
    gltap_record_stats stats;
    assert_ok(open_in_silence(path, config, &writer));
    assert_ok(gltap_writer_get_stats(writer, &stats));
    assert_string_equal(stats.encoder, name);
    gltap_writer_close(writer, NULL);
}

/* Fails the test unless the recording is silently refused, and a file of its name is untouched. */
static inline void expect_refusal(const char *path, gltap_record_config config, gltap_status status,
                                  const char *cause) {
    gltap_writer *writer;
    child_run(0, "echo precious > %s", path);
    judge_error(open_in_silence(path, config, &writer), status, cause);
    assert_int_equal(judge_file_size(path), 9);
}

#endif
