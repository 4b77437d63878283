// For tests/slurm.sh: node slurm.js URL TOKEN
import assert from 'node:assert/strict';
import { button, field, input, launchBrowser, openPage, state } from '../harness.js';

const [url, token] = process.argv.slice(2);
const browser = await launchBrowser();
try {
    const { page, errors } = await openPage(browser, `${url}#token=${token}`);
    await page.getByRole('link', { name: 'New job' }).click();
    await field(page, 'From').selectOption('chain');
    await input(page, 'gradient').selectOption('sampled');
    await input(page, 'seeds').fill('4');
    await input(page, 'stop.interactions').fill('500');
    await input(page, 'executor').selectOption('slurm');
    await button(page, 'Run 1 job').click();
    await state(page, 'succeeded');
    await page.goto(`${url}#/jobs/1`);
    await page.getByRole('link', { name: 'Clone' }).click();
    assert.equal(await input(page, 'executor').inputValue(), 'slurm');
    assert.deepEqual(errors, []);
} finally {
    await browser.close();
}
