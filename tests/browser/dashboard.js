import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Daemon, launchBrowser, openPage } from './harness.js';

const browser = await launchBrowser();
const daemon = await new Daemon().start();
after(async () => {
    await browser.close();
    await daemon.remove();
});

test('the printed link and one button draw Figure 2', async () => {
    const { page, errors, requests } = await openPage(browser, daemon.link);
    await page.getByRole('button', { name: 'Run Figure 2' }).click();
    await page.getByText('2000 of 2000 seeds').nth(1).waitFor({ timeout: 200_000 });
    await page.getByRole('img', { name: /DynPG ends at 0\.9[5-8]\d*; Vanilla PG ends at 0\.(7[5-9]|8[0-2])/ }).waitFor();
    assert.ok(![page.url(), ...requests.slice(1)].some((url) => url.includes(daemon.token)));
    assert.equal(await page.evaluate(() => document.cookie), '');
    assert.deepEqual(errors, []);
});

test("a job's chart grows while it runs, and it can be cancelled", async () => {
    const mdp = await daemon.call('POST', '/mdps', { generator: 'committal' });
    const schedule = { kind: 'constant', step_size: 1e-6 };
    const spec = { mdp: mdp.id, algorithm: 'pg', gradient: 'sampled', schedule, stop: { seconds: 600 } };
    const job = await daemon.call('POST', '/jobs', spec);
    const { page, errors } = await openPage(browser, daemon.link);
    await page.getByRole('link', { name: 'Jobs' }).click();
    await page.getByRole('link', { name: `${job.id} · Vanilla PG` }).click();
    const first = await page.locator('.chart').getAttribute('aria-label');
    await page.waitForFunction((before) => document.querySelector('.chart').ariaLabel !== before, first);
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByText('cancelled').waitFor();
    assert.deepEqual(errors, []);
});

test('without the link, the token is asked for', async () => {
    const { page } = await openPage(browser, daemon.url);
    await page.getByLabel('Token').fill('wrong');
    await page.keyboard.press('Enter');
    await page.getByText('the token is not valid').waitFor();
    await page.getByLabel('Token').fill(daemon.token);
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Run Figure 2' }).waitFor();
});
