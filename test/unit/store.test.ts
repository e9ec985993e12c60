import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { LIMITS } from '../../src/core/limits.js';
import { SqliteApprovals } from '../../src/store/approvals.js';
import { Database } from '../../src/store/database.js';
import { Devices } from '../../src/store/devices.js';
import { FakeClock } from '../fakes/clock.js';
import { scratch } from '../support/basics.js';
import { afterTest } from '../support/cleanup.js';

function open(dir = scratch()) {
  const db = new Database(join(dir, 'watchctl.db'));
  const clock = new FakeClock();
  let isOpen = true;
  const close = () => {
    if (isOpen) db.close();
    isOpen = false;
  };
  afterTest(close);
  const store = new SqliteApprovals(db, clock);
  return {
    dir,
    db,
    clock,
    store,
    close,
    ids: () =>
      db
        .all('SELECT id FROM subjects')
        .map(({ id }) => id)
        .sort(),
  };
}

const write = (id, settled, detail = '') => ({
  subject: { id, detail },
  identity: undefined,
  state: { status: 'x' },
  settled,
});

describe('the store', () => {
  it('gives back what was written, NUL and all, after it is opened again', () => {
    const first = open();
    const writes = Array.from({ length: 40 }, (_, index) => write(`a${index}`, false, `x\0y'"🚀`));
    first.store.commit(writes);
    first.store.commit([{ ...writes[0], state: { status: 'y' }, settled: true }]);
    first.close();
    const { store } = open(first.dir);
    expect(store.unsettled().map(({ subject }) => subject)).to.eql(writes.slice(1).map(({ subject }) => subject));
    store.commit([{ ...writes[1], settled: true }, write('new', false)]);
    expect(store.unsettled()).to.have.length(39);
    expect(store.find('a0').state).to.eql({ status: 'y' });
  });

  it('writes nothing of a commit that fails, and works afterwards', () => {
    const { db, store, ids } = open();
    db.all('PRAGMA max_page_count = 30');
    expect(() => store.commit([write('small', false), write('large', false, 'x'.repeat(1e6))])).to.throw(/full/);
    expect(ids()).to.eql([]);
    store.commit([write('small', false)]);
    expect(store.find('small').state).to.eql({ status: 'x' });
  });

  it('prunes by age, count and size, and never what is open', () => {
    const { store, clock, ids } = open();
    store.commit([write('open', false), write('old', true)]);
    clock.time += LIMITS.keptMs + 1;
    store.commit([write('a', true), write('b', true), write('c', true, 'x'.repeat(1e6))]);
    expect(ids()).to.eql(['a', 'b', 'c', 'open']);
    store.prune({ ...LIMITS, keptCount: 2 });
    expect(ids()).to.eql(['b', 'c', 'open']);
    store.prune({ ...LIMITS, keptBytes: 500_000 });
    expect(ids()).to.eql(['open']);
  });

  it('is for its owner alone, and holds no device token', () => {
    const { dir, db, clock } = open(join(scratch(), 'new/state'));
    const { token } = new Devices(db, clock).add('phone');
    expect(statSync(dir).mode & 0o777).to.equal(0o700);
    for (const name of readdirSync(dir)) {
      expect(statSync(join(dir, name)).mode & 0o777, name).to.equal(0o600);
      expect(readFileSync(join(dir, name), 'latin1')).not.to.contain(token);
    }
  });

  it('refuses a newer format, and leaves a damaged file alone', () => {
    const newer = open();
    newer.db.run('PRAGMA user_version = 99');
    newer.close();
    expect(() => open(newer.dir)).to.throw(/format 99 .* upgrade watchctl/);
    const junk = 'not a database '.repeat(100);
    const dir = scratch({ 'watchctl.db': junk });
    expect(() => open(dir)).to.throw(/cannot open the store .*watchctl.db/);
    expect(readFileSync(join(dir, 'watchctl.db'), 'utf8')).to.equal(junk);
  });
});
