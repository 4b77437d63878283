#include "support/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

NumberText integer_text(int64_t n)
{
    NumberText number = {.text = "-", .length = n < 0};
    uint64_t size = n < 0 ? -(uint64_t)n : (uint64_t)n;
    for (uint64_t rest = size; number.length++, rest >= 10;)
        rest /= 10;
    for (size_t i = number.length; i-- > (n < 0); size /= 10)
        number.text[i] = (char)('0' + size % 10);
    return number;
}

__extension__ typedef unsigned __int128 Wide;

/* The shortest digits of a positive x, and the power of ten that they are multiplied by. All is exact in 128 bits:
 * x·10^k, which has 17 or 18 digits, is m·5^k/2^shift. False outside the range where that fits. */
static bool shortest_digits(double x, uint64_t *digits, int *power)
{
    int exponent;
    uint64_t m = (uint64_t)(frexp(x, &exponent) * 0x1p53);
    int k = 16 - (int)floor((exponent - 1) * 0.30102999566398120), shift = 55 - exponent - k;
    if (k < 0 || k > 31 || shift < 1)
        return false;
    Wide five = 1;
    for (int i = 0; i < k; i++)
        five *= 5;
    /* In quarters of a unit in the last place; below a power of two, the neighbour is half as far. */
    Wide middle = 4 * m * five, above = middle + 2 * five, below = middle - (m == UINT64_C(1) << 52 ? 1 : 2) * five;
    uint64_t low = (uint64_t)(below >> shift) + 1, high = (uint64_t)((above - 1) >> shift), unit = 1;
    for (*power = -k; (low + 9) / 10 <= high / 10; ++*power, unit *= 10) {
        low = (low + 9) / 10;
        high /= 10;
    }
    uint64_t nearest = ((uint64_t)(middle >> (shift - 1)) + unit) / (2 * unit);
    *digits = nearest < low ? low : nearest > high ? high : nearest;
    return true;
}

static void append(NumberText *number, const char *text, size_t length)
{
    memcpy(number->text + number->length, text, length);
    number->length += length;
}

NumberText number_text(double x)
{
    if (fabs(x) <= 0x1p53 && x == (double)(int64_t)x)
        return integer_text((int64_t)x);
    NumberText number = {.text = "-", .length = x < 0};
    uint64_t whole;
    int power;
    /* Large answers are mostly numbers, and printf takes ten times as long to find the shortest. */
    if (!isfinite(x) || !shortest_digits(fabs(x), &whole, &power) || power >= 0) {
        for (int precision = 15; precision <= 17 && (precision == 15 || strtod(number.text, NULL) != x);
             precision++)
            number.length = (size_t)snprintf(number.text, sizeof number.text, "%.*g", precision, x);
        return number;
    }
    NumberText digits = integer_text((int64_t)whole);
    int point = (int)digits.length + power;
    size_t before = point > 0 ? (size_t)point : point < -4;
    append(&number, before ? digits.text : "0.0000", before ? before : 2 + (size_t)-point);
    append(&number, ".", before && before < digits.length);
    append(&number, digits.text + before, digits.length - before);
    if (point < -4) {
        NumberText tail = integer_text(point - 1);
        append(&number, "e", 1);
        append(&number, tail.text, tail.length);
    }
    return number;
}

size_t number_text_bound(double x)
{
    double size = fabs(x);
    if (!(size < 1e9))
        return sizeof "-1.2345678901234567e-100" - 1;
    size_t length = 1U + (x < 0);
    for (uint32_t whole = (uint32_t)size; whole >= 10; whole /= 10)
        length++;
    if (size == (uint32_t)size)
        return length;
    if ((double)(int64_t)(size * 1000 + 0.5) / 1000 == size)
        return length + strlen(".123");
    if ((double)(int64_t)(size * 1e6 + 0.5) / 1e6 == size)
        return length + strlen(".123456");
    return length + (size >= 0.1 ? strlen(".12345678901234567") : strlen(".1234567890123456e-100"));
}

int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

NumberText percent_text(double share)
{
    /* The shares 0 and 1 hold only up to the solver's error. */
    NumberText percent = {">99.9"};
    if (!(share >= 0.9995 && share < 1 - 1e-12))
        snprintf(percent.text, sizeof percent.text, fabs(share) < 1e6 ? "%.1f" : "%.2e",
                 fabs(share) < 0.0005 ? 0 : 100 * share);
    percent.length = strlen(percent.text);
    return percent;
}

int setting_digits(double x) { return x > 0.9999 && x < 1 ? 15 : 4; }
