/** @import {Server, Stored} from './types.js' */
import { call } from './api.js';
import { sleep } from './events.js';
import { createContext, useContext, useEffect, useRef, useState } from './ui.js';

const LEAST_REST_MS = 300;
const QUERIES = /\?\S*/g;

/** Who is signed in, and a number that grows whenever something changes on the server. */
export const Session = createContext({ server: /** @type {Server} */ ({}), version: 0, connection: 0 });

export const useSession = () => useContext(Session);

/** Whether the user may make things or, given a record, change it. @param {Stored} [record] */
export function useMayChange(record) {
    const { role, user } = useSession().server;
    return role === 'admin' || (role === 'member' && (!record || record.owner === user));
}

/**
 * Fetches a path or a list of them, and again when the version changes or the server comes back. At most one
 * round is under way, a slow one is followed by as long a rest, and the last answer stays on show meanwhile.
 * @param {string | string[] | null} paths
 * @param {unknown} [version]
 * @returns {{data?: any, problem?: Error, isStale?: boolean}} stale while the data is an earlier path's
 */
export function useApi(paths, version) {
    const path = paths && [paths].flat().join(' ');
    const { connection } = useSession();
    const [result, setResult] = useState(/** @type {{path?: string, data?: any, problem?: Error}} */ ({}));
    const refresh = useRef(() => {});
    useEffect(() => {
        const controller = new AbortController();
        const get = (/** @type {string} */ one) => call('GET', one, { signal: controller.signal });
        let wanted = 0;
        refresh.current = async () => {
            if (!path || wanted++) return;
            while (wanted && !controller.signal.aborted) {
                wanted = 1;
                const start = performance.now();
                const next = await (Array.isArray(paths) ? Promise.all(paths.map(get)) : get(path)).then(
                    (data) => ({ path, data }),
                    (problem) => ({ path, problem }),
                );
                const isOffline = 'problem' in next && !next.problem.status;
                if (!controller.signal.aborted) setResult((last) => (isOffline && last.path === path ? last : next));
                await sleep(Math.max(LEAST_REST_MS, performance.now() - start));
                wanted--;
            }
        };
        return () => controller.abort();
    }, [path]);
    useEffect(() => void refresh.current(), [path, version, connection]);
    const isSameResource = path && result.path?.replace(QUERIES, '') === path.replace(QUERIES, '');
    return isSameResource ? { ...result, isStale: result.path !== path } : {};
}

/** Fetches a path, and keeps it up to date. @param {string | null} path */
export const useLive = (path) => useApi(path, useSession().version);

/**
 * Runs an action of the user's, and tells how it went.
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => Promise<unknown>} action
 */
export function useAction(action) {
    const [state, setState] = useState(/** @type {{busy?: boolean, problem?: Error, result?: any}} */ ({}));
    /** @param {Arguments} values */
    const run = (...values) => {
        setState({ busy: true });
        action(...values).then(
            (result) => setState({ result }),
            (problem) => setState({ problem }),
        );
    };
    return { ...state, run };
}

/**
 * Runs an action with a form's values.
 * @param {(values: Record<string, string>) => Promise<unknown>} action
 */
export const useSubmit = (action) =>
    useAction((/** @type {SubmitEvent} */ event) => {
        event.preventDefault();
        const values = [...new FormData(/** @type {HTMLFormElement} */ (event.target))];
        return action(Object.fromEntries(values.map(([name, value]) => [name, String(value)])));
    });
