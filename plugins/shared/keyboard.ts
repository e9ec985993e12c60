import { execFile } from 'node:child_process';
import { stat, utimes } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Linux moves a terminal's access time only when it is in an earlier 8-second period than the key press. */
const GRAIN_MS = 8000;

async function terminalOf(pid: number): Promise<string | undefined> {
  const { stdout } = await promisify(execFile)('ps', ['-o', 'tty=', '-p', String(pid)]);
  const name = stdout.trim();
  return /^[a-z][\w/]*$/i.test(name) ? `/dev/${name}` : undefined;
}

/** The terminal's path, and its access time now. */
async function markOf(pid: number): Promise<{ path: string; atimeMs: number } | undefined> {
  const path = await terminalOf(pid);
  if (!path) return undefined;
  const { atimeMs, mtime } = await stat(path);
  // Setting a recent time back makes the very next key count. Without that right, typing is noticed within 8 s.
  if (Date.now() - atimeMs < GRAIN_MS) await utimes(path, new Date(atimeMs - GRAIN_MS), mtime).catch(() => {});
  return { path, atimeMs: (await stat(path)).atimeMs };
}

export type KeyboardTest = () => Promise<boolean>;

/**
 * Returns a test of whether a key has been pressed at a process's terminal since this call, which it tells from the
 * terminal's access time, as `w` does. With no terminal the test stays false.
 */
export function watchKeyboard(pid: number): KeyboardTest {
  const marking = markOf(pid).catch(() => undefined);
  return async (): Promise<boolean> => {
    const mark = await marking;
    const now = mark && (await stat(mark.path).catch(() => undefined));
    return mark !== undefined && now !== undefined && now.atimeMs > mark.atimeMs;
  };
}
