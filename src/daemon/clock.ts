import type { Clock } from '../contract/host.js';

/** Node would run a longer timer at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(delayMs: number, task: () => void): () => void {
    const timer = setTimeout(task, Math.min(delayMs, LONGEST_DELAY_MS));
    return (): void => clearTimeout(timer);
  },
};
