#include "formats/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

NumberText number_text(double x)
{
    if (fabs(x) <= 0x1p53 && x == (double)(int64_t)x)
        return integer_text((int64_t)x);
    NumberText number;
    for (int digits = 15; digits <= 17; digits++) {
        number.length = (size_t)snprintf(number.text, sizeof number.text, "%.*g", digits, x);
        if (digits == 17 || strtod(number.text, NULL) == x)
            break;
    }
    return number;
}
