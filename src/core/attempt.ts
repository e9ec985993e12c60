import type { Clock } from '../contract/host.js';
import { LIMITS } from './limits.js';

/** Calls plugin code, and rejects if it throws or outlasts its time. The signal aborts when time is up. */
export function attempt<Result>(
  clock: Clock,
  call: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  return new Promise<Result>((resolve, reject) => {
    const controller = new AbortController();
    const result = call(controller.signal);
    if (!(result instanceof Promise)) return resolve(result);
    const cancel = clock.after(LIMITS.attemptMs, () => {
      const error = new Error(`no result within ${LIMITS.attemptMs / 1000} s`);
      reject(error);
      controller.abort(error);
    });
    result.then(resolve, reject).finally(cancel);
  });
}
