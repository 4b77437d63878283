// Calls every operation that the server describes, and holds requests and answers to the description.
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';

const [address, tokenFile] = process.argv.slice(2);
const admin = readFileSync(tokenFile, 'utf8').trim();
const bearer = (token) => ({ Authorization: `Bearer ${token}` });
const description = await (await fetch(`${address}/api/v1/openapi.json`, { headers: bearer(admin) })).json();
const ajv = new Ajv({ strict: false }).addSchema(description, 'api');
const uncalled = new Set(
    Object.entries(description.paths).flatMap(([path, item]) => Object.keys(item).map((verb) => `${verb} ${path}`)),
);

function assertFits(value, { schema }, what) {
    const fits = ajv.getSchema(`api${schema.$ref}`);
    assert.ok(fits(value), `${what}: ${JSON.stringify(fits.errors)}`);
}

async function call(verb, target, body, { token = admin, fails = false } = {}) {
    const url = new URL(target === '/healthz' ? target : `/api/v1${target}`, address);
    const path = url.pathname.replace(/\/\d+/, '/{id}');
    const operation = description.paths[path][verb];
    const what = `${verb} ${target}`;
    for (const name of url.searchParams.keys())
        assert.ok(operation.parameters.some((parameter) => parameter.name === name), `${what}: ${name}`);
    const bodyType = operation.requestBody?.content['application/json'];
    if (bodyType) assertFits(body, bodyType, `the body of ${what}`);
    const answer = await fetch(url, {
        method: verb.toUpperCase(),
        headers: bearer(token),
        body: body instanceof Blob ? body : JSON.stringify(body),
    });
    if (answer.ok === fails) assert.fail(`${what}: ${answer.status} ${await answer.text()}`);
    const described = operation.responses[fails ? 'default' : answer.status];
    assert.ok(described, `${what}: ${answer.status} is not described`);
    if (!fails) uncalled.delete(`${verb} ${path}`);
    const type = answer.headers.get('Content-Type')?.split(';')[0];
    const content = described.content?.[type];
    assert.ok(type ? content : !described.content, `${what}: ${type} is not described`);
    if (type === 'text/event-stream') return answer.body.cancel();
    if (!content?.schema) return answer.blob();
    const value = await answer.json();
    assertFits(value, content, what);
    return value;
}

async function read(prefix, ...parts) {
    for (const part of parts) await call('get', prefix + part);
}

const sampled = { mdp: 1, algorithm: 'pg', gradient: 'sampled', schedule: { kind: 'constant', step_size: 0.001 } };
const external = { mdp: 1, algorithm: 'external', method: 'mine' };
const points = { steps: [0], probabilities: [[[0.5, 0.5], [1], []]] };

test('the description is valid OpenAPI 3.1', async () => {
    const validator = new Validator();
    assert.deepEqual(await validator.validate(structuredClone(description)), { valid: true });
    assert.equal(validator.version, '3.1');
    validator.resolveRefs();
});

test('the server and MDPs', async () => {
    await read('/', 'healthz', 'server', 'openapi.json', 'metrics', 'events');
    await call('post', '/mdps', {
        gamma: 0.9,
        states: ['good', 2, 'end'],
        transitions: [['good', 'run', 2, 1, 1], ['good', 7, 'end'], [2, 'sell', null, 1, 4, 0.5]],
    });
    for (const { name } of (await call('get', '/generators')).generators) {
        const { id } = await call('post', '/mdps', { generator: name });
        await read(`/mdps/${id}`, '/definition', '/solution');
    }
    await read('/mdps', '', '/1', '/1/solution?horizon=2');
    await read('/mdps/1/definition', '', '?format=csv', '?format=npz');
    await call('post', '/mdps/1/evaluate', { greedy: ['run', 'sell', null] });
    await call('patch', '/mdps/1', { name: null, notes: 'small', tags: ['a'] });
    await call('delete', '/mdps/2');
    await call('get', '/mdps/2', undefined, { fails: true });
});

