// From the texts of the form for jobs to a request. The URL holds them, by these keys:
//   mdp, algorithm                             one or several, with commas between them
//   generator, mdp.params.NAME, mdp.gamma      in place of mdp; a number may be several
//   FIELD                                      one value for all jobs
//   sweep.FIELD, sweep.ALGORITHM:FIELD         several values, for all methods or for one
/** @import {Field, Generator} from './types.js' */
import { hasTrait } from './algorithms.js';
import { call } from './api.js';
import { objectFrom, parseSweep } from './spec.js';

/** @typedef {Record<string, string>} Texts */

/** Stands for a text that was emptied, which a URL would leave out. */
export const BLANK = ' ';
const STEP_SIZE = 'schedule.step_size';

/** @type {Field[]} */
export const LABELLING = [
    { name: 'name', type: 'text', help: '' },
    { name: 'tags', type: 'words', help: 'With commas between them.' },
    { name: 'priority', type: 'integer', help: "From −10 to 10. Each step doubles a job's share among yours.", default: 0 },
];

/** @param {string} [text] */
export const listed = (text = '') => text.split(',').map((part) => part.trim()).filter(Boolean);

/** @param {string} name of a field @param {string} [method] */
export const sweepKey = (name, method) => `sweep.${method ? `${method}:` : ''}${name}`;

/** The fields with several values, but for those of methods that are not ticked. @param {Texts} texts */
export const sweptRows = (texts) =>
    Object.keys(texts).flatMap((key) => {
        const [, method, name] = /^sweep\.(?:(\w+):)?(.+)/.exec(key) ?? [];
        return name && (!method || listed(texts.algorithm).includes(method)) ? [{ key, method, name }] : [];
    });

/** The URL's texts, and those that they imply. @param {URLSearchParams} query @param {Texts} defaults */
export function textsOf(query, defaults) {
    const texts = { ...defaults, ...Object.fromEntries(query) };
    if (Object.keys(texts).some(isOfNetwork)) texts.network = '{}';
    // A method that can only sample is compared fairly only with others that do.
    const methods = listed(texts.algorithm);
    if (methods.length > 1 && methods.some((name) => hasTrait(name, 'plays_streams'))) texts.gradient ??= 'sampled';
    return texts;
}

/** @param {string} key */
export const isOfNetwork = (key) => /^(network|(sweep\.(\w+:)?)?network\..+)$/.test(key);

/** @param {Generator} generator @returns {Field[]} */
export const generatorFields = ({ params, gamma }) =>
    [...params.map((field) => ({ ...field, name: `params.${field.name}` })),
        { name: 'gamma', label: 'Discount γ', type: 'number', help: 'From 0 to 1.', default: gamma }];

/** @param {Field} field */
export const isNumber = ({ type }) => type === 'integer' || type === 'number';

/** @param {Texts} texts @param {Generator} [generator] @returns {unknown[]} ids, or a call of the generator */
function modelsFrom(texts, generator) {
    if (!generator) return listed(texts.mdp).map(Number);
    const fields = generatorFields(generator);
    const own = Object.fromEntries(fields.map(({ name }) => [name, texts[`mdp.${name}`] ?? '']));
    const swept = fields.filter((field) => isNumber(field) && /,|to|:/.test(own[field.name]));
    const sweep = Object.fromEntries(swept.map(({ name }) => [name.replace('params.', ''), parseSweep(own[name])]));
    const fixed = objectFrom(fields.filter((field) => !swept.includes(field)), own);
    return [{ generator: generator.name, ...fixed, ...(swept.length && { sweep }) }];
}

/** @param {Field[]} fields @param {Texts} texts @param {string} [method] */
const sweepFrom = (fields, texts, method) =>
    Object.fromEntries(fields.flatMap(({ name }) => {
        const text = texts[sweepKey(name, method)];
        return text?.trim() ? [[name, parseSweep(text)]] : [];
    }));

/**
 * The automatic schedule has no step size to vary, but for some updates of a network.
 * @param {Texts} texts @param {Record<string, unknown>} sweep @param {boolean} keepsAuto @returns {Texts}
 */
function kindFor(texts, sweep, keepsAuto) {
    const isAuto = !texts[sweepKey('schedule.kind')] && (texts['schedule.kind'] ?? 'auto') === 'auto';
    return sweep[STEP_SIZE] && isAuto && !keepsAuto ? { 'schedule.kind': 'constant' } : {};
}

/** What all methods have, without the model. @param {Field[]} fields @param {Texts} texts @param {boolean} keepsAuto */
function sharedFrom(fields, texts, keepsAuto) {
    const sweep = sweepFrom(fields, texts);
    const fixed = fields.filter(({ name }) => !sweep[name] && !/^(mdp|algorithm)$/.test(name));
    return { base: objectFrom(fixed, { ...texts, ...kindFor(texts, sweep, keepsAuto) }), sweep };
}

/** @param {Field[]} fields @param {Texts} texts @param {string} algorithm @param {boolean} keepsAuto */
function methodFrom(fields, texts, algorithm, keepsAuto) {
    const sweep = sweepFrom(fields, texts, algorithm);
    return { base: objectFrom(fields, { algorithm, ...kindFor(texts, sweep, keepsAuto) }), sweep };
}

