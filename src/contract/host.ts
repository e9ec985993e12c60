import type { Feed, Route } from './http.js';
import type { Activity, Answer, AnswerResult, Approval, ClosedApproval, Message, Session } from './model.js';

/** Configured secrets are removed from every line. */
export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Runs `task` once, and returns a function that cancels it. */
  after(delayMs: number, task: () => void): () => void;
}

export interface HostEvents {
  closed: ClosedApproval;
  activity: Activity;
}

/** What every plugin instance is given. */
export interface Host {
  /** The instance's name in the config. */
  readonly name: string;
  readonly log: Log;
  readonly clock: Clock;
  /** Whole and unmasked, so not for a third party's eyes. */
  readonly approvals: {
    pending(): Approval[];
    get(id: string): Approval | undefined;
  };
  /** Call these in `create` or `start`. */
  readonly http: {
    route<Body = unknown>(route: Route<Body>): void;
    feed(): Feed;
  };
  on<Name extends keyof HostEvents>(event: Name, listener: (value: HostEvents[Name]) => void): void;
}

/** A request for a person's decision. */
export interface Ask extends Message {
  /**
   * Names one request. The same key and content rejoin the approval, also after a restart, or give its
   * outcome. A withdrawn approval is asked afresh.
   */
  key?: string;
  /** How long the asker waits. It caps the policy's timeout. */
  timeoutMs?: number;
  /** What the source's actuator needs to apply an answer, such as a held reply. It is never stored. */
  target?: unknown;
  /** The asker comes back for the outcome, so the approval outlives its ticket and a restart. Set `timeoutMs` too. */
  polled?: boolean;
  /** The asker shows no prompt of its own meanwhile, so it is passed when nobody can be reached, or on `release`. */
  hidesPrompt?: boolean;
}

/** Who or what ended an approval without answering it. */
export interface Cause {
  by: string;
  reason?: string;
}

/** One asker's hold on an approval. Its methods do nothing once the approval has closed. */
export interface Ticket {
  readonly id: string;
  /** When it was first raised, which is earlier than now for one that was rejoined. */
  readonly createdAtMs: number;
  /** Resolves once the approval is on disk, or has been passed because it could not be stored. */
  stored(): Promise<Approval>;
  closed(): Promise<ClosedApproval>;
  /** The question no longer stands. */
  withdraw(cause: Cause): void;
  /** Hands the question back with no decision. */
  pass(cause: Cause): void;
  /** This asker has gone. The approval is withdrawn unless another holds it or rejoins within `graceMs`. */
  leave(graceMs?: number): void;
}

export interface SourceHost extends Host {
  /** Raises an approval. Throws a `Refusal` when too much is pending. */
  open(ask: Ask): Ticket;
  /** Tells a person something through the policies. `withdraw` stops it if it has not reached them yet. */
  notify(message: Message): { withdraw(): void };
  /** Adds a line to the feed that apps show. */
  report(activity: { text: string; tool?: string; session?: Partial<Session> }): void;
}

export interface SinkHost extends Host {
  /**
   * Answers one approval; the first answer wins. Rejects with a `Refusal` for an unknown id or choice, for
   * an `allow` when this sink's notice was cut, and with status 503 while the daemon starts or stops: try those again.
   */
  answer(id: string, answer: Omit<Answer, 'by'> & { by?: string }): Promise<AnswerResult>;
}