test('jobs', async () => {
    const trace = { watch: [['good', 'run']], entropy: true, optimal_probability: true };
    for (const spec of [
        { mdp: 1, algorithm: 'dynpg', keep_policies: true, trace, name: 'first', priority: 1 },
        { mdp: 1, algorithm: 'dynpg', horizon: 3, gamma: 1, train_from: { good: 1 } },
        { mdp: 1, algorithm: 'dynpg', schedule: { kind: 'theory' }, stop: { steps: 10 } },
        { mdp: 1, algorithm: 'dynac', gradient: 'sampled', seeds: 2, stop: { epochs: 2 } },
        { mdp: 1, algorithm: 'policy_iteration' },
        { ...sampled, seeds: 3, stop: { interactions: 100 } },
    ]) {
        await call('post', '/jobs?dry_run=true', spec);
        const { id } = await call('post', '/jobs', spec);
        await read(`/jobs/${id}`, '?wait=100', '/events', '/traces', '/trace?format=npz');
        for (const part of ['runs', 'policy', 'trace', 'summary']) await read(`/jobs/${id}/${part}`, '', '?format=csv');
    }
    await read('/jobs', '', '/1/decomposition', '/1/policy?epoch=0', '/4/decomposition');
    await call('patch', '/jobs/1', { notes: 'seen', priority: -1 });
    await call('post', '/jobs/6/extend', { stop: { interactions: 1e15 } });
    await read('/jobs/6', '/runs', '/summary');
    await read('/comparison?jobs=1,4,6', '', '&points=3', '&format=csv');
    for (const action of ['pause', 'resume', 'cancel']) await call('post', `/jobs/6/${action}`);
    await call('delete', '/jobs/6');
});

test('weights, diagnostics, and policies without a value', async () => {
    const run = async (spec) => {
        const { id } = await call('post', '/jobs', spec);
        await read(`/jobs/${id}`, '?wait=100', '/runs', '/policy', '/trace', '/summary');
        return id;
    };
    const linear = await run({ ...sampled, features: 'one_hot', stop: { steps: 3 } });
    await read(`/jobs/${linear}/weights`, '', '?format=csv', '?format=npz');
    const trace = { gradient_norm: true, regularised_gap: true };
    await run({ mdp: 1, algorithm: 'npg', entropy: 0.1, trace, stop: { steps: 3 } });
    const transitions = [['hall', 'pace', 'hall', 1, -1], ['hall', 'leave', null, 1, -2]];
    const { id: mdp } = await call('post', '/mdps', { gamma: 1, states: ['hall'], transitions });
    await call('post', `/mdps/${mdp}/evaluate`, { greedy: ['pace'] });
    await call('post', `/mdps/${mdp}/evaluate?horizon=1`, { sequence: [[[1, 0]]] });
    const pacing = await run({ mdp, algorithm: 'value_iteration', stop: { epochs: 1 } });
    await read('', `/jobs/${pacing}/decomposition`, `/comparison?jobs=${pacing}&points=2`);
});

test('networks and maps', async () => {
    const { id: mdp } = await call('post', '/mdps', { generator: 'mountain_car', params: { bins: 4 } });
    const { id } = await call('post', '/jobs', { mdp, algorithm: 'pg', network: { hidden: [2] }, stop: { steps: 1 } });
    await read(`/mdps/${mdp}`, '/observations', '/map?at=mean');
    await read(`/jobs/${id}`, '?wait=100', '/map?x=1&y=0', '/weights', '/weights?format=npz');
});

test('external jobs, and long specs', async () => {
    await call('post', '/jobs?dry_run=true', external);
    const { id } = await call('post', '/jobs', { ...external, params: { eta: 1 }, seeds: 2 });
    await read(`/jobs/${id}`, '', '/runs', '/summary');
    await call('post', `/jobs/${id}/points?seed=0&last=true`, { ...points, seconds: [0.5] });
    await call('post', `/jobs/${id}/fail`, { error: 'out of ideas' });
    await read(`/jobs/${id}`, '', '/runs', '/policy', '/trace', '/summary');
    await read('', `/comparison?jobs=1,${id}&points=2`);
    const row = Array(1000).fill(0.5);
    await call('post', '/jobs', { ...sampled, features: { matrix: [[row, row], [row], []] }, stop: { steps: 1 } });
    await read('/jobs', '', '?whole_specs=true');
});

test('experiments', async () => {
    const sweep = { base: { ...sampled, stop: { steps: 9 } }, sweep: { seeds: [1, 2] } };
    await call('post', '/jobs/fields', sweep);
    await call('post', '/experiments?dry_run=true', sweep);
    await call('post', '/experiments', { name: 'sweep', ...sweep });
    await call('post', '/experiments/1/jobs', { jobs: [{ mdp: 1, algorithm: 'dynpg' }] });
    await read('/experiments', '/1?wait=100', '', '/1/jobs', '/1/events', '/1/comparison?points=4');
    await call('post', '/experiments/import', await call('get', '/experiments/1/bundle'));
    await call('post', '/experiments/2/reproduce');
    await read('/experiments/3', '/agreement', '?wait=100', '/agreement');
    await call('patch', '/experiments/3', { name: 'again' });
    await call('post', '/experiments/3/cancel');
    await call('delete', '/experiments/3');
});

