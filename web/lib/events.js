// One event stream for all tabs. A browser gives a host only six connections, so the tab that holds a lock reads the
// stream and tells the others.
import { send } from './api.js';

const RETRY_MS = 1000;
const ENDED_RETRY_MS = 10_000;

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * EventSource cannot send a share link's token, and gives up at a proxy's error page.
 * @param {string} path @param {AbortSignal} signal @param {(isOnline: boolean) => void} tell
 */
async function readStream(path, signal, tell) {
    while (!signal.aborted) {
        let pause = RETRY_MS;
        try {
            const body = /** @type {ReadableStream} */ ((await send('GET', path, { signal })).body);
            const reader = body.pipeThrough(new TextDecoderStream()).getReader();
            for (let part; !(part = await reader.read()).done; ) {
                if (/[^:\n]/.test(part.value)) tell(true);
                // An experiment's stream closes once it has ended, though jobs may still be added.
                if (/"ended": ?"/.test(part.value)) pause = ENDED_RETRY_MS;
            }
        } catch (/** @type {any} */ problem) {
            if (!signal.aborted && problem.status !== 401) tell(false);
        }
        await sleep(pause);
    }
}

/**
 * Calls back at every change on the server, until the signal aborts.
 * @param {string} path @param {AbortSignal} signal @param {(isOnline: boolean) => void} onChange
 */
export async function follow(path, signal, onChange) {
    const name = location.pathname + path;
    const channel = new BroadcastChannel(name);
    channel.onmessage = (event) => onChange(event.data);
    /** @param {boolean} isOnline */
    const tell = (isOnline) => {
        channel.postMessage(isOnline);
        onChange(isOnline);
    };
    // A hidden tab may be frozen, so it leaves the stream to one that is on show. Where plain HTTP has no locks,
    // that alone keeps the streams few.
    while (!signal.aborted) {
        const turn = new AbortController();
        const ended = AbortSignal.any([signal, turn.signal]);
        document.addEventListener('visibilitychange', () => turn.abort(), { signal: ended });
        const read = () => readStream(path, ended, tell);
        if (document.hidden) await new Promise((resolve) => ended.addEventListener('abort', resolve));
        else await (navigator.locks?.request(name, { signal: ended }, read).catch(() => {}) ?? read());
        if (!document.hidden && !signal.aborted) onChange(true);
    }
    channel.close();
}
