// Files that the user has chosen or dropped, and may change on disk afterwards.

/** Enough for the directory at the end of a bundle's zip. */
const TAIL_BYTES = 4096;

/** @typedef {{file: File, entry?: FileSystemFileEntry}} Source only what was dropped has an entry */

/** @param {File} file */
export const isBundle = async (file) =>
    (await file.slice(0, 2).text()) === 'PK' && (await file.slice(-TAIL_BYTES).text()).includes('manifest.npy');

/**
 * The file as it is on disk now. Once it has changed, Firefox still gives its old length, which would cut it short, and
 * Chromium reads it again only if it was dropped.
 * @param {Source} source @returns {Promise<File | undefined>} nothing if the user has to choose it again
 */
export async function reread({ file, entry }) {
    try {
        const found = entry ? await new Promise((resolve, reject) => entry.file(resolve, reject)) : file;
        return new File([await new Response(found.stream()).blob()], file.name);
    } catch {
        return undefined;
    }
}
