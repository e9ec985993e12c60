import { randomInt } from 'node:crypto';
import { inject, injectable } from 'tsyringe';
import type { Clock } from '../contract/host.js';
import { LIMITS } from '../core/limits.js';
import { Ports } from '../core/ports.js';
import { Refusal } from '../core/refusal.js';
import { Devices } from '../store/devices.js';
import { Links } from './links.js';

export interface Invitation {
  code: string;
  url: string;
  expiresAt: string;
}

const LIVE_CODES = 10;

/** Six digits are safe only because guesses are few: after a handful of wrong ones, every code is void. */
@injectable()
export class Pairing {
  #codes: { code: string; expiresAt: number }[] = [];
  #wrongGuesses = 0;

  constructor(
    @inject(Devices) private readonly devices: Devices,
    @inject(Links) private readonly links: Links,
    @inject(Ports.clock) private readonly clock: Clock,
  ) {}

  invite(): Invitation {
    const code = String(randomInt(1_000_000)).padStart(6, '0');
    const expiresAt = this.clock.now() + LIMITS.pairingCodeMs;
    this.#codes = [...this.#codes, { code, expiresAt }].slice(-LIVE_CODES);
    this.#wrongGuesses = 0;
    // In the fragment, the code reaches no proxy's log and no link preview.
    return { code, url: `${this.links.base}/#${code}`, expiresAt: new Date(expiresAt).toISOString() };
  }

  redeem(typed: string, name: string | undefined): { token: string; sessionId: string } {
    if (this.#wrongGuesses >= LIMITS.pairingGuesses)
      throw new Refusal(429, 'too many wrong codes; run `watchctl pair` for a new one');
    const given = typed.replace(/[\s-]/g, '');
    const match = this.#codes.find(({ code, expiresAt }) => code === given && expiresAt > this.clock.now());
    if (!match) {
      if (++this.#wrongGuesses >= LIMITS.pairingGuesses) this.#codes = [];
      throw new Refusal(401, 'the code is wrong, used or expired; run `watchctl pair` for a new one');
    }
    const { device, token } = this.devices.add(name);
    this.#codes = this.#codes.filter(({ code }) => code !== given);
    return { token, sessionId: device.id };
  }
}
