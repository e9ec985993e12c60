import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadConfig } from '../../src/config/load.js';
import { Masker } from '../../src/core/mask.js';
import { Ports } from '../../src/core/ports.js';
import { createContainer } from '../../src/daemon/container.js';
import { Daemon } from '../../src/daemon/daemon.js';
import { createLog } from '../../src/daemon/log.js';
import { FakeClock } from '../fakes/clock.js';
import { freePort, scratch } from './basics.js';
import { afterTest } from './cleanup.js';
import { clientOf } from './http.js';

export const ASK_TOKEN = 'a-token-that-can-only-ask';

export function withDefaults(config, port) {
  return {
    server: { listen: `127.0.0.1:${port}`, publicUrl: `http://127.0.0.1:${port}` },
    sources: { claude: { type: 'claude-hooks', token: ASK_TOKEN }, ask: { type: 'webhook', token: ASK_TOKEN } },
    ...config,
  };
}

/** A whole daemon in this process, on a fake clock. */
export async function startDaemon(
  config = {},
  { files = {}, dir = scratch(files), clock = new FakeClock(), port = 0 } = {},
) {
  port ||= await freePort();
  const file = join(dir, 'watchctl.config.yaml');
  writeFileSync(file, stringify(withDefaults(config, port)));
  const loaded = await loadConfig(file, { HOME: dir });
  const masker = new Masker(loaded.secrets);
  const logged = [];
  const stateDir = join(dir, 'state');
  const container = createContainer({
    config: loaded,
    stateDir,
    masker,
    log: createLog(masker, (line) => logged.push(line), true),
  });
  container.registerInstance(Ports.clock, clock);
  container.registerInstance(Ports.machine, 'box');
  const daemon = container.resolve(Daemon);
  afterTest(() => daemon.stop());
  await daemon.start();

  const client = clientOf(`http://127.0.0.1:${port}`, join(stateDir, 'daemon.sock'));
  return {
    ...client,
    dir,
    stateDir,
    clock,
    container,
    logged,
    stop: () => daemon.stop(),
    async restart(next = config) {
      await daemon.stop();
      return startDaemon(next, { dir, clock, port });
    },
    /** Posts to a source, and returns the approval that it raised, with the request that is held. */
    async raise(source, body, headers = {}) {
      const before = (await client.pending()).length;
      const reply = client.local(`/hooks/${source}`, { body, headers });
      return { ...(await client.nthPending(before + 1)), reply };
    },
  };
}
