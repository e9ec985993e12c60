import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CONFIG_FILE, type Env, expandHome, userConfigDir } from './paths.js';

/** The config file to read, if there is one. A file that was asked for by name is returned even if it is missing. */
export function locateConfig(flag: string | undefined, env: Env, cwd: string): string | undefined {
  const named = flag || env.WATCHCTL_CONFIG;
  if (named) return resolve(cwd, expandHome(named, env));
  const userDir = userConfigDir(env);
  // The user's own file comes before the working directory, which may be someone else's project.
  const candidates = [join(userDir, CONFIG_FILE), join(userDir, 'config.yaml'), join(cwd, CONFIG_FILE)];
  return candidates.find((path) => existsSync(path));
}
