/** How an approval ended. */
export type Outcome =
  | 'allowed'
  | 'denied'
  /** Handed back to the asker with no decision. */
  | 'passed'
  /** The asker no longer waits. */
  | 'withdrawn'
  /** The answer may or may not have taken effect, as after a crash while it was being applied. */
  | 'unknown';

export type Status = 'pending' | 'applying' | Outcome;

/** One agent conversation. */
export interface Session {
  id: string;
  machine: string;
  agent?: string;
  project?: string;
  cwd?: string;
}

export interface Choice {
  id: string;
  label: string;
}

/** How to read a `detail`. In a `diff`, lines that start with `+` or `-` are added or removed. */
export type Format = 'text' | 'command' | 'diff';

/** What a source says to a person. */
export interface Message {
  /** One line. */
  title: string;
  /** The whole command, diff or text. Never shorten it: the core fits it to each sink. */
  detail?: string;
  format?: Format;
  /** `machine` defaults to this one, and `project` to the last part of `cwd`. */
  session?: Partial<Session>;
  tool?: string;
  labels?: Record<string, string>;
}

/** A message as the core keeps it: whole and unmasked, with invisible characters written as escapes. */
export interface Subject {
  id: string;
  kind: 'permission' | 'notification';
  source: string;
  session: Session;
  title: string;
  detail: string;
  format: Format;
  tool?: string;
  labels?: Record<string, string>;
  /** ISO 8601, like every time in this file. */
  createdAt: string;
}

/** Something that waits for a person. */
export interface Approval extends Subject {
  status: Status;
  choices: readonly Choice[];
  expiresAt?: string;
  closedAt?: string;
  /** Who or what ended it: a device's name, `link`, `cli`, `terminal`, `timeout` and so on. */
  by?: string;
  reason?: string;
}

export interface ClosedApproval extends Approval {
  status: Outcome;
}

export interface Answer {
  /** The id of one of the approval's choices. */
  choice: string;
  by: string;
  reason?: string;
}

export interface AnswerResult {
  /** False when something else got there first; `approval` then says what did. */
  accepted: boolean;
  approval: Approval;
}

/** One line of the running feed that apps show. It is never stored or pushed. */
export interface Activity {
  source: string;
  session: Session;
  tool?: string;
  text: string;
  at: string;
}
