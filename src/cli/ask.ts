import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Approval } from '../contract/model.js';
import { call, DaemonUnreachable, firstSource } from './client.js';
import { EXIT, type OutputOptions, outcomeLine, print } from './output.js';

interface AskOptions extends OutputOptions {
  detail?: string;
  timeout?: string;
  key?: string;
  label?: string[];
  session?: string;
}

const RECONNECT_FOR_MS = 30_000;
const RECONNECT_EVERY_MS = 200;

function labelOf(given: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  if (name === undefined || value === undefined)
    throw new Error(`--label needs name=value, and "${given}" has no such pair`);
  return [name, value];
}

/** If the daemon goes away, posts the same key again, so that the approval and its links survive a restart. */
async function waitForOutcome(path: string, body: object): Promise<Approval> {
  let deadline = 0;
  for (;;) {
    try {
      return (await call<Approval>(path, { body, timeoutMs: 0 })).data;
    } catch (error) {
      if (!(error instanceof DaemonUnreachable)) throw error;
      if (error.lost) deadline = Date.now() + RECONNECT_FOR_MS;
      if (Date.now() >= deadline) throw error;
      await sleep(RECONNECT_EVERY_MS);
    }
  }
}

export async function ask(title: string, options: AskOptions): Promise<void> {
  const { timeout, session, key = randomUUID() } = options;
  const labels = options.label && Object.fromEntries(options.label.map(labelOf));
  const detail = options.detail === '-' ? await text(process.stdin) : options.detail;
  const source = await firstSource('webhook');
  if (!source) throw new Error('the config has no webhook source; add `ask: { type: webhook }` under sources');

  if (process.stderr.isTTY) console.error('Waiting for an answer. `watchctl pending` shows it; Ctrl-C withdraws it.');
  const approval = await waitForOutcome(`/hooks/${source}`, {
    title,
    detail,
    key,
    session,
    cwd: process.cwd(),
    labels,
    timeout,
  });
  print(options, approval, () => outcomeLine(approval));
  if (approval.status !== 'allowed') process.exitCode = EXIT.no;
}
