import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { socketPath, stateDir } from '../../config/paths.js';
import { firstSource } from '../client.js';
import { readText, replaceFile } from './files.js';
import { SCRIPT, settingsFile } from './location.js';
import { type OwnHook, ownHooks, parseSettings, type Settings, withOwnHooks } from './settings.js';

interface InstallOptions {
  /** A matcher, false to remove the gate, or undefined to keep things as they are. */
  gate?: string | false;
  source?: string;
  settings?: string;
}

/** Claude Code's default of ten minutes would end a prompt while its owner is still away. */
const TIMEOUT_SECONDS = 86_400;
const EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'UserPromptSubmit',
  'Stop',
  'StopFailure',
  'SubagentStop',
  'SessionEnd',
];
const ASK = '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}';

function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function hooksFor(script: string, source: string, gate: string | undefined): OwnHook[] {
  // If the script has been deleted there is still no noise, and a gate still asks.
  const run = (mode: string, otherwise: string): string =>
    `test -r ${quoted(script)} && exec sh ${quoted(script)} ${mode} ${source}; ${otherwise}`;
  const waiting = (command: string): OwnHook['group']['hooks'] => [
    { type: 'command', command, timeout: TIMEOUT_SECONDS },
  ];
  return [
    { event: 'PermissionRequest', group: { hooks: waiting(run('ask', 'true')) } },
    ...EVENTS.map(
      (event): OwnHook => ({
        event,
        group: { hooks: [{ type: 'command', command: run('event', 'true'), async: true }] },
      }),
    ),
    ...(gate
      ? [{ event: 'PreToolUse', group: { matcher: gate, hooks: waiting(run('gate', `echo ${quoted(ASK)}`)) } }]
      : []),
  ];
}

/** A matcher that is not a pattern would match nothing, and leave the tools ungated without a word. */
function checkedGate(gate: string): string {
  const matcher = gate.trim().replace(/^[\w\s,|]+$/, (names: string): string =>
    names
      .split(/[\s,|]+/)
      .filter(Boolean)
      .join('|'),
  );
  try {
    if (matcher === '*' || (matcher && new RegExp(matcher))) return matcher;
  } catch {
    // Reported below.
  }
  throw new Error(`--gate needs tool names or a regular expression, such as 'Bash|Edit|Write'; "${gate}" is neither`);
}

function advice({ permissions, disableAllHooks }: Settings, gate: string | undefined): string[] {
  const mode = permissions?.defaultMode ?? 'auto';
  return [
    gate && `Gated: ${gate}. These tools always ask; --no-gate removes that.`,
    disableAllHooks && 'No hook runs while these settings have "disableAllHooks": true.',
    mode === 'auto' &&
      'Claude Code starts in auto mode, where ordinary commands raise no prompt, so prompts will be rare.\n' +
        `To be asked more, set permissions.defaultMode to "default", or install with --gate 'Bash|Edit|Write'.`,
    (mode === 'dontAsk' || mode === 'bypassPermissions') &&
      `These settings start Claude Code in ${mode} mode, which raises no prompts.`,
  ].filter((line): line is string => typeof line === 'string');
}

/** The running daemon's source for these hooks. With no daemon it is undefined; a daemon without one is an error. */
async function runningSource(): Promise<string | undefined> {
  const name = await firstSource('claude-hooks', 1000).catch(() => null);
  if (name === undefined) {
    throw new Error(
      'the running daemon has no claude-hooks source; add `claude: { type: claude-hooks }` under sources and restart it',
    );
  }
  return name ?? undefined;
}

export async function install(options: InstallOptions): Promise<void> {
  const dir = stateDir(process.env);
  socketPath(dir);
  const file = settingsFile(process.env, options.settings);
  const running = options.source ?? (await runningSource());
  const text = readText(file);
  const settings = parseSettings(text, file);
  const present = ownHooks(settings).map(({ group }) => ({
    matcher: group.matcher,
    run: / (ask|gate) ([\w-]+);/.exec(group.hooks[0]?.command ?? ''),
  }));

  const source = running ?? present.find(({ run }) => run)?.run?.[2] ?? 'claude';
  if (!/^[A-Za-z][\w-]*$/.test(source)) throw new Error(`"${source}" cannot be the name of a source`);
  const keptGate = present.find(({ run }) => run?.[1] === 'gate')?.matcher;
  const gate = options.gate === false ? undefined : options.gate === undefined ? keptGate : checkedGate(options.gate);

  // The copy outlives an upgrade, a move of the package and a change of Node version.
  const script = join(dir, SCRIPT);
  replaceFile(script, readFileSync(new URL(`../../../../hooks/${SCRIPT}`, import.meta.url), 'utf8'));
  const edited = withOwnHooks(text, file, hooksFor(script, source, gate));
  if (edited !== text) replaceFile(file, edited);

  const result =
    edited === text
      ? `The hooks in ${file} are up to date.`
      : `Installed the hooks in ${file}. Running sessions pick them up by themselves.`;
  console.log([result, ...advice(settings, gate)].join('\n'));
}
