#include "cli/quantities.h"

#include "support/number.h"

static const Quantity absent = {"-"};

static G_GNUC_PRINTF(1, 2) Quantity written(const char *format, ...)
{
    Quantity quantity;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(quantity.text, sizeof quantity.text, format, arguments);
    va_end(arguments);
    return quantity;
}

Quantity quantity_gap(const json_t *gap)
{
    if (!json_is_number(gap))
        return absent;
    double x = json_number_value(gap);
    return x == 0 || (fabs(x) >= 99.95 && fabs(x) < 1e9) ? written("%.0f", x) : written("%#.3g", x);
}

Quantity quantity_value(const json_t *value)
{
    if (!json_is_number(value))
        return absent;
    double x = json_number_value(value);
    return fabs(x) >= 1e5 && fabs(x) < 1e9 ? written("%.0f", x) : written("%.6g", x);
}

Quantity quantity_share(const json_t *share)
{
    return json_is_number(share) ? written("%s%%", percent_text(json_number_value(share)).text) : absent;
}

Quantity quantity_count(const json_t *count)
{
    if (!json_is_number(count))
        return absent;
    double x = json_number_value(count);
    return x < 1e12 ? written("%.0f", x) : written("%.2e", x);
}

Quantity quantity_bytes(const json_t *bytes)
{
    if (!json_is_number(bytes))
        return absent;
    double x = json_number_value(bytes);
    return x < 1e6   ? written("%.0f kB", ceil(x / 1e3))
           : x < 1e9 ? written("%.1f MB", x / 1e6)
                     : written("%.1f GB", x / 1e9);
}

Quantity quantity_widths(const json_t *widths)
{
    if (!json_is_array(widths))
        return absent;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(widths); i++)
        g_string_append_printf(text, "%s%.0f", i ? "x" : "", json_number_value(json_array_get(widths, i)));
    return written("%s", text->len ? text->str : "linear");
}