/** Asks POST /jobs/fields about one method. @param {Field[]} fields @param {Texts} texts @param {string} algorithm */
export function fieldsQuestion(fields, texts, algorithm, keepsAuto = false) {
    const [shared, own] = [sharedFrom(fields, texts, keepsAuto), methodFrom(fields, texts, algorithm, keepsAuto)];
    const schedule = { ...shared.base.schedule, ...own.base.schedule };
    return { base: { ...shared.base, ...own.base, schedule }, sweep: { ...shared.sweep, ...own.sweep } };
}

/** The methods whose step size can be varied under the schedule as it is. @param {Texts} texts @param {any[]} answers by method */
export function keepingAuto(texts, answers) {
    const methods = listed(texts.algorithm);
    const able = methods.filter((_, i) => answers[i]?.fields.includes(STEP_SIZE));
    return texts[sweepKey(STEP_SIZE)] && able.length < methods.length ? [] : able;
}

/**
 * @param {Field[]} fields those that apply to some method
 * @param {(method: string) => Field[]} fieldsOf those that apply to one
 * @param {string[]} automatic the methods that keep their schedule
 * @param {Texts} texts @param {Generator} [generator]
 * @returns {{path: string, body: object}}
 */
export function requestFrom(fields, fieldsOf, automatic, texts, generator) {
    const { base, sweep } = sharedFrom(fields, texts, automatic.length > 0);
    const { name, ...labels } = objectFrom(LABELLING, texts);
    const ticked = listed(texts.algorithm).map((method) => methodFrom(fieldsOf(method), texts, method, automatic.includes(method)));
    // A tuned method also runs untuned, so that tuning cannot lose to the defaults.
    const untuned = ticked.filter((method) => Object.keys(method.sweep).length)
        .map(({ base: { algorithm } }) => ({ base: { algorithm, ...(base.schedule?.kind && { schedule: { kind: 'auto' } }) } }));
    const [methods, hasOwn] = [[...ticked, ...untuned], untuned.length > 0];
    const choices = { mdp: modelsFrom(texts, generator), ...(!hasOwn && { algorithm: listed(texts.algorithm) }) };
    const one = Object.entries(choices).filter(([, all]) => all.length === 1).map(([key, [value]]) => [key, value]);
    const several = Object.entries(choices).filter(([, all]) => all.length !== 1);
    const job = { ...Object.fromEntries(one), ...base, ...labels };
    const whole = { ...Object.fromEntries(several), ...sweep };
    if (!generator && !hasOwn && !Object.keys(whole).length) return { path: '/jobs', body: { name, ...job } };
    return { path: '/experiments', body: { name, tags: labels.tags, base: job, sweep: whole, ...(hasOwn && { methods }) } };
}

/** Where to begin the search under a constant schedule. @param {string} method @param {string[]} names of its fields */
function usualStepSizes(method, names) {
    if (hasTrait(method, 'explores')) return 'log:0.01:1:5';
    return names.includes('optimizer.beta1') || names.includes('network.hidden') ? 'log:0.0001:1:5' : 'log:0.01:100:5';
}

/** By field, the usual ranges for what sizes a method's steps. @param {Field[]} fields @param {Texts} texts @param {string} method */
async function usualRanges(fields, texts, method) {
    /** @param {boolean} keepsAuto @returns {Promise<string[]>} */
    const namesIf = async (keepsAuto) => {
        const body = fieldsQuestion(fields, { ...texts, [sweepKey(STEP_SIZE, method)]: '1' }, method, keepsAuto);
        return (await call('POST', '/jobs/fields', { body })).fields;
    };
    if (texts.network && (texts['schedule.kind'] ?? 'auto') === 'auto' && (await namesIf(true)).includes(STEP_SIZE)) {
        return [[STEP_SIZE, 'log:0.001:0.1:5']];
    }
    const names = await namesIf(false);
    const usual = names.includes(STEP_SIZE)
        ? { [STEP_SIZE]: usualStepSizes(method, names), ...(!texts['schedule.steps'] && { 'schedule.steps': '10, 100, 1000' }) }
        : { kl: 'log:0.001:0.1:3' };
    return Object.entries(usual).filter(([name]) => names.includes(name));
}

/** Those of each ticked method, where it has none yet. @param {Field[]} fields @param {Texts} texts @returns {Promise<Texts>} */
export async function stepSizeRanges(fields, texts) {
    const ofMethod = async (/** @type {string} */ method) => (await usualRanges(fields, texts, method))
        .filter(([name]) => !texts[sweepKey(name, method)] && !texts[sweepKey(name)])
        .map(([name, text]) => [sweepKey(name, method), text]);
    const ranges = (await Promise.all(listed(texts.algorithm).map(ofMethod))).flat();
    if (!ranges.length) throw new Error('None of the ticked methods has a step size left to tune.');
    return Object.fromEntries(ranges);
}

/** The default budgets are meant for one job, and would add up to hours. @param {Field[]} applying @param {Texts} texts @returns {Texts} */
export function tuningBudget(applying, texts) {
    if (Object.keys(texts).some((key) => /\bstop\.(epochs|steps|interactions|seconds)$/.test(key) && texts[key].trim())) return {};
    const samples = applying.some(({ name }) => name === 'stop.interactions');
    return samples ? { 'stop.interactions': '100000' } : { 'stop.steps': '10000' };
}
