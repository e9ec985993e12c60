/** The half of the state machine that reaches people: steps, retries and retractions. */
import type { Draft } from './draft.js';
import { type Delivery, isOpen, type Report, type State } from './state.js';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
const RETRACT_RETRY_MS = 5000;
const RETRACT_ATTEMPTS = 5;

function backoffMs(failures: number, firstMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), LONGEST_RETRY_MS);
}

/** Like one that was sent, it is free to send. It has every key, so that copies of it stay fast. */
function untried(): Delivery {
  return { state: 'sent', failures: 0, dueAt: undefined, retractable: undefined, pushed: undefined, handle: undefined };
}

function deliveryTo(state: State, sink: string): Delivery | undefined {
  return Object.hasOwn(state.deliveries, sink) ? state.deliveries[sink] : undefined;
}

function begin(draft: Draft, sink: string, type: 'send' | 'retract', delivery: Delivery): void {
  draft.state.deliveries[sink] = { ...delivery, state: type === 'send' ? 'sending' : 'retracting', dueAt: undefined };
  draft.effects.push({ type, sink });
}

function stepIsOver({ state, now }: Draft): boolean {
  const current = state.steps[state.begun - 1];
  if (!current || (state.nextStepAt ?? 0) <= now) return true;
  return current.notify.every((sink) => deliveryTo(state, sink)?.failures);
}

/** Begins every step that is due. A sink named again sends again, unless it is still busy or failing. */
export function advanceSteps(draft: Draft): void {
  const { state } = draft;
  for (let step = state.steps[state.begun]; step && stepIsOver(draft); step = state.steps[state.begun]) {
    state.begun += 1;
    state.nextStepAt = state.begun < state.steps.length ? draft.now + step.waitMs : undefined;
    for (const sink of step.notify) {
      const delivery = deliveryTo(state, sink) ?? untried();
      if (delivery.state === 'sent') begin(draft, sink, 'send', delivery);
    }
  }
}

export function retryDue(draft: Draft): void {
  for (const [sink, delivery] of Object.entries(draft.state.deliveries)) {
    if (delivery.state === 'waiting' && (delivery.dueAt ?? 0) <= draft.now) {
      begin(draft, sink, isOpen(draft.state) ? 'send' : 'retract', delivery);
    }
  }
}

function windUp(draft: Draft, sink: string, delivery: Delivery): void {
  if (delivery.retractable) begin(draft, sink, 'retract', { ...delivery, failures: 0 });
  else draft.state.deliveries[sink] = { state: 'done', failures: 0 };
}

/** On closing, takes back every notice. One still with the courier follows when its report arrives. */
export function retractAll(draft: Draft): void {
  draft.state.nextStepAt = undefined;
  for (const [sink, delivery] of Object.entries(draft.state.deliveries)) {
    if (delivery.state !== 'sending') windUp(draft, sink, delivery);
  }
}

export function recordReport(draft: Draft, sink: string, report: Report): void {
  const before = deliveryTo(draft.state, sink);
  if (before?.state !== 'sending') return;
  const delivery: Delivery = { ...before, retractable: before.retractable || report.retractable };
  if (report.status === 'sent') {
    Object.assign(delivery, { state: 'sent', failures: 0, pushed: report.pushed, handle: report.handle });
    draft.note(`${sink}: sent`);
  } else if (report.status === 'cancelled') {
    Object.assign(delivery, { state: 'waiting', dueAt: draft.now });
  } else {
    delivery.failures += 1;
    delivery.state = report.status === 'failed' ? 'failed' : 'waiting';
    const askedMs = report.status === 'retry' ? (report.retryAfterMs ?? 0) : 0;
    if (report.status !== 'failed') {
      delivery.dueAt = draft.now + Math.max(askedMs, backoffMs(delivery.failures, FIRST_RETRY_MS));
    }
    draft.note(`${sink}: ${report.status}${report.reason ? ` (${report.reason})` : ''}`);
  }
  if (isOpen(draft.state)) draft.state.deliveries[sink] = delivery;
  else windUp(draft, sink, delivery);
}

export function recordRetraction(draft: Draft, sink: string, ok: boolean): void {
  const delivery = deliveryTo(draft.state, sink);
  if (delivery?.state !== 'retracting') return;
  const failures = delivery.failures + 1;
  draft.state.deliveries[sink] =
    ok || failures >= RETRACT_ATTEMPTS
      ? { state: 'done', failures: 0 }
      : { ...delivery, state: 'waiting', failures, dueAt: draft.now + backoffMs(failures, RETRACT_RETRY_MS) };
  draft.note(`${sink}: ${ok ? 'retracted' : 'could not retract'}`);
}

/** After a restart, redoes what was under way. A failed sink gets one more try, as its config may have been mended. */
export function resumeDeliveries(draft: Draft): void {
  for (const [sink, delivery] of Object.entries(draft.state.deliveries)) {
    if (delivery.state !== 'sending' && delivery.state !== 'retracting' && delivery.state !== 'failed') continue;
    const retractable = delivery.retractable || (delivery.state === 'sending' && draft.state.asker.is !== 'none');
    const nothingLeft = !isOpen(draft.state) && !retractable;
    draft.state.deliveries[sink] = nothingLeft
      ? { state: 'done', failures: 0 }
      : { ...delivery, state: 'waiting', dueAt: draft.now, retractable };
  }
}

/** Every step has begun, and the latest attempt on every sink failed. */
export function nobodyReached(state: State): boolean {
  return state.begun === state.steps.length && Object.values(state.deliveries).every(({ failures }) => failures > 0);
}

/** A notification is finished once it has been pushed, or has nowhere left to go. A stream may be asleep, so it does not count. */
export function told(state: State): boolean {
  const deliveries = Object.values(state.deliveries);
  if (deliveries.some((delivery) => delivery.state === 'sending')) return false;
  if (deliveries.some((delivery) => delivery.pushed)) return true;
  return state.begun === state.steps.length && deliveries.every((delivery) => delivery.state !== 'waiting');
}

export function nextDeliveryAt(state: State): number {
  let soonest = state.nextStepAt ?? Infinity;
  for (const { dueAt } of Object.values(state.deliveries)) soonest = Math.min(soonest, dueAt ?? Infinity);
  return soonest;
}
