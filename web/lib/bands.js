// The spread over seeds that can be drawn around a curve.
/** @import {Numbers} from './types.js' */

/** @typedef {{title: string, middle: string, edges: (statistics: Record<string, Numbers>) => Numbers[]}} Band */

/** @param {Record<string, Numbers>} statistics */
const deviation = ({ mean, std }) =>
    [-1, 1].map((sign) => mean.map((middle, i) => (middle === null || std[i] === null ? null : middle + sign * std[i])));

/** @type {Record<string, Band>} */
export const BANDS = {
    quartiles: { title: 'quartiles', middle: 'median', edges: ({ q25, q75 }) => [q25, q75] },
    std: { title: '± one standard deviation', middle: 'mean', edges: deviation },
    interval: { title: '95% confidence interval', middle: 'mean', edges: (all) => [all.ci_low, all.ci_high] },
    range: { title: 'least to largest', middle: 'median', edges: ({ min, max }) => [min, max] },
};

/** A curve's y, low and high. @param {Band} band @param {Record<string, Numbers>} statistics */
export function banded({ middle, edges }, statistics) {
    const [low, high] = edges(statistics);
    return { y: statistics[middle], low, high };
}

/** For a legend. @param {Band} band */
export const bandNote = ({ title }) => `Bands: ${title}, over the seeds.`;
