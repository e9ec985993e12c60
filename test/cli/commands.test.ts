import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { failureOf, freePort, listen, payload, ROOT, until } from '../support/basics.js';
import { pairPhone } from '../support/http.js';
import { newMachine } from '../support/machine.js';

describe('watchctl serve', () => {
  it('runs the shipped config, prints a code that pairs, and stops cleanly', async () => {
    const machine = newMachine();
    const address = `127.0.0.1:${await freePort()}`;
    const file = join(machine.project, 'watchctl.config.yaml');
    writeFileSync(
      file,
      readFileSync(join(ROOT, 'watchctl.config.yaml'), 'utf8').replace('listen: 127.0.0.1:7860', `listen: ${address}`),
    );
    const daemon = machine.cli(['serve']);
    const [banner, code] = await until(() => /.*Pairing code: (\d{6}).*Next:.*\n/s.exec(daemon.output.stdout));
    expect(banner).to.contain(file).and.contain(`http://${address}`).and.contain('watchctl hooks install');
    await (await pairPhone(`http://${address}`, code)).connect();
    daemon.child.kill('SIGTERM');
    expect((await daemon).code).to.equal(0);
    expect(existsSync(join(machine.stateDir, 'daemon.sock'))).to.equal(false);
  });

  it('refuses to be the second on a state folder, and leaves the first unharmed', async () => {
    const machine = newMachine();
    const first = await machine.serve();
    expect((await failureOf(machine.serve())).message).to.contain('another watchctl is running');
    expect(await first.pending()).to.eql([]);
  });

  it('says when its port is taken', async () => {
    const taken = (await listen(createServer())).replace('http://', '');
    expect((await failureOf(newMachine().serve({ server: { listen: taken } }))).message).to.contain(
      'the port is in use',
    );
  });

  it("outlives a plugin's stray error", async () => {
    const code =
      "export default { kind: 'sink', name: 'p', create: () => ({ send() { Promise.reject(new Error('stray')); return { status: 'sent' }; } }) }";
    const daemon = await newMachine({ 'p.mjs': code }).serve({ sinks: { p: { type: '~/p.mjs' } } });
    await daemon.local('/hooks/ask?wait=0', { body: { title: 'A' } });
    await until(() => daemon.output.stderr.includes('stray'));
    expect(await daemon.pending()).to.have.length(1);
  });
});

describe('watchctl check', () => {
  it('says which file it took, and exits 1 on mistakes', async () => {
    const { cli } = newMachine({ 'good.yaml': 'sinks: { app: }', 'bad.yaml': 'sink: {}' });
    const [none, good, bad, json] = await Promise.all(
      [[], ['-c', '~/good.yaml'], ['-c', '~/bad.yaml'], ['-c', '~/bad.yaml', '--json']].map((args) =>
        cli(['check', ...args]),
      ),
    );
    expect([none, good, bad, json].map(({ code }) => code)).to.eql([0, 0, 1, 1]);
    expect(none.stdout).to.contain('the defaults');
    expect(good.stdout).to.contain('good.yaml');
    expect(bad.stderr).to.contain('bad.yaml:1:1 unknown key "sink" in the config; did you mean "sinks"?');
    expect(JSON.parse(json.stdout).problems[0].line).to.equal(1);
  });
});

