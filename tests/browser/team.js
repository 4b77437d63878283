// The admin's view of the people, and the browser's own EventSource.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, seriousFindings, startDashboard, state, tableOf } from './harness.js';

const { daemon, finished, visit, signedIn } = await startDashboard(after);
const { id: mdp } = await daemon.call('POST', '/mdps', { generator: 'committal' });
const endless = {
    mdp, algorithm: 'pg', gradient: 'sampled', schedule: { kind: 'constant', step_size: 0.001 }, stop: { interactions: 1e15 },
};

const rowOf = (page, table, user) => page.getByRole('region', { name: table, exact: true }).getByRole('row')
    .filter({ hasText: user });
const listed = async (page, table, user) => (await tableOf(page, table)).find((row) => row.User === user);

test('an admin sees what a person runs, and removes them with one button', async (t) => {
    const user = '<b>member</b> ä';
    const member = await daemon.call('POST', '/tokens', { user, role: 'member' });
    const headers = { Authorization: `Bearer ${member.token}` };
    const posted = await fetch(`${daemon.url}api/v1/jobs`, { method: 'POST', headers, body: JSON.stringify(endless) });
    const job = await posted.json();
    const theirs = (await visit(t, member.url)).page;
    await theirs.getByRole('link', { name: 'Team' }).click();
    await rowOf(theirs, 'Tokens and links', user).waitFor();
    assert.equal(await theirs.getByRole('heading', { name: 'Users' }).count(), 0);

    const { page, errors } = await signedIn(t, '/team');
    await rowOf(page, 'Users', user).locator('a[href*="state=running"]').waitFor();
    const row = await listed(page, 'Users', user);
    assert.deepEqual([row.Role, row.Status, row.Running, row.Queued], ['member', 'active', '1', '0']);
    assert.match(row['Last use'], /\d/);
    assert.equal((await listed(page, 'Users', 'admin')).Action, '');

    const questions = [];
    page.on('dialog', (dialog) => questions.push(dialog.message()) && dialog.accept());
    await button(page, `Remove ${user}`).click();
    await state(page, 'removed');
    assert.match(questions[0], /1 unfinished job will be cancelled/);
    assert.equal((await daemon.call('GET', `/jobs/${job.id}?wait=250`)).state, 'cancelled');
    await theirs.getByRole('textbox', { name: 'Token or link', exact: true }).waitFor();
    assert.deepEqual(await seriousFindings(page), []);
    assert.deepEqual(errors, []);
});

test('inviting a name that exists says so, and takes a second click', async (t) => {
    await daemon.call('POST', '/tokens', { user: 'member-b', role: 'member' });
    const form = (await signedIn(t, '/team')).page.getByRole('region', { name: 'Invite someone' });
    await form.getByLabel('User').fill('member-b');
    await button(form, 'Invite').click();
    await form.getByText('member-b exists already').waitFor();
    assert.equal(await form.locator('pre').count(), 0);
    await button(form, 'Invite the same person again').click();
    assert.match(await form.locator('pre').textContent(), /#invitation=/);
});

test('an expired token looks expired', async (t) => {
    await daemon.call('POST', '/tokens', { user: 'viewer-a', role: 'viewer', expires_in: 0.001 });
    await daemon.call('POST', '/tokens', { user: 'viewer-b', role: 'viewer', expires_in: 3600 });
    const { page } = await signedIn(t, '/team');
    await state(page, 'expired');
    assert.match((await listed(page, 'Tokens and links', 'viewer-a')).Expires, / expired$/);
    assert.doesNotMatch((await listed(page, 'Tokens and links', 'viewer-b')).Expires, /expired/);
    assert.deepEqual(await seriousFindings(page), []);
});

test('an EventSource hears the end once, and then closes', async (t) => {
    const { page } = await signedIn(t, '/team');
    // The states that it hears until it closes by itself. The action, if any, is posted after the first.
    const statesOf = (path, action) => page.evaluate(([url, verb]) => new Promise((resolve) => {
        const source = new EventSource(`${url}/events`);
        const states = [];
        source.addEventListener('state', ({ data }) => {
            if (states.push(JSON.parse(data).state) === 1 && verb) fetch(`${url}/${verb}`, { method: 'POST' });
            if (states.length > 3) resolve(states);
        });
        source.onerror = () => source.readyState === EventSource.CLOSED && resolve(states);
    }), [`api/v1${path}`, action]);
    const experiment = await finished('experiments', { jobs: [{ mdp, algorithm: 'dynpg' }] });
    const { id } = await daemon.call('POST', '/jobs', endless);
    await daemon.call('POST', `/jobs/${id}/pause`);
    const heard = await Promise.all([
        statesOf(`/experiments/${experiment.id}`),
        statesOf(`/jobs/${experiment.jobs[0]}`),
        statesOf(`/jobs/${id}`, 'cancel'),
    ]);
    assert.deepEqual(heard, [['succeeded'], ['succeeded'], ['paused', 'cancelled']]);
});
