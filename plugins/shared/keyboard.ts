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

/**
 * Returns a test of whether a key has been pressed at a process's terminal since this call, which it tells from the
 * terminal's access time, as `w` does. With no terminal the test stays false.
 */
export async function watchKeyboard(pid: number): Promise<() => Promise<boolean>> {
  const never = async (): Promise<boolean> => false;
  const path = await terminalOf(pid).catch(() => undefined);
  const before = path && (await stat(path).catch(() => undefined));
  if (!path || !before) return never;
  // Setting a recent time back makes the very next key count. Without that right, typing is noticed within 8 s.
  let lastMs = before.atimeMs;
  if (Date.now() - lastMs < GRAIN_MS) {
    const earlier = new Date(lastMs - GRAIN_MS);
    await utimes(path, earlier, before.mtime).then(() => (lastMs = earlier.getTime() + 1), never);
  }
  return (): Promise<boolean> => stat(path).then(({ atimeMs }) => atimeMs > lastMs, never);
}
