import { LIMITS } from './limits.js';
import type { Effect, State, Transition } from './state.js';

const TRACE_START = 10;

/** A private copy of a state, which one transition edits. Deliveries are replaced, never changed in place. */
export class Draft implements Transition {
  readonly state: State;
  readonly effects: Effect[] = [];

  constructor(
    state: State,
    readonly now: number,
  ) {
    this.state = { ...state, deliveries: { ...state.deliveries }, trace: state.trace.slice() };
  }

  /** Adds to the trace. A full one keeps its start and its latest entries. */
  note(what: string): void {
    const { trace } = this.state;
    if (trace.length >= LIMITS.traceEntries) trace.splice(TRACE_START, 1);
    trace.push([this.now, what]);
  }
}
