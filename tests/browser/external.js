// Jobs whose method runs elsewhere.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, fact, field, startDashboard, state, tableOf } from './harness.js';

const { daemon, inKeptTab } = await startDashboard(after);

// The gap is the chance of the worse action.
const mdp = await daemon.call('POST', '/mdps', {
    gamma: 0.5,
    states: ['here'],
    transitions: [['here', 'better', null, 1, 1], ['here', 'worse', null, 1, 0]],
});
const base = { mdp: mdp.id, algorithm: 'external', method: '<i>mine' };
const post = (job, steps, gap, last = false) =>
    daemon.call('POST', `/jobs/${job}/points?seed=0&last=${last}`, { steps: [steps], probabilities: [[[1 - gap, gap]]] });
const controls = (page) => page.locator('main > .spread :is(button, .button)').allTextContents();

test('an external job is drawn as its policies come, and says when its client is silent', async (t) => {
    const { page, errors, show } = await inKeptTab(t, '/new');
    await page.getByText('Bring your own method').waitFor();
    assert.equal(await page.getByRole('checkbox', { name: 'external' }).count(), 0);
    const { id } = await daemon.call('POST', '/jobs', { ...base, params: { eta: 0.5 }, horizon: 3, timeout: 1 });
    await show(`/jobs/${id}`);
    await page.getByRole('heading', { name: '<i>mine (external)' }).waitFor();
    for (const [steps, gap] of [[0, 0.5], [10, 0.25]]) {
        await post(id, steps, gap);
        await page.getByRole('img', { name: `gap by steps: from the start ends at ${gap};` }).waitFor();
    }
    await page.getByText('client silent').waitFor();
    await page.getByRole('alert').getByText('silent for 1 s').waitFor();
    assert.equal(await page.getByRole('progressbar').count(), 0);
    assert.deepEqual(await controls(page), ['Cancel']);

    await post(id, 20, 0.125, true);
    await state(page, 'succeeded');
    await page.getByText('worse: 0.13').waitFor();
    assert.deepEqual(await controls(page), ['Delete']);
    assert.equal(await page.getByRole('slider').count(), 0);
    assert.equal(await fact(page, 'params.eta').textContent(), '0.5');
    await show('/jobs');
    await field(page, 'Algorithm').selectOption('external');
    assert.equal((await tableOf(page, 'jobs'))[0].Method, '<i>mine (external), exact');
    assert.deepEqual(errors, []);
});

test('external jobs are compared by their params, and only the others are reproduced', async (t) => {
    const { id, jobs } = await daemon.call('POST', '/experiments', { base, sweep: { 'params.eta': [1, 2] } });
    const { page, errors } = await inKeptTab(t, `/experiments/${id}`);
    await post(jobs[0], 5, 0.5, true);
    await post(jobs[1], 5, 0.25, true);
    const legend = /<i>mine \(external\), eta = 1 ends at 0.5; <i>mine \(external\), eta = 2 ends at 0.25/;
    await page.getByRole('img', { name: legend }).waitFor();
    await page.getByText('2 of 2 jobs ended').waitFor();
    assert.deepEqual(await controls(page), ['Its jobs', 'Delete']);

    await daemon.call('POST', `/experiments/${id}/jobs`, { jobs: [{ mdp: mdp.id, algorithm: 'dynpg' }] });
    await page.getByRole('img', { name: /eta = 2 ends at 0.25; DynPG ends at/ }).waitFor();
    await button(page, 'Reproduce').click();
    await page.getByText('The results agree bit for bit, in 1 job. Left out: 2 jobs that ran elsewhere.').waitFor();
    assert.deepEqual(errors, []);
});
