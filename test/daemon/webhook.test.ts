import { expect } from 'chai';
import { payload, turns, until } from '../support/basics.js';
import { ASK_TOKEN, startDaemon } from '../support/daemon.js';

const traced = (daemon, id, what) =>
  until(async () => (await daemon.local(`/api/v1/approvals/${id}/trace`)).text.includes(what));

describe('the webhook source', () => {
  it('holds the request, and replies with the closed approval', async () => {
    const daemon = await startDaemon();
    const { id, reply } = await daemon.raise('ask', { title: 'Deploy', labels: { env: 'prod' } });
    await daemon.answer(id, 'deny', 'Not on a Friday');
    expect(await reply).to.deep.nested.include({
      status: 200,
      'json.id': id,
      'json.status': 'denied',
      'json.reason': 'Not on a Friday',
    });
  });

  it('joins posts with one key and content, and afterwards gives the outcome', async () => {
    const daemon = await startDaemon();
    const body = { title: 'Deploy', key: 'build-7' };
    const { id, reply } = await daemon.raise('ask', body);
    const again = daemon.local('/hooks/ask', { body });
    await traced(daemon, id, 'rejoined');
    await daemon.answer(id, 'allow');
    const replies = [await reply, await again, await (await daemon.restart()).local('/hooks/ask', { body })];
    for (const { json } of replies) expect(json).to.include({ id, status: 'allowed' });
  });

  it('never lends an answer to other content under the same key', async () => {
    const daemon = await startDaemon();
    const first = await daemon.raise('ask', { title: 'Run', detail: 'ls', key: 'k' });
    await daemon.answer(first.id, 'allow');
    for (const change of [{ detail: 'rm x' }, { cwd: '/srv' }, { labels: { env: 'prod' } }]) {
      expect((await daemon.raise('ask', { title: 'Run', detail: 'ls', key: 'k', ...change })).id).not.to.equal(
        first.id,
      );
    }
  });

  it('withdraws when the asker hangs up', async () => {
    const daemon = await startDaemon();
    const { id, reply } = await daemon.raise('ask', { title: 'A' });
    reply.hangUp();
    expect((await daemon.closed(id)).status).to.equal('withdrawn');
  });

  it('gives a remote asker with a key a moment to come back', async () => {
    const daemon = await startDaemon();
    const post = () => daemon.tcp('/hooks/ask', { token: ASK_TOKEN, body: { title: 'A', key: 'k' } });
    const first = post();
    const { id } = await daemon.nthPending();
    first.hangUp();
    await until(() => [...daemon.clock.timers].some(({ at }) => at === daemon.clock.now() + 10_000));
    const answering = daemon.answer(id, 'allow');
    await traced(daemon, id, 'answered');
    expect((await post()).json).to.include({ id, status: 'allowed' });
    expect((await answering).json.status).to.equal('allowed');
  });

  it('passes at its timeout', async () => {
    const daemon = await startDaemon();
    const { reply } = await daemon.raise('ask', { title: 'A', timeout: '90s' });
    await daemon.clock.advance(90_000);
    expect((await reply).json).to.include({ status: 'passed', by: 'timeout' });
  });

  it('can be polled, through a restart, for its own approvals only', async () => {
    const first = await startDaemon();
    const { status, json } = await first.tcp('/hooks/ask?wait=0', { token: ASK_TOKEN, body: { title: 'A' } });
    expect([status, json.status]).to.eql([202, 'pending']);
    const daemon = await first.restart();
    await turns();
    await daemon.clock.advance(120_000);
    const poll = (id) => daemon.tcp(`/hooks/ask/${id}`, { token: ASK_TOKEN });
    await daemon.answer(json.id, 'allow');
    expect((await poll(json.id)).json.status).to.equal('allowed');
    expect((await poll((await daemon.raise('claude', payload('PermissionRequest.bash'))).id)).status).to.equal(404);
  });
});
