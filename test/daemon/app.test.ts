import { expect } from 'chai';
import { payload, until } from '../support/basics.js';
import { startDaemon } from '../support/daemon.js';

describe('the app sink', () => {
  it('shows an approval on every device, and closes it on all when one answers', async () => {
    const daemon = await startDaemon();
    const [phone, watch] = [await daemon.pair('phone'), await daemon.pair('watch')];
    const streams = [await phone.connect(), await watch.connect()];
    const { id, reply } = await daemon.raise('ask', {
      title: 'Deploy',
      detail: 'DB_PASSWORD=hunter2 ./go\u202E',
      cwd: '/srv/shop',
    });
    for (const stream of streams) {
      expect(await stream.nth('opened')).to.deep.include({
        id,
        kind: 'permission',
        status: 'pending',
        detail: 'DB_PASSWORD=hunter2 ./go\\u{202E}',
        session: { id: 'ask', machine: 'box', project: 'shop', cwd: '/srv/shop' },
        choices: [
          { id: 'allow', label: 'Approve' },
          { id: 'deny', label: 'Deny' },
        ],
      });
    }
    expect((await watch.answer(id, 'maybe')).status).to.equal(400);
    expect((await watch.answer(id, 'allow')).json).to.include({ status: 'allowed', by: 'watch' });
    for (const stream of streams) expect(await stream.nth('closed')).to.include({ id, status: 'allowed' });
    expect(await phone.answer(id, 'deny')).to.deep.nested.include({ status: 409, 'json.by': 'watch' });
    expect((await reply).json.status).to.equal('allowed');
  });

  it('gives a device that connects late a snapshot, and no second copy', async () => {
    const daemon = await startDaemon();
    const first = await daemon.raise('ask', { title: 'A' });
    const stream = await (await daemon.pair()).connect();
    expect(stream.all('snapshot')[0].approvals.map(({ id }) => id)).to.eql([first.id]);
    await daemon.clock.advance(5000);
    const second = await daemon.raise('ask', { title: 'B' });
    expect((await stream.nth('opened')).id).to.equal(second.id);
  });

  it('streams tool calls as bounded activity', async () => {
    const daemon = await startDaemon();
    const stream = await (await daemon.pair()).connect();
    await daemon.local('/hooks/claude', {
      body: payload('PostToolUse.bash', { tool_response: { stdout: 'x'.repeat(1e6) } }),
    });
    const { text, session } = await stream.nth('activity');
    expect(text)
      .to.match(/^\$ npm init -y\nx+…$/)
      .and.to.have.length(2001);
    expect(session.project).to.equal('project');
  });

  it('drops a reader that has stalled, and keeps the one that reads', async () => {
    const daemon = await startDaemon();
    const phone = await daemon.pair();
    const [stalled, healthy] = [await phone.connect(), await phone.connect()];
    stalled.response.pause();
    let count = 0;
    while (!daemon.logged.some((line) => line.includes('fell behind'))) {
      await daemon.local('/hooks/ask?wait=0', { body: { title: 'A', detail: 'x'.repeat(1e6) } });
      await healthy.nth('opened', count++);
    }
    expect(count).to.be.within(17, 60);
    stalled.response.resume();
    await until(() => stalled.ended);
    expect(healthy.ended).to.equal(false);
  });
});