describe('client commands', () => {
  it('ask exits 0 only when approved', async () => {
    const { cli, serve } = newMachine();
    const daemon = await serve();
    for (const [verb, code, words] of [
      [['approve'], 0, 'Approved'],
      [['deny', '-r', 'Later'], 1, 'Reason: Later'],
      [['release'], 1, 'Handed back'],
    ]) {
      const asking = cli(['ask', 'Deploy?', '--detail', '-', '--label', 'env=a=b'], { input: './deploy' });
      const { id, detail, labels } = await daemon.nthPending();
      expect([detail, labels]).to.eql(['./deploy', { env: 'a=b' }]);
      expect((await cli([...verb, id])).code).to.equal(0);
      expect(await asking)
        .to.include({ code })
        .and.to.have.property('stdout')
        .that.contains(words);
      expect(await cli(['approve', id]))
        .to.include({ code: 1 })
        .and.to.have.property('stdout')
        .that.contains('Too late');
    }
    expect((await cli(['ask', 'A', '--timeout', '1ms'])).code).to.equal(1);
    expect(await cli(['ask', 'A', '--timeout', '5'])).to.include({
      code: 2,
      stderr: 'watchctl: timeout needs a unit; write 5s or 5m\n',
    });
  });

  it('ask never takes its text for an option that exits 0', async () => {
    const { cli } = newMachine();
    for (const args of [
      ['A', '--detail', '-VERSION=1'],
      ['A', '--detail', '--version'],
      ['-Verbose'],
      ['-h'],
      ['--help'],
    ]) {
      expect((await cli(['ask', ...args])).code, args.join(' ')).to.equal(2);
    }
  });

  it('ask rides out a restart, and withdraws when it is interrupted', async () => {
    const { cli, serve } = newMachine();
    const first = await serve();
    const [kept, dropped] = [cli(['ask', 'kept']), cli(['ask', 'dropped'])];
    await first.nthPending(2);
    const ids = Object.fromEntries((await first.pending()).map(({ title, id }) => [title, id]));
    dropped.child.kill('SIGINT');
    expect((await first.closed(ids.dropped)).status).to.equal('withdrawn');
    await first.kill('SIGTERM');
    await (await serve()).answer(ids.kept, 'allow');
    expect((await kept).code).to.equal(0);
  });

  it('pending sends no control to the terminal, and says when it cuts', async () => {
    const { cli, serve } = newMachine();
    const daemon = await serve();
    expect((await cli(['pending'])).stdout).to.equal('Nothing is waiting.\n');
    const { json } = await daemon.local('/hooks/ask?wait=0', {
      body: { title: 'A\x1b[2J', detail: `ok\r${'\n'.repeat(80)}TAIL` },
    });
    expect((await cli(['pending'])).stdout)
      .to.contain('A\\u{1B}[2J\n  | ok\\r')
      .and.contain(`[Cut: \`watchctl pending ${json.id}\``);
    expect((await cli(['pending', json.id])).stdout).to.contain('| TAIL');
    expect(JSON.parse((await cli(['pending', '--json'])).stdout)).to.eql({ approvals: [json] });
  });

  it('pair and devices add, list and revoke a device; release hands back what is hidden', async () => {
    const { cli, serve } = newMachine();
    const daemon = await serve();
    const { code, url } = JSON.parse((await cli(['pair', '--json'])).stdout);
    expect(url).to.equal(`${daemon.url}/#${code}`);
    const phone = await pairPhone(daemon.url, code, 'My phone');
    await phone.connect();
    const hook = daemon.local('/hooks/claude', { body: payload('PermissionRequest.subagent-bash') });
    const { id } = await daemon.nthPending();
    expect((await cli(['release'])).stdout).to.contain(`Handed back ${id}`);
    expect((await hook).json).to.eql({});
    expect((await cli(['devices'])).stdout).to.match(new RegExp(`^${phone.id} .* My phone\n$`));
    expect((await cli(['devices', 'revoke', phone.id])).code).to.equal(0);
    expect((await phone.get('/approvals')).status).to.equal(401);
  });

  it('say how to start a daemon, and take nothing from the working directory', async () => {
    const { cli, env } = newMachine({
      'project/watchctl.config.yaml': 'broken: [',
      'project/.env': 'WATCHCTL_STATE_DIR=/elsewhere',
    });
    for (const args of [['pending'], ['ask', 'A'], ['approve', 'a']]) {
      expect(await cli(args))
        .to.include({ code: 2 })
        .and.to.have.property('stderr')
        .that.matches(/no daemon is running on .*\.local\/state.*watchctl serve/);
    }
    expect((await cli(['pending'], { env: { ...env, WATCHCTL_STATE_DIR: 'here' } })).stderr).to.contain(
      'must be an absolute path',
    );
  });
});
