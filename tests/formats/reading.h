#ifndef TESTS_READING_H
#define TESTS_READING_H

#include "dynpg/solve.h"
#include "formats/npy.h"
#include "formats/upload.h"
#include "support/checks.h"

/* With γ = 0.9 unless the options give another. */
Upload *try_upload(const void *bytes, size_t size, UploadOptions options, GError **error);
Upload *try_arrays(const NpyMember *members, size_t count, UploadOptions options, GError **error);

/* Must succeed. In a text, ` stands for ". */
Upload *upload_bytes(const void *bytes, size_t size);
Upload *upload_text(const char *text);
Upload *upload_with(const char *text, UploadOptions options);

/* The message must have all these words, separated by |. */
void assert_refused(const void *bytes, size_t size, const char *words);
void assert_text_refused(const char *text, const char *words);
void assert_refused_with(const char *text, UploadOptions options, const char *words);

/* The remarks, one after the other, must have all these words, separated by |. NULL stands for no remarks. */
void assert_remarks(const Upload *upload, const char *words);

void assert_same_model(const Upload *a, const Upload *b);

/* V* of the state with this label. */
double optimal_value(const Upload *upload, const char *state);

/* Also checks that it is no larger than the format has forecast. */
GBytes *written(const Upload *upload, const Format *format);

#endif
