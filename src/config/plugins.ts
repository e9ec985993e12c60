/** The one loader, for built-ins, local files and npm packages alike. */
import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Plugin } from '../contract/plugins.js';
import { messageOf } from '../core/refusal.js';
import { type Env, expandHome } from './paths.js';
import { suggest } from './problems.js';

export type Kind = Plugin['kind'];
export type PluginOf<K extends Kind> = Extract<Plugin, { kind: K }>;

function builtInFolder(kind: Kind): URL {
  return new URL(`../../plugins/${kind}s/`, import.meta.url);
}

export function builtInTypes(kind: Kind): string[] {
  return readdirSync(builtInFolder(kind)).sort();
}

async function locate(kind: Kind, type: string, configFile: string, env: Env): Promise<string> {
  if (builtInTypes(kind).includes(type)) return new URL(`${type}/index.js`, builtInFolder(kind)).href;
  if (/^(\.\.?|~)?\//.test(type)) {
    const path = resolve(configFile, '..', expandHome(type, env));
    if (!existsSync(path))
      throw new Error(`the ${kind} file ${path} does not exist; a path starts from the config file's folder`);
    return pathToFileURL(path).href;
  }
  const packages = await import('import-meta-resolve');
  // Beside the config first, then beside watchctl itself, which is where `npm install -g` puts a package.
  for (const parent of [pathToFileURL(configFile).href, import.meta.url]) {
    try {
      const url = packages.resolve(type, parent);
      if (url.startsWith('file:')) return url;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    }
  }
  const advice = suggest(type, builtInTypes(kind));
  const others = advice.endsWith('?')
    ? ''
    : '; or a path that starts with ./; or an npm package installed beside the config file';
  throw new Error(`unknown ${kind} type "${type}"; ${advice}${others}`);
}

export async function loadPlugin<K extends Kind>(
  kind: K,
  type: string,
  configFile: string,
  env: Env,
): Promise<PluginOf<K>> {
  const url = await locate(kind, type, configFile, env);
  const { default: plugin } = (await import(url).catch((error: unknown): never => {
    throw new Error(`cannot load "${type}": ${messageOf(error)}`, { cause: error });
  })) as { default?: Partial<Plugin> };
  if (typeof plugin?.create !== 'function' || typeof plugin.name !== 'string' || typeof plugin.kind !== 'string') {
    throw new Error(`"${type}" is not a watchctl plugin: its default export needs kind, name and create`);
  }
  if (plugin.kind !== kind) throw new Error(`"${type}" is a ${plugin.kind}; move it under ${plugin.kind}s`);
  return plugin as PluginOf<K>;
}

/** The schema for a plugin's entry: its own options, closed unless it says otherwise, and the core's keys. */
export function entrySchema(plugin: Plugin, coreKeys: object): { properties: Record<string, object> } {
  const own = (typeof plugin.schema === 'object' ? plugin.schema : {}) as { properties?: object };
  return { additionalProperties: false, ...own, properties: { ...own.properties, ...coreKeys } } as {
    properties: Record<string, object>;
  };
}
