const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** JSON Schema for a duration such as `30s`, `1.5h` or `1m30s`. */
export const DURATION_SCHEMA = {
  type: 'string',
  pattern: '^(?:\\d{1,6}(?:\\.\\d{1,3})? ?(?:ms|s|m|h|d) ?){1,4}$',
} as const;

const DURATION = new RegExp(DURATION_SCHEMA.pattern);

/** The milliseconds in a text that matches `DURATION_SCHEMA`. Throws for any other. */
export function durationMs(text: string): number {
  if (!DURATION.test(text)) throw new Error(`"${text}" is not a duration; write a number and a unit, such as 30s`);
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+) ?([a-z]+)/g)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
  }
  return Math.round(total);
}
