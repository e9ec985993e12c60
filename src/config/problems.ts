import { distance } from 'fastest-levenshtein';

export type Path = readonly (string | number)[];

export interface Problem {
  file: string;
  /** Both count from 1. */
  line?: number;
  column?: number;
  message: string;
}

/** Every mistake in a config, in one report. */
export class ConfigError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const sorted = problems.toSorted(
      (a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
    );
    super(
      sorted
        .map(({ file, line, column, message }) => `${[file, line, column].filter(Boolean).join(':')} ${message}`)
        .join('\n'),
    );
    this.problems = sorted;
  }
}

/** The end of a message about an unknown name: the likely one, or else all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const gap = (candidate: string): number => distance(name.toLowerCase(), candidate.toLowerCase());
  const [nearest] = known.toSorted((a, b) => gap(a) - gap(b));
  if (nearest === undefined) return 'none is expected here';
  return gap(nearest) <= Math.max(name.length > 3 ? 2 : 1, name.length / 3)
    ? `did you mean "${nearest}"?`
    : `use one of: ${known.join(', ')}`;
}

export function pathText(path: Path): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index > 0 ? '.' : ''}${part}`))
    .join('');
}
