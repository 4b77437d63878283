#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

bool terminal_can_redraw(int descriptor) { return isatty(descriptor) && g_strcmp0(getenv("TERM"), "dumb") != 0; }

bool terminal_has_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return terminal_can_redraw(descriptor) && !(refusal && refusal[0]);
}

char *harmless(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        /* Among the format characters are those that turn the direction of writing. */
        if (g_unichar_iscntrl(letter) || (g_unichar_type(letter) == G_UNICODE_FORMAT && letter <= 0xFFFF))
            g_string_append_printf(safe, "\\u%04x", letter);
        else
            g_string_append_unichar(safe, letter);
    }
    return g_string_free(safe, false);
}

void print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments), *safe = harmless(text);
    va_end(arguments);
    fprintf(out, "%s\n", safe);
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iszerowidth(g_utf8_get_char(text)) ? 0 : 1 + g_unichar_iswide(g_utf8_get_char(text));
    return width;
}
