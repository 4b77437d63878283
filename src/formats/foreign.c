#include "formats/foreign.h"

#define AS_TABLE "write a CSV file with the columns state, action, next, probability and reward"
#define AS_CSV "this is a spreadsheet's own file; save it as \"CSV UTF-8\""
#define AS_NPZ "save its arrays with np.savez(\"m.npz\", P=P, R=R)"

typedef struct {
    const char *mark, *advice;
} Kind;

/* Patterns for the first bytes. */
static const Kind by_head[] = {
    {"\\AMATLAB \\d", "this is a MATLAB file; load it with scipy.io.loadmat, and " AS_NPZ},
    {"\\A\\x89HDF", "this is an HDF5 file; load it with h5py, and " AS_NPZ},
    {"\\A\\x93NUMPY", "this is a single NumPy array, and a model needs rewards too; " AS_NPZ},
    {"\\A\\x80[\\x02-\\x05]", "this is a Python pickle, which could run code; load it yourself, and " AS_NPZ},
    {"\\A\\xD0\\xCF\\x11\\xE0", AS_CSV},
    {"\\APAR1", "this is a Parquet file; load it with pandas, and write it with to_csv"},
    {"\\A(RD[XA]\\d\\n|X\\n\\z)", "this is R's own file; load it, and write its table with write.csv"},
    {"\\A\\{\\s*['(\\d]", "this is a dictionary as Python prints it; write it with json.dump"},
    {"<pomdpx\\b",
     "this is POMDPX, whose states are factored; convert it to Cassandra's flat .POMDP, or " AS_TABLE},
    {"^[ \\t]*(endmodule\\b|module[ \\t]+\\w+[ \\t]*\\r?$)",
     "this is a PRISM program; have PRISM export its transitions and rewards, join the two, and " AS_TABLE},
    {"\\A(#.*\\n)*\\d+ \\d+ \\d+\\r?\\n\\d+ \\d+ \\d+ [\\d.]+",
     "this is PRISM's list of transitions; join it with the rewards, and " AS_TABLE},
    {"^numStates[ \\t]+\\d",
     "this is a numStates file; from its lines \"transition s a next reward probability\", " AS_TABLE
     ", and give its discount as ?gamma="},
    {"^( *+([^\\s,;|:]++ ++){3,}+[-+.\\deE]++ *+\\r?\\n){2}",
     "the table's columns are separated by spaces; save it with commas or tabs between them"},
};

/* A member of the zip. */
static const Kind by_member[] = {
    {"[Content_Types].xml", AS_CSV},
    {"content.xml", AS_CSV},
    {"indptr.npy", "this is one of SciPy's sparse matrices; the Python client's export.mdptoolbox writes a list of "
                   "them, with the rewards"},
};

static bool has_arrays(zip_t *zip)
{
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        const char *name = zip_get_name(zip, (zip_uint64_t)i, 0);
        if (name && g_str_has_suffix(name, ".npy"))
            return true;
    }
    return false;
}

const char *foreign_advice(const Source *source)
{
    for (size_t i = 0; source->zip && i < G_N_ELEMENTS(by_member); i++)
        if (zip_name_locate(source->zip, by_member[i].mark, 0) >= 0)
            return by_member[i].advice;
    if (source->zip && !has_arrays(source->zip))
        return "the zip has no NumPy arrays; unpack it and send the model's file, with each transition's reward in "
               "it";
    for (size_t i = 0; i < G_N_ELEMENTS(by_head); i++)
        if (g_regex_match_simple(by_head[i].mark, source->head, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
            return by_head[i].advice;
    return NULL;
}
