import { expect } from 'chai';
import { LIMITS } from '../../src/core/limits.js';
import { until } from '../support/basics.js';
import { ASK_TOKEN, startDaemon } from '../support/daemon.js';

describe('access over TCP', () => {
  it('shows and changes nothing without the right credential, however the path is spelt', async () => {
    const daemon = await startDaemon();
    const { id } = await daemon.raise('ask', { title: 'private title' });
    const phone = await daemon.pair();
    const forDevices = [
      'GET /events',
      'GET /approvals',
      `GET /approvals/${id}`,
      `GET /approvals/${id}/link`,
      `GET /approvals/${id}/trace`,
      `POST /approvals/${id}/answer`,
    ];
    const forOwner = [
      'POST /pairing-codes',
      'GET /devices',
      `DELETE /devices/${phone.id}`,
      'POST /release',
      'GET /sources',
    ];
    const cases = [
      ...forDevices.map((route) => [route.replace(' ', ' /api/v1'), [undefined, 'wrong', ASK_TOKEN]]),
      ...forOwner.map((route) => [route.replace(' ', ' /api/v1'), [undefined, ASK_TOKEN, phone.token]]),
      ...['POST /hooks/ask', 'POST /hooks/claude', `GET /hooks/ask/${id}`].map((route) => [
        route,
        [undefined, phone.token],
      ]),
    ];
    for (const [route, tokens] of cases) {
      const [method, path] = route.split(' ');
      for (const token of tokens) {
        for (const spelling of [path, `${path}/`, path.toUpperCase()]) {
          const reply = await daemon.tcp(spelling, {
            method,
            token,
            body: method === 'POST' ? { choice: 'allow' } : undefined,
          });
          expect(reply.status, `${method} ${spelling}`).to.be.oneOf(spelling === path ? [401, 403] : [401, 403, 404]);
          expect(reply.text).not.to.contain('private');
        }
      }
    }
    expect(await daemon.pending()).to.have.length(1);
    expect((await daemon.tcp('/health')).json).to.eql({ status: 'ok' });
  });

  it('answers an odd path or method with an error, and goes on', async () => {
    const daemon = await startDaemon();
    for (const [method, path] of [
      ['GET', '/a/%E0%A4%A'],
      ['GET', '//health'],
      ['PUT', '/health'],
      ['GET', '/a/%00.x'],
    ]) {
      expect((await daemon.tcp(path, { method })).status, path).to.equal(404);
    }
    expect((await daemon.tcp('/health')).status).to.equal(200);
  });

  it('is closed to a source that has no token', async () => {
    const daemon = await startDaemon({ sources: { ask: { type: 'webhook' } } });
    for (const token of [undefined, 'undefined']) {
      expect((await daemon.tcp('/hooks/ask?wait=0', { token, body: { title: 'A' } })).status).to.equal(401);
    }
    expect((await daemon.local('/hooks/ask?wait=0', { body: { title: 'A' } })).status).to.equal(202);
  });
});

describe('pairing', () => {
  async function setUp() {
    const daemon = await startDaemon();
    const newCode = async () => (await daemon.local('/api/v1/pairing-codes', { body: {} })).json.code;
    return { daemon, newCode, redeem: async (code) => (await daemon.tcp('/pair', { body: { code } })).status };
  }

  it('takes a code once, and not after it has expired', async () => {
    const { daemon, newCode, redeem } = await setUp();
    const [first, second] = [await newCode(), await newCode()];
    expect(first).to.match(/^\d{6}$/);
    expect([await redeem(first), await redeem(first)]).to.eql([200, 401]);
    await daemon.clock.advance(LIMITS.pairingCodeMs);
    expect(await redeem(second)).to.equal(401);
  });

  it('voids every code after five wrong guesses, until the owner makes another', async () => {
    const { newCode, redeem } = await setUp();
    const code = await newCode();
    for (let guess = 0; guess < 5; guess++) expect(await redeem('wrong')).to.equal(401);
    expect(await redeem(code)).to.equal(429);
    const next = await newCode();
    expect([await redeem(code), await redeem(next)]).to.eql([401, 200]);
  });

  it("outlives a restart, and ends with the device's streams when it is revoked", async () => {
    const first = await startDaemon();
    const [phone, watch] = [await first.pair('phone'), await first.pair('watch')];
    const daemon = await first.restart();
    const streams = [await phone.connect(), await watch.connect()];
    await daemon.local(`/api/v1/devices/${phone.id}`, { method: 'DELETE' });
    await until(() => streams[0].ended);
    expect(streams[1].ended).to.equal(false);
    await daemon.restart();
    expect([(await phone.get('/approvals')).status, (await watch.get('/approvals')).status]).to.eql([401, 200]);
  });
});

describe('request bodies', () => {
  it('are refused, with the cause, when malformed or past a limit', async () => {
    const daemon = await startDaemon();
    const huge = JSON.stringify({ title: 'x'.repeat(LIMITS.askBodyBytes) });
    const keepAlive = { connection: 'keep-alive' };
    for (const [body, status, cause, headers] of [
      ['{"title":', 400, /not valid JSON/],
      ['null', 400, /the body .*must be a map/],
      [{}, 400, /needs "title"/],
      [{ title: 'A', detial: 'B' }, 400, /unknown key "detial" .* did you mean "detail"/],
      [{ title: 'A', timeout: 30 }, 400, /timeout needs a unit/],
      [{ title: 'A', detail: '\x7F'.repeat(1e6) }, 413, /invisible characters/],
      ['['.repeat(1e6), 400, /nested deeper/],
      [`[${'1,'.repeat(1e6)}1]`, 413, /values/],
      [huge, 413, /larger than the limit/, keepAlive],
      [huge, 413, /larger than the limit/, { ...keepAlive, 'transfer-encoding': 'chunked' }],
    ]) {
      const reply = await daemon.tcp('/hooks/ask', { token: ASK_TOKEN, body, headers });
      expect(reply.status, String(cause)).to.equal(status);
      expect(reply.json.error).to.match(cause);
    }
    expect((await daemon.tcp('/pair', { body: { code: 'x'.repeat(70_000) }, headers: keepAlive })).status).to.equal(
      413,
    );
    expect(await daemon.pending()).to.eql([]);
  });
});
