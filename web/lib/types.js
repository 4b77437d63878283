// The API's answers, as far as the dashboard reads them. schema/openapi.json has them in full.

/**
 * @typedef {string | number} Label
 * @typedef {(number | null)[]} Numbers
 * @typedef {{id: number, owner: string, name: string | null, notes: string | null, tags: string[], created: string}} Stored
 * @typedef {{fraction: number, seconds_left?: number | null, [count: string]: any}} Progress
 * @typedef {Stored & {state: string, ended: string | null, progress: Progress}} Work
 * @typedef {{optimal_value: number | null, uniform_gap: number | null, resolution: number | null,
 *     without_value: number, warnings: string[]}} Judged
 * @typedef {Work & Judged & {spec: any, gap: number | null, closed: number | null, error: string | null,
 *     waiting_for: string | null, experiment: number | null, given: string[] | null, priority: number}} Job
 * @typedef {Work & {jobs: number[], reproduces: number | null, confirms: number | null,
 *     view: Record<string, string> | null}} Experiment
 * @typedef {Judged & {job: number, name: string | null, differs: Record<string, any>,
 *     stop_reasons: Record<string, number>, [result: string]: any}} Row of a comparison
 * @typedef {{model: number, mdp: number, job: number, closed: number | null, tried: number, runs: number,
 *     settings: Record<string, unknown>, edges: string[]}} Winner a group's best job on one model
 * @typedef {{title: string, runs: number, without_value: number, missing: number[], best: Winner[],
 *     closed: Record<string, number | null>, profile: Numbers, profile_low: Numbers, profile_high: Numbers}} Group
 * @typedef {{by: string, confirmed: boolean, fresh_seeds: boolean, notes: string[], levels: number[], groups: Group[], left_out: unknown[],
 *     models: {mdp: number, name: string | null, gamma: number, horizon: number | null}[]}} Ranking
 * @typedef {{found: string[], missing: string[], roles: string[], rename?: string}} RefusedNames
 * @typedef {Error & {field?: string, names?: RefusedNames}} Problem
 * @typedef {{rows: number, columns: number, cells?: string, moves?: string[]}} Grid
 * @typedef {Stored & {state_count: number, grid: Grid | null, remarks: string[], [fact: string]: any}} Mdp
 * @typedef {{states: Label[], values: number[], greedy: (Label | null)[], total: number, value: number,
 *     error_bound?: number | null}} Solution
 * @typedef {Omit<Solution, 'values'> & {values: Numbers | null, actions: Label[][], probabilities: number[][],
 *     epoch: number | null, optimal: (Label | null)[], optimal_values: number[], loss: Numbers, choice_loss: number[],
 *     is_wrong: boolean[], wrong: number}} Policy
 * @typedef {{name: string, edges: number[]}} MapAxis
 * @typedef {[number, number]} Cell of a map: its place along x, and along y
 * @typedef {{x: MapAxis, y: MapAxis, actions: Label[], through: number[] | null, states: Numbers[],
 *     optimal_value: Numbers[], optimal_action: Numbers[], value?: Numbers[], loss?: Numbers[], action?: Numbers[],
 *     action_probability?: Numbers[]}} StateMap
 * @typedef {{states: Label[], transitions: [Label, Label, Label | null, number, number][]}} Definition
 * @typedef {{name: string, label?: string, type: string, help: string, default?: any, choices?: string[]}} Field
 * @typedef {{name: string, title: string, description: string, gamma: number, params: Field[]}} Generator
 * @typedef {{user: string | null, role: string, experiment: number | null, slurm: boolean,
 *     spec_fields: Field[], algorithms: Algorithm[]}} Server
 * @typedef {{name: string, title: string, traits: string[]}} Algorithm
 * @typedef {{id: number, name: string, role: string | null, status: string, last_used: string | null,
 *     removed: string | null, stored_bytes: number, jobs: {running: number, queued: number, paused: number}}} User
 * @typedef {{id: number, query: URLSearchParams}} PageProps
 * @typedef {import('preact').ComponentChildren} Children
 * @typedef {Event & {currentTarget: HTMLInputElement}} FieldEvent
 *
 * @typedef {object} Curve
 * @property {string} label
 * @property {number[]} x
 * @property {Numbers} y
 * @property {Numbers} [low] with high, a band around the curve
 * @property {Numbers} [high]
 * @property {number} [colour] its place in the palette; by default its place among the curves
 * @property {boolean} [dashed]
 * @property {boolean[]} [endless] the points at which y is null because the policy does not end
 *
 * @typedef {object} Figure
 * @property {string} title
 * @property {Curve[]} curves
 * @property {string} xLabel
 * @property {string} yLabel
 * @property {string} [band] what the curves' bands are
 * @property {boolean} [logX]
 * @property {boolean} [logY]
 * @property {[number, number]} [xRange]
 * @property {[number, number]} [yRange]
 * @property {number | null} [epsilon] drawn as a line
 * @property {number[]} [marks] where epochs end
 */

export {};
