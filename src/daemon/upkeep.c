/* The commands that look after a data folder. */
#include "store/upkeep.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "daemon/settings.h"
#include "http/access.h"
#include "store/folder_lock.h"

int backup_command(int argc, char **argv)
{
    g_auto(Settings) settings = {0};
    g_autoptr(GError) error = NULL;
    if (!settings_read(&settings, false, &argc, &argv, "FOLDER",
                       "Makes FOLDER a consistent copy of the data folder, while the server may run.\nTo restore "
                       "it, serve it with --data FOLDER."))
        return EXIT_MISUSE;
    if (argc != 2) {
        fputs("dynpg: name one folder for the backup, as in \"dynpg backup /backups/monday\"\n", stderr);
        return EXIT_MISUSE;
    }
    umask(077);
    return store_back_up(settings.data, argv[1], &error) ? EXIT_SUCCESS : report(error);
}

int check_command(int argc, char **argv)
{
    g_auto(Settings) settings = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *contents = NULL;
    if (!settings_read(&settings, false, &argc, &argv, NULL,
                       "Reads the whole data folder, and says whether it is sound. The server may run."))
        return EXIT_MISUSE;
    if (!store_verify(settings.data, &contents, &error))
        return report(error);
    return printf("%s is sound: %s\n", settings.data, contents) < 0;
}

int token_command(int argc, char **argv)
{
    g_auto(Settings) settings = {0};
    g_autoptr(GError) error = NULL;
    Digest token;
    if (!settings_read(&settings, false, &argc, &argv, NULL,
                       "Writes a new admin.token and prints it. The old one stops working at once."))
        return EXIT_MISUSE;
    if (!folder_check_host(settings.data, &error) || !access_replace_admin_token(settings.data, &token, &error))
        return report(error);
    return puts(token.text) < 0;
}
