#include <stdbool.h>
#include <string.h>

#include "results/latex.h"

typedef struct {
    const char *character, *command;
} Spelling;

/* clang-format off */
/* Each is written in braces, so that no [ or * is taken for an argument of the row before. */
static const Spelling in_text[] = {
    {"#", "\\#"}, {"%", "\\%"}, {"&", "\\&"}, {"_", "\\_"}, {"$", "\\char36"}, {"{", "$\\{$"}, {"}", "$\\}$"},
    {"~", "\\~{}"}, {"^", "\\^{}"}, {"\"", "\\texttt{\\char34}"}, {"[", "["}, {"]", "]"}, {"*", "*"},
    {"`", "`"}, {"ß", "\\ss"}, {"æ", "\\ae"}, {"Æ", "\\AE"}, {"œ", "\\oe"}, {"Œ", "\\OE"}, {"ø", "\\o"},
    {"Ø", "\\O"}, {"ł", "\\l"}, {"Ł", "\\L"}, {"ı", "\\i"}, {"–", "--"}, {"—", "---"}, {"‘", "`"}, {"’", "'"},
    {"“", "``"}, {"”", "''"}, {"…", "\\ldots"},
    {0},
};

static const Spelling in_mathematics[] = {
    {"α", "\\alpha"}, {"β", "\\beta"}, {"γ", "\\gamma"}, {"δ", "\\delta"}, {"ε", "\\varepsilon"},
    {"ϵ", "\\epsilon"}, {"ζ", "\\zeta"}, {"η", "\\eta"}, {"θ", "\\theta"}, {"ϑ", "\\vartheta"}, {"ι", "\\iota"},
    {"κ", "\\kappa"}, {"λ", "\\lambda"}, {"μ", "\\mu"}, {"ν", "\\nu"}, {"ξ", "\\xi"}, {"π", "\\pi"},
    {"ρ", "\\rho"}, {"σ", "\\sigma"}, {"ς", "\\varsigma"}, {"τ", "\\tau"}, {"υ", "\\upsilon"},
    {"φ", "\\varphi"}, {"ϕ", "\\phi"}, {"χ", "\\chi"}, {"ψ", "\\psi"}, {"ω", "\\omega"}, {"Γ", "\\Gamma"},
    {"Δ", "\\Delta"}, {"Θ", "\\Theta"}, {"Λ", "\\Lambda"}, {"Ξ", "\\Xi"}, {"Π", "\\Pi"}, {"Σ", "\\Sigma"},
    {"Υ", "\\Upsilon"}, {"Φ", "\\Phi"}, {"Ψ", "\\Psi"}, {"Ω", "\\Omega"}, {"ο", "o"}, {"µ", "\\mu"},
    {"×", "\\times"}, {"±", "\\pm"}, {"−", "-"}, {"·", "\\cdot"}, {"≤", "\\leq"}, {"≥", "\\geq"},
    {"≠", "\\neq"}, {"≈", "\\approx"}, {"∞", "\\infty"}, {"→", "\\rightarrow"}, {"←", "\\leftarrow"},
    {"∇", "\\nabla"}, {"√", "\\surd"}, {"∈", "\\in"}, {"‖", "\\|"}, {"ℓ", "\\ell"}, {"°", "^\\circ"},
    {"′", "'"}, {"⁻", "^-"}, {"<", "<"}, {">", ">"}, {"|", "|"}, {"\\", "\\backslash"}, {"Α", "\\mathrm{A}"},
    {"Β", "\\mathrm{B}"}, {"Ε", "\\mathrm{E}"}, {"Ζ", "\\mathrm{Z}"}, {"Η", "\\mathrm{H}"},
    {"Ι", "\\mathrm{I}"}, {"Κ", "\\mathrm{K}"}, {"Μ", "\\mathrm{M}"}, {"Ν", "\\mathrm{N}"},
    {"Ο", "\\mathrm{O}"}, {"Ρ", "\\mathrm{P}"}, {"Τ", "\\mathrm{T}"}, {"Χ", "\\mathrm{X}"},
    {0},
};

static const Spelling accents[] = {
    {"\u0300", "`"}, {"\u0301", "'"}, {"\u0302", "^"}, {"\u0303", "~"}, {"\u0304", "="}, {"\u0306", "u"},
    {"\u0307", "."}, {"\u0308", "\""}, {"\u030A", "r"}, {"\u030B", "H"}, {"\u030C", "v"}, {"\u0323", "d"},
    {"\u0327", "c"},
    {0},
};
/* clang-format on */

static const char *spelling(const Spelling *table, gunichar character)
{
    while (table->character && g_utf8_get_char(table->character) != character)
        table++;
    return table->command;
}

static bool write_script_digit(GString *out, gunichar character)
{
    gunichar plain[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    bool is_lowered = character >= 0x2080 && character <= 0x2089,
         is_raised = g_utf8_strchr("⁰¹²³⁴⁵⁶⁷⁸⁹", -1, character);
    if ((!is_lowered && !is_raised) || !g_unichar_fully_decompose(character, true, plain, G_N_ELEMENTS(plain)))
        return false;
    g_string_append_printf(out, "${}%c%c$", is_raised ? '^' : '_', (char)plain[0]);
    return true;
}

/* False, with nothing written, if LaTeX has no way to print it. */
static bool write_character(GString *out, gunichar character)
{
    gunichar letter, accent;
    if (spelling(in_text, character)) {
        g_string_append_printf(out, "{%s}", spelling(in_text, character));
    } else if (spelling(in_mathematics, character)) {
        g_string_append_printf(out, "{$%s$}", spelling(in_mathematics, character));
    } else if (g_unichar_isspace(character) || g_unichar_iscntrl(character)) {
        g_string_append_c(out, ' ');
    } else if (character < 0x80) {
        g_string_append_c(out, (char)character);
    } else if (g_unichar_decompose(character, &letter, &accent) && spelling(accents, accent)) {
        g_autoptr(GString) inner = g_string_new(NULL);
        /* Text accents take no mathematics, which Greek letters are here. */
        if (!write_character(inner, letter) || strchr(inner->str, '$'))
            return false;
        g_string_append_printf(out, "\\%s{%s}", spelling(accents, accent), inner->str);
    } else {
        return write_script_digit(out, character);
    }
    return true;
}

void latex_text(GString *out, const char *text)
{
    /* Some systems write an accent apart from its letter. */
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    for (const char *at = composed; at && *at; at = g_utf8_next_char(at)) {
        if (!write_character(out, g_utf8_get_char(at)))
            g_string_append_printf(out, "\\texttt{U+%04X}", g_utf8_get_char(at));
        /* TeX would join such a pair into a dash or a quotation mark. */
        if (at[0] == at[1] && strchr("-',", at[0]))
            g_string_append(out, "{}");
    }
}
