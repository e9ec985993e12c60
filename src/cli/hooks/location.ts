import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Env, expandHome, homeDir } from '../../config/paths.js';

/** A hook is ours if its command names this script. */
export const SCRIPT = 'watchctl-hook.sh';

export function settingsFile(env: Env, given?: string): string {
  if (given) return resolve(expandHome(given, env));
  return join(env.CLAUDE_CONFIG_DIR || join(homeDir(env), '.claude'), 'settings.json');
}

export function isInstalled(env: Env): boolean {
  const file = settingsFile(env);
  try {
    return readFileSync(file, 'utf8').includes(SCRIPT);
  } catch {
    return false;
  }
}
