import { turns } from '../support/basics.js';

export class FakeClock {
  time = Date.UTC(2027, 0, 1);
  timers = new Set<{ at: number; task: () => void }>();

  now() {
    return this.time;
  }

  after(delayMs, task) {
    const timer = { at: this.time + delayMs, task };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** Moves time on, stopping at each timer for its consequences to play out. */
  async advance(ms) {
    const end = this.time + ms;
    for (;;) {
      await turns();
      const [next] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.delete(next);
      this.time = Math.max(this.time, next.at);
      next.task();
    }
    this.time = end;
  }
}
