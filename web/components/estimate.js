import { bytes, duration, number } from '../lib/format.js';
import { html } from '../lib/ui.js';
import { Facts } from './basics.js';

/** @param {{jobs: {plan: any}[]}} props */
export function Estimate({ jobs }) {
    /** @param {string} name @param {(amounts: number[]) => string} describe */
    const known = (name, describe) => {
        const amounts = jobs.map(({ plan }) => plan.estimate[name]);
        return amounts.includes(null) ? 'not known' : describe(amounts);
    };
    const sum = (/** @type {number[]} */ amounts) => amounts.reduce((total, amount) => total + amount, 0);
    const facts = [
        ['Time', known('seconds', (amounts) => duration(sum(amounts)))],
        ['Memory', known('memory_bytes', (amounts) => bytes(Math.max(...amounts)))],
        ['Storage', known('storage_bytes', (amounts) => bytes(sum(amounts)))],
        ...(jobs.length === 1 && jobs[0].plan.total_steps ? [['Steps', number(jobs[0].plan.total_steps)]] : []),
    ];
    return html`
        <${Facts} facts=${facts} />
        <p class="muted small">For runs that use up their budgets. One that converges ends sooner.</p>`;
}
