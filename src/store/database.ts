import { chmodSync, closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import Libsql from 'libsql';
import { messageOf } from '../core/refusal.js';
import { MIGRATIONS } from './migrations.js';

/** libsql aborts the process on a boolean and cuts text at a NUL, so only these are bound, and free text goes in as JSON. */
export type Value = string | number | null;

const ROWS_PER_CALL = 16;

/** The one connection to the store. It holds SQLite's file lock until it closes or the process dies. */
export class Database {
  readonly #db: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement>();

  constructor(path: string) {
    const folder = dirname(path);
    let db: Libsql.Database | undefined;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      chmodSync(folder, 0o700);
      createPrivately(path);
      this.#db = db = new Libsql(path, { timeout: 0 });
      db.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
      db.exec('PRAGMA wal_autocheckpoint = 2000; PRAGMA journal_size_limit = 16777216');
      this.transaction(() => this.#migrate());
    } catch (error) {
      db?.close();
      if (/database is locked/.test(messageOf(error))) {
        throw new Error(
          `another watchctl is running on ${folder}; stop it, or set WATCHCTL_STATE_DIR to another folder`,
          { cause: error },
        );
      }
      throw new Error(`cannot open the store ${path}: ${messageOf(error)}`, { cause: error });
    }
  }

  run(sql: string, ...values: Value[]): number {
    return this.#prepare(sql).run(values).changes;
  }

  /** Runs `INSERT INTO table` or the like for many rows. A call into libsql costs more than a row, so they go in groups. */
  runForRows(verb: string, rows: readonly (readonly Value[])[]): void {
    const placeholders = `(${rows[0]?.map(() => '?').join()})`;
    for (let start = 0; start < rows.length; start += ROWS_PER_CALL) {
      const group = rows.slice(start, start + ROWS_PER_CALL);
      this.run(
        `${verb} VALUES ${placeholders}${`,${placeholders}`.repeat(group.length - 1)}`,
        ...([] as Value[]).concat(...group),
      );
    }
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(values) as Row[];
  }

  transaction(work: () => void): void {
    this.#db.exec('BEGIN IMMEDIATE');
    try {
      work();
      this.#db.exec('COMMIT');
    } catch (error) {
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
      throw error;
    }
  }

  /** libsql keeps the file open until its statements are collected, so the lock is given up by hand. */
  close(): void {
    try {
      this.#db.exec('PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL; SELECT count(*) FROM keys');
    } finally {
      this.#statements.clear();
      this.#db.close();
    }
  }

  #prepare(sql: string): Libsql.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #migrate(): void {
    const version = this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
    if (version > MIGRATIONS.length) {
      throw new Error(`it has format ${version} and this watchctl knows up to ${MIGRATIONS.length}; upgrade watchctl`);
    }
    if (version === MIGRATIONS.length) return;
    for (const migration of MIGRATIONS.slice(version)) this.#db.exec(migration);
    this.#db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }
}

/** Closing any descriptor of a file drops the process's locks on it, so an existing file is not opened. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
