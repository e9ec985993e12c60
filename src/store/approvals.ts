import { inject, injectable } from 'tsyringe';
import type { Clock } from '../contract/host.js';
import { LIMITS, MIB } from '../core/limits.js';
import { type ApprovalStore, Ports, type StoredRecord, type Write } from '../core/ports.js';
import { Database, type Value } from './database.js';

interface Row {
  seq: number;
  identity: string | null;
  subject: string;
  state: string;
}

export interface Retention {
  keptCount: number;
  keptMs: number;
  keptBytes: number;
}

const SELECT = 'SELECT seq, identity, subject, state FROM subjects JOIN states USING (seq)';
/** Pruning follows a commit once this much has been added, so that no single run has much to do. */
const PRUNE_AFTER = { rows: 1000, chars: 32 * MIB, ms: 3_600_000 };
const PRUNE_BATCH = 20;

function recordOf({ identity, subject, state }: Row): StoredRecord {
  return { identity: identity ?? undefined, subject: JSON.parse(subject), state: JSON.parse(state) };
}

@injectable()
export class SqliteApprovals implements ApprovalStore {
  /** The row of each record that can still change. */
  readonly #seqs = new Map<string, number>();
  #lastSeq: number;
  #added = { rows: 0, chars: 0, since: 0 };

  constructor(
    @inject(Database) private readonly db: Database,
    @inject(Ports.clock) private readonly clock: Clock,
  ) {
    this.#lastSeq = db.all<{ seq: number | null }>('SELECT max(seq) AS seq FROM subjects')[0]?.seq ?? 0;
  }

  commit(writes: readonly Write[]): void {
    const now = this.clock.now();
    const subjects: Value[][] = [];
    const states = writes.map(({ subject, identity, state, settled }): Value[] => {
      let seq = this.#seqs.get(subject.id);
      if (seq === undefined) {
        seq = ++this.#lastSeq;
        const json = JSON.stringify(subject);
        subjects.push([seq, subject.id, identity ?? null, json]);
        this.#added.rows += 1;
        this.#added.chars += json.length;
      }
      return [seq, settled ? now : null, JSON.stringify(state)];
    });
    this.db.transaction(() => {
      this.db.runForRows('INSERT INTO subjects', subjects);
      this.db.runForRows('REPLACE INTO states', states);
      const { rows, chars, since } = this.#added;
      if (rows >= PRUNE_AFTER.rows || chars >= PRUNE_AFTER.chars || now - since >= PRUNE_AFTER.ms) this.prune(LIMITS);
    });
    for (const [seq, id] of subjects) this.#seqs.set(id as string, seq as number);
    for (const { subject, settled } of writes) if (settled) this.#seqs.delete(subject.id);
  }

  unsettled(): StoredRecord[] {
    return this.db.all<Row>(`${SELECT} WHERE settled_at IS NULL ORDER BY seq`).map((row): StoredRecord => {
      const record = recordOf(row);
      this.#seqs.set(record.subject.id, row.seq);
      return record;
    });
  }

  find(id: string): StoredRecord | undefined {
    return this.db.all<Row>(`${SELECT} WHERE id = ?`, id).map(recordOf)[0];
  }

  findLatest(identity: string): StoredRecord | undefined {
    return this.db.all<Row>(`${SELECT} WHERE identity = ? ORDER BY seq DESC LIMIT 1`, identity).map(recordOf)[0];
  }

  /** Deletes the oldest settled records until all three bounds hold. What is still open is never deleted. */
  prune({ keptCount, keptMs, keptBytes }: Retention): void {
    const now = this.clock.now();
    this.#added = { rows: 0, chars: 0, since: now };
    this.#delete('settled_at < ?', now - keptMs);
    this.#delete('seq <= (SELECT max(seq) FROM states) - ? AND +settled_at IS NOT NULL', keptCount);
    while (this.#usedBytes() > keptBytes) {
      if (this.#delete('settled_at IS NOT NULL ORDER BY settled_at, seq LIMIT ?', PRUNE_BATCH) === 0) return;
    }
  }

  #delete(condition: string, value: number): number {
    const chosen = `seq IN (SELECT seq FROM states WHERE ${condition})`;
    this.db.run(`DELETE FROM subjects WHERE ${chosen}`, value);
    return this.db.run(`DELETE FROM states WHERE ${chosen}`, value);
  }

  #usedBytes(): number {
    const sql =
      'SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size';
    return this.db.all<{ bytes: number }>(sql)[0]?.bytes ?? 0;
  }
}
