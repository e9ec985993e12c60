import { setMaxListeners } from 'node:events';
import type { Clock } from '../contract/host.js';
import { LIMITS } from './limits.js';

/** The time limit of the attempts that began in one millisecond. They share it because a signal is costly to make. */
class Deadline {
  readonly #controller = new AbortController();
  readonly #unfinished = new Set<(error: Error) => void>();
  readonly signal: AbortSignal = this.#controller.signal;
  #cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    readonly startedAt: number,
  ) {
    setMaxListeners(0, this.signal);
  }

  limit<Result>(work: PromiseLike<Result>): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      this.#unfinished.add(reject);
      this.#cancel ??= this.clock.after(LIMITS.attemptMs, () => this.#expire());
      const finish = (): void => {
        this.#unfinished.delete(reject);
        if (this.#unfinished.size > 0) return;
        this.#cancel?.();
        this.#cancel = undefined;
      };
      work.then(resolve, reject).then(finish, finish);
    });
  }

  #expire(): void {
    const error = new Error(`no result within ${LIMITS.attemptMs / 1000} s`);
    for (const reject of this.#unfinished) reject(error);
    this.#controller.abort(error);
  }
}

const latest = new WeakMap<Clock, Deadline>();

/** Calls plugin code, and rejects if it throws or outlasts its time. The signal aborts when time is up. */
export async function attempt<Result>(
  clock: Clock,
  call: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  const now = clock.now();
  let deadline = latest.get(clock);
  if (deadline?.startedAt !== now || deadline.signal.aborted) {
    deadline = new Deadline(clock, now);
    latest.set(clock, deadline);
  }
  const result = call(deadline.signal);
  return typeof (result as Partial<Promise<Result>> | undefined)?.then === 'function'
    ? deadline.limit(result as Promise<Result>)
    : result;
}
