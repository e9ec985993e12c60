#!/usr/bin/env node
/** Declares the commands. Each one's code is loaded only when it runs, so client commands start fast. */
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { messageOf } from '../core/refusal.js';
import { visible } from '../core/visible.js';
import { EXIT } from './output.js';

const { version } = createRequire(import.meta.url)('../../../package.json') as { version: string };
const CONFIG = ['-c, --config <file>', 'the config file to read'] as const;
const JSON_OUTPUT = ['--json', 'print JSON'] as const;
const SETTINGS = ['--settings <file>', "the settings file to edit (default: Claude Code's user settings)"] as const;

const program = new Command('watchctl')
  .description("Takes a coding agent's permission prompt to your phone, and brings the answer back.")
  .version(version)
  .enablePositionalOptions()
  .exitOverride();

program
  .command('serve')
  .description('run the daemon')
  .option(...CONFIG)
  .option('-v, --verbose', 'log every approval')
  .action(async (options) => (await import('./serve.js')).serve(options));

program
  .command('check')
  .description('check the config, and list every mistake')
  .option(...CONFIG)
  .option(...JSON_OUTPUT)
  .action(async (options) => (await import('./check.js')).check(options));

const hooks = program.command('hooks').description("add watchctl to Claude Code's hooks, or remove it");
hooks
  .command('install')
  .description('send permission prompts to watchctl')
  .option('--gate <tools>', "also ask before every use of these tools, such as 'Bash|Edit|Write'")
  .option('--no-gate', 'remove a gate that was installed earlier')
  .option('--source <name>', 'the claude-hooks source in the config')
  .option(...SETTINGS)
  .action(async (options) => (await import('./hooks/install.js')).install(options));
hooks
  .command('uninstall')
  .description("remove watchctl's hooks, and nothing else")
  .option(...SETTINGS)
  .action(async (options) => (await import('./hooks/uninstall.js')).uninstall(options));

program
  .command('pair')
  .description('get a code that pairs an app or a browser')
  .option(...JSON_OUTPUT)
  .action(async (options) => (await import('./pair.js')).pair(options));

const devices = program.command('devices').description('list or revoke paired devices');
devices
  .command('list', { isDefault: true })
  .description('list paired devices')
  .option(...JSON_OUTPUT)
  .action(async (options) => (await import('./devices.js')).list(options));
devices
  .command('revoke <id>')
  .description('unpair a device, and end its streams')
  .option(...JSON_OUTPUT)
  .action(async (id, options) => (await import('./devices.js')).revoke(id, options));

program
  .command('pending [id]')
  .description('list the approvals that wait, or show one in full')
  .option(...JSON_OUTPUT)
  .action(async (id, options) => (await import('./pending.js')).pending(id, options));

program
  .command('approve <id>')
  .description('allow one approval')
  .option(...JSON_OUTPUT)
  .action(async (id, options) => (await import('./answer.js')).answer(id, 'allow', options));

program
  .command('deny <id>')
  .description('deny one approval')
  .option('-r, --reason <text>', 'what to tell the asker')
  .option(...JSON_OUTPUT)
  .action(async (id, options) => (await import('./answer.js')).answer(id, 'deny', options));

program
  .command('release [id]')
  .description('hand hidden prompts, or one named approval, back to the terminal')
  .option(...JSON_OUTPUT)
  .action(async (id, options) => (await import('./release.js')).release(id, options));

program
  .command('ask <title>')
  .description('ask a person, and exit 0 only if they allow it')
  // Even for help: a script's title may be `--help`, and must not pass for an approval.
  .exitOverride(({ code, message }): never => {
    throw new CommanderError(EXIT.error, code, message);
  })
  .option('-d, --detail <text>', 'the whole command or text; - reads standard input')
  .option('-t, --timeout <duration>', 'give up after this long, such as 10m')
  .option('-k, --key <key>', 'asking again with the same key and text gives the same outcome')
  .option(
    '-l, --label <name=value>',
    'a label for policies to match; may be repeated',
    (label: string, all?: string[]) => [...(all ?? []), label],
  )
  .option('--session <id>', 'the session that it belongs to')
  .option(...JSON_OUTPUT)
  .action(async (title, options) => (await import('./ask.js')).ask(title, options));

// A reader such as `head` may leave early.
process.stdout.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(`watchctl: ${visible(messageOf(error))}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT.error;
}
