import type { Checker, Tree } from './checker.js';
import type { Env } from './paths.js';
import type { Path } from './problems.js';

const REFERENCE = /\$\$\{|\$\{([^}]*)(\}?)/g;
const NAME_AND_FALLBACK = /^\s*([A-Za-z_]\w*)\s*(?::-(.*))?$/s;

/** Replaces `${NAME}` and `${NAME:-fallback}` in values. It works on parsed data, so no value can change the YAML. */
export class Variables {
  constructor(
    private readonly env: Env,
    private readonly envFile: string,
    private readonly checker: Checker,
  ) {}

  /** Fills in `tree[key]`, which sits at `path`, and all below it. Returns the values that came from variables. */
  fill(tree: Tree, key: string | number, path: Path): string[] {
    const value = tree[key];
    if (typeof value === 'object' && value !== null) {
      const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
      return keys.flatMap((inner) => this.fill(value as Tree, inner, [...path, inner]));
    }
    if (typeof value !== 'string') return [];
    const used: string[] = [];
    const complain = (message: string): void => this.checker.report({ path, message });
    const [, bare] = /^\$([A-Z_][A-Z\d_]*)$/.exec(value) ?? [];
    if (bare) complain(`a variable needs braces; write \${${bare}}`);

    tree[key] = value.replace(REFERENCE, (match: string, inner: string | undefined, closed: string): string => {
      if (inner === undefined) return '${';
      const [, name = '', fallback] = (closed && NAME_AND_FALLBACK.exec(inner)) || [];
      const found = Object.hasOwn(this.env, name) ? this.env[name] : undefined;
      if (found) used.push(found);
      else if (!name) complain('this is not a variable; write ${NAME} or ${NAME:-fallback}, or $${ for a plain ${');
      else if (fallback === undefined)
        complain(`${name} is ${found === '' ? 'empty' : 'not set'}; export it, or add ${name}=… to ${this.envFile}`);
      return found || (fallback ?? match);
    });
    return used;
  }
}
