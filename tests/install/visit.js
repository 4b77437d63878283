// Opens a daemon's sign-in link in Chromium, has a job solved with one button, and waits for its curve.
import assert from 'node:assert/strict';
import { launchBrowser, openPage } from '../browser/harness.js';

const link = process.argv[2];
const [url, token] = link.split('#token=');
const browser = await launchBrowser();
try {
    const { page, errors } = await openPage(browser, link);
    await page.getByRole('button', { name: 'Run Proposition 4.1' }).click();
    await page.locator('.state.succeeded').first().waitFor();
    await page.getByRole('img', { name: /^error by epochs/ }).waitFor();
    assert.deepEqual(errors, []);

    const answer = await fetch(`${url}api/v1/jobs/1/trace`, { headers: { Authorization: `Bearer ${token}` } });
    const { gap } = await answer.json();
    assert.ok(gap.at(-1) < 0.01 && gap[0] > 0.01, `the gap went from ${gap[0]} to ${gap.at(-1)}`);
    console.log(`summary: the dashboard drew a job whose gap fell from ${gap[0]} to ${gap.at(-1)}`);
} finally {
    await browser.close();
}
