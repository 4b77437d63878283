import { API, call } from './api.js';
import { useEffect, useRef, useState } from './ui.js';

/**
 * Fetches a path, and again whenever the version changes. At most one request is under way, and the last answer
 * stays on show meanwhile.
 * @param {string | null} path
 * @param {unknown} [version]
 * @returns {{data?: any, problem?: Error}}
 */
export function useApi(path, version) {
    const [result, setResult] = useState(/** @type {{path?: string, data?: any, problem?: Error}} */ ({}));
    const refresh = useRef(() => {});
    useEffect(() => {
        if (!path) return undefined;
        const controller = new AbortController();
        let wanted = 0;
        refresh.current = async () => {
            if (wanted++) return;
            while (wanted && !controller.signal.aborted) {
                wanted = 1;
                const next = await call('GET', path, { signal: controller.signal }).then(
                    (data) => ({ data }),
                    (problem) => ({ problem }),
                );
                if (!controller.signal.aborted) setResult({ path, ...next });
                wanted--;
            }
        };
        return () => controller.abort();
    }, [path]);
    useEffect(() => refresh.current(), [path, version]);
    return result.path === path ? result : {};
}

/**
 * A number that grows whenever the job makes progress.
 * @param {number} id
 */
export function useJobEvents(id) {
    const [version, setVersion] = useState(0);
    useEffect(() => {
        const source = new EventSource(`${API}/jobs/${id}/events`);
        const count = () => setVersion((before) => before + 1);
        source.addEventListener('progress', count);
        source.addEventListener('state', (event) => {
            if (JSON.parse(event.data).ended) source.close();
            count();
        });
        return () => source.close();
    }, [id]);
    return version;
}

/**
 * Runs an action of the user's, and tells how it went.
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => Promise<unknown>} action
 */
export function useAction(action) {
    const [state, setState] = useState(/** @type {{busy?: boolean, problem?: Error}} */ ({}));
    /** @param {Arguments} values */
    const run = (...values) => {
        setState({ busy: true });
        action(...values).then(
            () => setState({}),
            (problem) => setState({ problem }),
        );
    };
    return { ...state, run };
}
