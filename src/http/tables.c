/* Results as CSV that pandas and R read as it is. */
#include "formats/cells.h"
#include "http/routes.h"
#include "support/number.h"

/* Only a missing number is an empty cell, and no row starts with one. */
static GString *separate(GString *out)
{
    return out->len && out->str[out->len - 1] != '\n' ? g_string_append_c(out, ',') : out;
}

void csv_number(GString *out, double x) { g_string_append(separate(out), isfinite(x) ? number_text(x).text : ""); }

void csv_label(GString *out, Label label) { cell_write_label(separate(out), label); }

bool csv_end_row(Request *request, GString *out) { return reply_spill(request, g_string_append_c(out, '\n')); }

bool reply_csv(Request *request, const char *part, GString *out)
{
    return reply_text(request, MHD_HTTP_OK, "text/csv; charset=utf-8", out) && reply_name(request, part, "csv");
}

static void write_value(GString *out, const json_t *value)
{
    g_autofree char *text =
        json_is_number(value) || json_is_null(value) || json_is_string(value) ? NULL : json_to_text(value);
    if (json_is_string(value) || text)
        csv_label(out, (Label){.text = text ? text : json_string_value(value)});
    else
        csv_number(out, json_is_number(value) ? json_number_value(value) : NAN);
}

static void write_row(GString *out, const json_t *row, bool is_header)
{
    const char *name, *inner_name;
    json_t *value, *inner;
    json_object_foreach ((json_t *)row, name, value) {
        g_autoptr(json_t) members = json_is_object(value) ? json_incref(value) : json_pack("{sO}", "", value);
        json_object_foreach (members, inner_name, inner) {
            g_autofree char *title = is_header ? g_strconcat(name, *inner_name ? "." : "", inner_name, NULL) : NULL;
            if (title)
                csv_label(out, (Label){.text = title});
            else
                write_value(out, inner);
        }
    }
}

void csv_rows(Request *request, GString *out, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        write_row(out, json_array_get(rows, i), false);
        csv_end_row(request, out);
    }
}

bool reply_rows_as_csv(Request *request, const char *part, const json_t *rows)
{
    GString *out = g_string_new(NULL);
    write_row(out, json_array_get(rows, 0), true);
    csv_end_row(request, out);
    csv_rows(request, out, rows);
    return reply_csv(request, part, out);
}
