// Files that the server can read only once the user has answered its questions.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, field, input, seriousFindings, startDashboard, tableOf } from './harness.js';

const { inKeptTab } = await startDashboard(after);

const drop = (page, name, text) =>
    page.getByLabel('Drop an MDP file').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

async function sendAgain(page) {
    await button(page, 'Send again').click();
    return (await tableOf(page, 'States')).map((row) => Number(row['V*']));
}

test('the user corrects a guess at the columns, and then says that the rows are observed steps', async (t) => {
    const { page } = await inKeptTab(t, '/');
    await drop(page, 'log.csv', 'here,"<b>choice, made",there,gain,who:id\na,go,b,1,7\na,go,b,3,7\nb,go,b,0,8\n');
    await page.getByText('a,go,b,1,7').waitFor();
    const refusal = await page.getByRole('alert').innerText();
    assert.match(refusal, /^line 1: here: unknown column\. Still needed: state, action, next, reward\.$/);
    assert.equal(await field(page, '<b>choice, made').inputValue(), 'action');
    assert.deepEqual(await seriousFindings(page), []);
    await field(page, 'gain').selectOption('cost');
    await field(page, 'who:id').selectOption('leave it out');
    await input(page, 'gamma').fill('0.5');
    await button(page, 'Send again').click();
    await input(page, 'estimate').selectOption('true');
    assert.equal(await field(page, 'gain').inputValue(), 'cost');
    assert.deepEqual(await sendAgain(page), [-2, 0]);
});

test('the answers about one file are not sent with the next', async (t) => {
    const { page } = await inKeptTab(t, '/mdps');
    await drop(page, 'bare.csv', '0,0,1,1,2\n1,0,0,1,0\n');
    assert.equal(await field(page, 'column 5').inputValue(), 'reward');
    await drop(page, 'named.json', '{"gamma": 0.5, "M": [[[0, 1], [0, 0]]], "pay": [[1], [4]]}');
    await field(page, 'pay').waitFor();
    assert.equal(await field(page, 'column 5').count(), 0);
    await button(page, 'Send again').click();
    await input(page, 'zero_rows').selectOption('end');
    assert.deepEqual(await sendAgain(page), [3, 4]);
});

test('a refusal that advises to drop a member asks for the rename', async (t) => {
    const { page } = await inKeptTab(t, '/mdps');
    await drop(page, 'objects.json', '{"gamma": 0.5, "states": [{"name": "a"}], "transitions": [["a", 0, "a", 1, 1]]}');
    await page.getByRole('alert').getByText('not objects').waitFor();
    await input(page, 'rename').fill('states:');
    assert.deepEqual(await sendAgain(page), [2]);
});

test('the order of the axes can be given before a file is sent', async (t) => {
    const { page } = await inKeptTab(t, '/');
    await page.getByText('How to read it').click();
    await input(page, 'axes').selectOption('state,action,next');
    // In this order each state keeps to itself. In the usual one, both could reach the better.
    await drop(page, 'square.json', '{"gamma": 0.5, "P": [[[1, 0], [1, 0]], [[0, 1], [0, 1]]], "R": [[1, 1], [3, 3]]}');
    assert.deepEqual((await tableOf(page, 'States')).map((row) => row['V*']), ['2', '6']);
});
