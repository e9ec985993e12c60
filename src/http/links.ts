import { createHmac, type KeyObject, timingSafeEqual } from 'node:crypto';
import { inject, injectable } from 'tsyringe';
import type { LinkMaker } from '../core/ports.js';
import { Keys } from '../store/keys.js';

/** 132 bits. Links are kept short because they count against a message's length. */
const SIGNATURE_CHARS = 22;

/** Answer links, each signed for one approval. The key is stored, so they outlive a restart. */
@injectable()
export class Links implements LinkMaker {
  /** The daemon's address as a phone would use it, with no trailing slash. Set once the listeners are bound. */
  base: string = '';
  readonly #key: KeyObject;

  constructor(@inject(Keys) keys: Keys) {
    this.#key = keys.named('links');
  }

  urlFor(id: string): string {
    return `${this.base}/a/${this.#tokenFor(id)}`;
  }

  #tokenFor(id: string): string {
    return `${id}.${createHmac('sha256', this.#key).update(id).digest('base64url').slice(0, SIGNATURE_CHARS)}`;
  }

  /** The id that a link's token was signed for, if it was. */
  verify(token: string): string | undefined {
    const [id = ''] = token.split('.', 1);
    const given = Buffer.from(token);
    const expected = Buffer.from(this.#tokenFor(id));
    return given.length === expected.length && timingSafeEqual(given, expected) ? id : undefined;
  }
}