test('rankings, and many jobs at once', async () => {
    const base = { ...sampled, mdp: { generator: 'forest' }, seeds: 2, stop: { steps: 9 } };
    const methods = [{ sweep: { 'schedule.step_size': { log: [0.1, 1, 2] } } }, { base: { batch: 2 } }];
    await call('post', '/experiments?dry_run=true', { base, methods });
    const { id, jobs } = await call('post', '/experiments', { base, methods });
    await read(`/experiments/${id}`, '?wait=100');
    const { added } = await call('post', `/experiments/${id}/jobs`, { jobs: [external] });
    await read(`/experiments/${id}/`, 'ranking', 'ranking?by=name,batch', 'ranking?format=csv', 'ranking?format=latex');
    await read(`/experiments/${id}/`, 'comparison?format=latex', 'jobs?where=batch=2', 'bundle?ended_only=true');
    await call('post', `/experiments/${id}/confirm?dry_run=true`);
    await call('post', `/experiments/${id}/confirm?seeds=3`);
    await read('', `/jobs/${jobs[0]}/policy?sort=loss`, '/jobs/1/policy?epoch=0&wrong=true');
    await call('post', '/jobs/move', { jobs: [...jobs, 999], experiment: { name: 'moved' } });
    await call('post', '/jobs/cancel', { jobs: added });
    await call('post', '/jobs/delete', { jobs: added });
    await read('', `/comparison?jobs=${jobs[0]},${added[0]}`);
    await call('delete', '/mdps/1', undefined, { fails: true });
});

test('the team', async () => {
    const link = await call('post', '/experiments/1/shares', { expires_in: 600 });
    await call('get', '/server', undefined, link);
    await call('post', '/tokens', { user: 'viewer-a', role: 'viewer' });
    const invitation = await call('post', '/invitations', { user: 'member-a', role: 'member' });
    await call('post', '/invitations/accept', {}, invitation);
    await read('/', 'tokens', 'experiments/1/shares');
    await call('delete', `/tokens/${link.id}`);
    const { users } = await call('get', '/users');
    await call('delete', `/users/${users.find(({ name }) => name === 'viewer-a').id}`);
    await call('post', '/session');
    await call('delete', '/session');
});

// The body with null in place of each member that the schema names, and of each member of those.
function* withNulls(body, schema) {
    // The first kind of job is the one that the server trains.
    if (schema.oneOf) return yield* withNulls(body, schema.oneOf[0]);
    for (const [name, member] of Object.entries(schema.properties ?? {})) {
        yield { ...body, [name]: null };
        for (const inner of withNulls(body[name] ?? {}, member)) yield { ...body, [name]: inner };
    }
}

test('null is described wherever the server takes it, and only there', async () => {
    const job = { mdp: 1, algorithm: 'dynpg' };
    const person = { user: 'viewer-b', role: 'viewer' };
    const [open, failing] = [await call('post', '/jobs', external), await call('post', '/jobs', external)];
    const bodies = {
        'post /mdps/1/evaluate': { greedy: ['run', 'sell', null], probabilities: null },
        'patch /mdps/1': {},
        'post /jobs?dry_run=true': job,
        'post /jobs/fields': {},
        'post /jobs/cancel': { jobs: [] },
        'post /jobs/delete': { jobs: [] },
        'post /jobs/move': { jobs: [] },
        'patch /jobs/1': {},
        'post /jobs/4/extend': {},
        [`post /jobs/${open.id}/points`]: points,
        [`post /jobs/${failing.id}/fail`]: { error: 'out of ideas' },
        'post /experiments?dry_run=true': { base: job },
        'patch /experiments/1': {},
        'post /experiments/1/jobs?dry_run=true': { base: job },
        'post /experiments/1/shares': {},
        'post /tokens': person,
        'post /invitations': person,
        'post /invitations/accept': {},
    };
    // These need one of two members, which their schemas do not say.
    const isEmptied = (body) => body.base === null || body.greedy === null;
    for (const [path, item] of Object.entries(description.paths))
        for (const [verb, { requestBody }] of Object.entries(item)) {
            const reference = requestBody?.content['application/json']?.schema.$ref;
            if (!reference) continue;
            const pattern = new RegExp(`^${verb} ${path.replace('/api/v1', '').replace('{id}', '\\d+')}($|\\?)`);
            const what = Object.keys(bodies).find((key) => pattern.test(key));
            assert.ok(what, `${verb} ${path} needs a body here`);
            const fits = ajv.getSchema(`api${reference}`);
            for (const body of withNulls(bodies[what], fits.schema)) {
                if (isEmptied(body)) continue;
                const token = path.endsWith('/accept') ? (await call('post', '/invitations', person)).token : admin;
                const answer = await fetch(`${address}/api/v1${what.split(' ')[1]}`, {
                    method: verb.toUpperCase(),
                    headers: bearer(token),
                    body: JSON.stringify(body),
                });
                assert.equal(fits(body), answer.ok, `${what} ${JSON.stringify(body)}: ${await answer.text()}`);
            }
        }
});

test('every operation was called', () => assert.deepEqual([...uncalled], []));
