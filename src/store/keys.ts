import { createSecretKey, type KeyObject, randomBytes } from 'node:crypto';
import { inject, injectable } from 'tsyringe';
import { Database } from './database.js';

/** Signing keys, each made at first use and kept for good. */
@injectable()
export class Keys {
  constructor(@inject(Database) private readonly db: Database) {}

  named(name: string): KeyObject {
    let value = this.db.all<{ value: string }>('SELECT value FROM keys WHERE name = ?', name)[0]?.value;
    if (!value) {
      value = randomBytes(32).toString('hex');
      this.db.run('INSERT INTO keys VALUES (?, ?)', name, value);
    }
    return createSecretKey(value, 'hex');
  }
}
