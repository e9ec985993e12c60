import { expect } from 'chai';
import { chromium } from 'playwright-core';
import { pushoverEntry, startPushover } from '../fakes/pushover.js';
import { until } from '../support/basics.js';
import { afterTest } from '../support/cleanup.js';
import { startDaemon } from '../support/daemon.js';
import { describeWith, onPath } from '../support/tools.js';

describeWith(['chromium', 'a loopback-only network'], "a phone's browser", () => {
  let browser;
  before(async () => (browser = await chromium.launch({ executablePath: onPath('chromium') })));
  after(() => browser?.close());

  async function newPage(options = {}) {
    const context = await browser.newContext({ viewport: { width: 320, height: 568 }, ...options });
    afterTest(() => context.close());
    const page = await context.newPage();
    const errors = [];
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(error.message));
    return { page, errors, heading: (name) => page.getByRole('heading', { name }).waitFor() };
  }

  async function pushed(options, detail = 'ls') {
    const pushover = await startPushover();
    const daemon = await startDaemon({ sinks: { pushover: pushoverEntry(pushover, options) } });
    const { reply } = await daemon.raise('ask', { title: 'Deploy', detail });
    return { daemon, reply, ...(await until(() => pushover.messages[0])) };
  }

  it('opens Approve with that choice ready, shows text as typed, and waits for the tap', async () => {
    const detail = `\n<img src=x onerror=alert(1)> ${'w'.repeat(200)}`;
    const { daemon, links, reply } = await pushed({}, detail);
    const { page, errors, heading } = await newPage();
    await page.goto(links.Approve, { waitUntil: 'networkidle' });
    expect(await page.textContent('pre')).to.equal(detail);
    expect(await page.evaluate('document.documentElement.scrollWidth')).to.equal(320);
    expect(await daemon.pending()).to.have.length(1);
    await page.click('button.ready');
    await heading('Approved');
    expect([(await reply).json.status, errors]).to.eql(['allowed', []]);
  });

  it('finishes a one-tap link by itself', async () => {
    const { links, reply } = await pushed({ oneTap: true });
    const { page, heading } = await newPage();
    await page.goto(links.Approve, { waitUntil: 'commit' });
    await heading('Approved');
    expect((await reply).json.status).to.equal('allowed');
  });

  it('denies with a reason with no script, where a one-tap link decides nothing', async () => {
    const { links, reply } = await pushed({ oneTap: true });
    const { page, heading } = await newPage({ javaScriptEnabled: false });
    await page.goto(links.Approve);
    await page.fill('textarea', 'Später');
    await page.getByRole('button', { name: 'Deny' }).click();
    await heading('Denied');
    expect((await reply).json).to.include({ status: 'denied', reason: 'Später' });
  });

  it('pairs from the link, lists what waits as it changes, and leads to its review, unmasked', async () => {
    const daemon = await startDaemon();
    const { page, errors, heading } = await newPage();
    await page.goto((await daemon.local('/api/v1/pairing-codes', { body: {} })).json.url);
    await page.getByText('Nothing is waiting').waitFor();
    const [first, second] = [
      await daemon.raise('ask', { title: 'First' }),
      await daemon.raise('ask', { title: '<b>Second</b>', detail: 'TOKEN=hunter2 ./run' }),
    ];
    await daemon.answer(first.id, 'deny');
    await page.getByText('First').waitFor({ state: 'detached' });
    await page.getByRole('button', { name: '<b>Second</b>' }).click();
    await page.locator('pre', { hasText: 'TOKEN=hunter2' }).waitFor();
    await page.getByRole('button', { name: 'Approve' }).click();
    await heading('Approved');
    expect([(await second.reply).json.status, errors]).to.eql(['allowed', []]);
  });
});
