/** @import {Server, Stored} from './types.js' */
import { call, identify } from './api.js';
import { sleep } from './events.js';
import { createContext, useContext, useEffect, useRef, useState } from './ui.js';

const LEAST_REST_MS = 300;
export const RETRY_MS = 1000;
const QUERIES = /\?\S*/g;

/** A proxy answers for a server that is away. @param {any} problem */
export const isCut = (problem) => Boolean(problem) && (!problem.status || [502, 504].includes(problem.status));

/** Who is signed in, and a number that grows whenever something changes on the server. */
export const Session = createContext({ server: /** @type {Server} */ ({}), version: 0, connection: 0 });

export const useSession = () => useContext(Session);

/** Whether the user may make things or, given a record, change it. @param {Stored} [record] */
export function useMayChange(record) {
    const { role, user } = useSession().server;
    return role === 'admin' || (role === 'member' && (!record || record.owner === user));
}

/**
 * Fetches a path or a list of them, and again when the version changes, and until the server answers. At most one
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
    /** @param {string} [other] */
    const isSame = (other) => Boolean(path) && other?.replace(QUERIES, '') === path?.replace(QUERIES, '');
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
                const isOffline = 'problem' in next && isCut(next.problem);
                if (controller.signal.aborted) return;
                setResult((last) => (isOffline && last.data && isSame(last.path) ? { ...last, problem: next.problem } : next));
                await sleep(isOffline ? RETRY_MS : Math.max(LEAST_REST_MS, performance.now() - start));
                if (!isOffline) wanted--;
            }
        };
        return () => controller.abort();
    }, [path]);
    useEffect(() => void refresh.current(), [path, version, connection]);
    return isSame(result.path) ? { ...result, isStale: result.path !== path } : {};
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
    // The action has still failed when the server is back, so its problem is reworded, and not withdrawn.
    useEffect(() => {
        if (/** @type {any} */ (state.problem)?.status !== 0) return undefined;
        const isBack = () => identify().then(() => true, (problem) => !isCut(problem));
        const problem = new Error('The connection was lost, and is back. Try again.');
        const reword = () => setState((last) => (last === state ? { problem } : last));
        const timer = setInterval(async () => (await isBack()) && reword(), RETRY_MS);
        return () => clearInterval(timer);
    }, [state]);
    return { ...state, run };
}

/** A ref for a form that opens on request. Its first field takes the focus, and its opener gets that back. */
export function useFocusedForm() {
    const form = useRef(/** @type {HTMLFormElement | null} */ (null));
    useEffect(() => {
        const opener = /** @type {HTMLElement | null} */ (document.activeElement);
        /** @type {HTMLElement | null | undefined} */ (form.current?.querySelector('input, select'))?.focus();
        return () => opener?.focus();
    }, []);
    return form;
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
