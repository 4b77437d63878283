#include "formats/foreign.h"
#include "formats/format.h"
#include "formats/input.h"
#include "support/json_in.h"

/* Each NAME is the NAME_format of a file in this folder. */
#define EACH_WRITABLE_FORMAT(X) X(native) X(csv) X(npz)
#define EACH_FORMAT(X) \
    EACH_WRITABLE_FORMAT(X) X(gymnasium) X(mdptoolbox) X(quantecon) X(cassandra) X(generator) X(columns) X(bridge)

#define DECLARE(name) extern const Format name##_format;
#define ADDRESS(name) &name##_format,
#define NAME(name) #name,

EACH_FORMAT(DECLARE)
static const Format *const formats[] = {EACH_FORMAT(ADDRESS)};
const char *const readable_format_names[] = {"auto", EACH_FORMAT(NAME) NULL};
const char *const writable_format_names[] = {EACH_WRITABLE_FORMAT(NAME) NULL};

const Format *format_to_write(unsigned choice) { return formats[choice]; }

/* A title may begin as JSON does. */
static bool can_hold(const Format *format, const Source *source)
{
    return format->traits & (source->zip ? IN_ZIP : source->json ? IN_JSON : IN_TEXT);
}

/* The format that a file with other names is likely to have. The more its members nest, the more they tell. */
static const Format *resembled(const Input *input)
{
    static const Format *const order[] = {&mdptoolbox_format, &gymnasium_format, &native_format,
                                          &npz_format,        &columns_format,   &csv_format};
    for (size_t i = 0; !input->source->json_error && i < G_N_ELEMENTS(order); i++)
        if (can_hold(order[i], input->source) && order[i]->resembles(input))
            return order[i];
    return NULL;
}

static void refuse_unknown_format(const Input *input, GError **error)
{
    enum { LISTED_MEMBERS = 6 };
    const Source *source = input->source;
    g_autofree char *names = join_choices(readable_format_names + 1);
    g_autoptr(GString) members = g_string_new(NULL);
    for (size_t i = 0; i < MIN(input->members.count, LISTED_MEMBERS); i++)
        g_string_append_printf(members, "%s%.40s", i ? ", " : "", input->members.at[i].text);
    if (source->json_error)
        g_propagate_error(error, g_error_copy(source->json_error));
    else if (source->json || source->zip)
        (void)invalid(error,
                      "the members {%s%s} fit none of the formats %s; name one with ?format= to hear what it lacks",
                      members->str, input->members.count > LISTED_MEMBERS ? ", …" : "", names);
    else
        (void)malformed(error,
                        "the body is not JSON, not a zip, and has neither a table such as "
                        "state,action,next,probability,reward nor Cassandra's keywords. The formats are %s",
                        names);
}

static const Format *detect(const Input *input, GError **error)
{
    const Format *found = NULL;
    const char *fitting[G_N_ELEMENTS(formats) + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (can_hold(formats[i], input->source) && formats[i]->fits(input)) {
            found = formats[i];
            fitting[count++] = found->name;
        }
    if (count == 1)
        return found;
    g_autofree char *names = join_choices(fitting);
    const char *advice = foreign_advice(input->source);
    if (count > 1)
        (void)invalid_field(error, "format", "the body could be %s; say which with ?format=", names);
    else if (advice)
        (void)invalid(error, "%s", advice);
    else if (!(found = resembled(input)))
        refuse_unknown_format(input, error);
    return count ? NULL : found;
}

const Format *format_to_read(unsigned choice, const Input *input, GError **error)
{
    if (!choice)
        return detect(input, error);
    const Source *source = input->source;
    const Format *chosen = formats[choice - 1];
    /* To its user, any layout of arrays is an npz file. */
    const Format *layout = chosen == &npz_format && source->zip ? detect(input, NULL) : NULL;
    if (can_hold(chosen, source))
        return layout ? layout : chosen;
    if (source->json_error && chosen->traits & IN_JSON)
        g_propagate_error(error, g_error_copy(source->json_error));
    else
        (void)fail_field(error, PROBLEM_MALFORMED, "format", "the body is %s, so it cannot be %s",
                         source->zip    ? "a zip"
                         : source->json ? "JSON"
                                        : "neither JSON nor a zip",
                         chosen->name);
    return NULL;
}
