#include "formats/format.h"
#include "support/json_in.h"

/* Each NAME is the NAME_format of a file in this folder. */
#define EACH_WRITABLE_FORMAT(X) X(native) X(csv) X(npz)
#define EACH_FORMAT(X) EACH_WRITABLE_FORMAT(X) X(gymnasium) X(mdptoolbox) X(quantecon) X(cassandra) X(generator)

#define DECLARE(name) extern const Format name##_format;
#define ADDRESS(name) &name##_format,
#define NAME(name) #name,

EACH_FORMAT(DECLARE)
static const Format *const formats[] = {EACH_FORMAT(ADDRESS)};
const char *const readable_format_names[] = {"auto", EACH_FORMAT(NAME) NULL};
const char *const writable_format_names[] = {EACH_WRITABLE_FORMAT(NAME) NULL};

const Format *format_to_write(unsigned choice) { return formats[choice]; }

static void refuse(const Source *source, const char *const *fitting, GError **error)
{
    g_autofree char *names = join_choices(fitting[0] ? fitting : readable_format_names + 1);
    g_autofree char *members = source_member_names(source);
    if (fitting[0])
        (void)invalid_field(error, "format", "the body could be %s; say which with ?format=", names);
    else if (source->json_error)
        g_propagate_error(error, g_error_copy(source->json_error));
    else if (members)
        (void)invalid(error,
                      "the members {%s} fit none of the formats %s; name one with ?format= to hear what it lacks",
                      members, names);
    else
        (void)malformed(error,
                        "the body is not JSON, not a zip, and has neither a CSV header such as "
                        "state,action,next,probability,reward "
                        "nor Cassandra's keywords. The formats are %s",
                        names);
}

const Format *format_to_read(unsigned choice, const Source *source, GError **error)
{
    /* To its user, any of the three layouts is an npz file. */
    bool is_any_npz = choice && formats[choice - 1] == &npz_format && source->zip;
    const Format *found = NULL;
    const char *fitting[G_N_ELEMENTS(formats) + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; (!choice || is_any_npz) && i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->fits(source)) {
            found = formats[i];
            fitting[count++] = found->name;
        }
    if (count == 1)
        return found;
    if (!choice) {
        refuse(source, fitting, error);
        return NULL;
    }
    found = formats[choice - 1];
    bool is_text = found == &csv_format || found == &cassandra_format;
    bool takes_zip = found == &npz_format || found == &mdptoolbox_format || found == &quantecon_format;
    if (source->zip ? takes_zip : is_text || (source->json && found != &npz_format))
        return found;
    if (source->json_error && found != &npz_format)
        g_propagate_error(error, g_error_copy(source->json_error));
    else
        (void)fail_field(error, PROBLEM_MALFORMED, "format", "the body is %s, so it cannot be %s",
                         source->zip    ? "a zip"
                         : source->json ? "JSON"
                                        : "neither JSON nor a zip",
                         found->name);
    return NULL;
}
