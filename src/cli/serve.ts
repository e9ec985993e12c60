import { type Address, originOf } from '../config/address.js';
import type { Config } from '../config/load.js';
import { stateDir } from '../config/paths.js';
import { Masker } from '../core/mask.js';
import { messageOf } from '../core/refusal.js';
import { visible } from '../core/visible.js';
import { createContainer } from '../daemon/container.js';
import { Daemon } from '../daemon/daemon.js';
import { createLog } from '../daemon/log.js';
import { Links } from '../http/links.js';
import { type Invitation, Pairing } from '../http/pairing.js';
import { type ConfigOptions, loadOrReport, summary } from './check.js';
import { isInstalled } from './hooks/location.js';
import { EXIT } from './output.js';

function banner(config: Config, bound: readonly Address[], linkBase: string, { code, url }: Invitation): string {
  const needsHooks = config.sources.some(({ plugin }) => plugin.name === 'claude-hooks') && !isInstalled(process.env);
  return [
    'watchctl is running.',
    '',
    ...summary(config),
    `State:     ${stateDir(process.env)}`,
    `Listening: ${bound.map(originOf).join(', ')}`,
    `Links:     ${linkBase}`,
    '',
    `Pairing code: ${code}, or open ${url}`,
    needsHooks
      ? 'Next: run `watchctl hooks install` to connect Claude Code.'
      : 'Next: try it with `watchctl ask "Does this work?"`.',
  ].join('\n');
}

export async function serve(options: ConfigOptions & { verbose?: boolean }): Promise<void> {
  const config = await loadOrReport(options);
  if (!config) return;
  const masker = new Masker(config.secrets);
  const log = createLog(masker, (line) => process.stderr.write(line), options.verbose ?? false);
  // A plugin's stray error must not take every waiting approval down with it.
  process.on('uncaughtException', (error: unknown) =>
    log.warn(`unexpected error: ${error instanceof Error ? error.stack : messageOf(error)}`),
  );
  process.stderr.on('error', () => {});

  const signalled = new Promise<string>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  try {
    const container = createContainer({ config, stateDir: stateDir(process.env), masker, log });
    const daemon = container.resolve(Daemon);
    const bound = await daemon.start();
    console.log(visible(banner(config, bound, container.resolve(Links).base, container.resolve(Pairing).invite())));
    log.info(`stopping on ${await signalled}`);
    await daemon.stop();
  } catch (error) {
    console.error(`watchctl: ${visible(masker.scrub(messageOf(error)))}`);
    process.exitCode = EXIT.error;
  }
  // A plugin may have left a timer or a socket open.
  process.exit();
}
