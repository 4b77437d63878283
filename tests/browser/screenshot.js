// Makes the README's picture: node tests/browser/screenshot.js docs/dashboard.png
import { Daemon, launchBrowser, openPage } from './harness.js';

const browser = await launchBrowser();
const daemon = await new Daemon().start();
try {
    const { page } = await openPage(browser, daemon.link, { viewport: { width: 1200, height: 800 } });
    await page.getByRole('button', { name: 'Run Proposition 4.1' }).click();
    await page.getByRole('img', { name: /^error by epochs/ }).waitFor();
    await page.getByRole('img', { name: 'The learnt policy' }).waitFor();
    const { y, height } = await page.locator('.card', { has: page.getByRole('slider') }).boundingBox();
    const clip = { x: 0, y: 0, width: 1200, height: y + height + 12 };
    await page.screenshot({ path: process.argv[2], fullPage: true, clip });
} finally {
    await browser.close();
    await daemon.remove();
}
