// From signing in and a file with a mistake to the ranking of tuned methods. It runs in Firefox as well.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { arrivedAt, button, field, focused, input, isFirefox, problemAt, startDashboard, state, tableOf, tick } from './harness.js';

const { daemon, visit } = await startDashboard(after);

test('a pasted link, a file that is mended on disk, a job, and a tuning that ends in a ranking', async (t) => {
    const { page, errors } = await visit(t, `${daemon.url}#/mdps`);
    await focused(page, 'token');
    await input(page, 'token').fill(daemon.link);
    await page.keyboard.press('Enter');

    const path = join(daemon.folder, 'machine.csv');
    const save = (reward) => writeFileSync(path, `state,action,next,reward\na,rest,a,0\na,work,a,${reward}`);
    save('x');
    await page.getByText('Discount, start and grid').click();
    await page.locator('#field-gamma').fill('0.5');
    await page.getByLabel('Drop an MDP file').setInputFiles(path);
    await page.getByRole('alert').getByText('line 3').waitFor();
    // Cut to the file's old length, this would be a reward of 1.
    save('125');
    if (isFirefox) {
        await button(page, 'Send again').click();
    } else {
        const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Send again').click()]);
        await page.getByText('machine.csv has changed').waitFor();
        await chooser.setFiles(path);
    }
    assert.equal((await tableOf(page, 'States'))[0]['V*'], '250');

    await page.getByRole('link', { name: 'Train on it' }).click();
    await input(page, 'stop.steps').fill('-1');
    await input(page, 'name').press('Enter');
    await focused(page, 'stop.steps');
    assert.match(await problemAt(page, 'stop.steps').textContent(), /^Must be .*, not -1/);
    await input(page, 'stop.steps').fill('40');
    await page.keyboard.press('Enter');
    assert.equal((await arrivedAt(page, daemon, 'jobs')).spec.stop.steps, 40);
    await state(page, 'succeeded');
    await page.getByRole('img', { name: /^gap by steps/ }).waitFor();

    await page.getByRole('link', { name: 'New job' }).click();
    await field(page, 'From').selectOption('garnet');
    await input(page, 'mdp.params.states').fill('4');
    await input(page, 'mdp.params.seed').fill('1 to 2');
    await tick(page, 'Q-learning').check();
    await input(page, 'stop.interactions').fill('300');
    await input(page, 'seeds').fill('2');
    await button(page, 'Tune the step sizes').click();
    await page.getByLabel(/^Step size.* of DynPG, values/).fill('2');
    await input(page, 'sweep.dynpg:schedule.steps').fill('5');
    await page.getByLabel(/^Step size.* of Q-learning, values/).fill('3');
    await button(page, 'Run 14 jobs').click();
    const { id } = await arrivedAt(page, daemon, 'experiments');
    await page.getByText('14 of 14 jobs ended').waitFor();
    await page.getByRole('button', { name: /^Confirm/ }).waitFor();

    const { jobs } = await daemon.call('GET', `/experiments/${id}/jobs?sort=created`);
    const onFirstModel = jobs.filter(({ spec }) => spec.mdp === jobs[0].spec.mdp);
    assert.deepEqual(
        onFirstModel.map(({ spec }) => `${spec.algorithm} ${spec.gradient} ${spec.schedule.step_size ?? spec.schedule.kind}`),
        ['dynpg sampled 0.01', 'dynpg sampled 100', 'q_learning sampled 0.01', 'q_learning sampled 0.1', 'q_learning sampled 1',
            'dynpg sampled auto', 'q_learning sampled auto'],
    );
    const { models } = await daemon.call('GET', `/experiments/${id}/ranking`);
    assert.equal(models.length, 2);
    assert.deepEqual(errors.filter((error) => !/status of 4\d\d|ERR_UPLOAD_FILE_CHANGED|ERR_FAILED/.test(error)), []);
});
