import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo, ListenOptions } from 'node:net';
import { inject, injectable } from 'tsyringe';
import { type Address, bindHost, originOf } from '../config/address.js';
import { messageOf } from '../core/refusal.js';
import { Routes } from './routes.js';

const BACKLOG = 4096;

@injectable()
export class Listeners {
  readonly #servers: Server[] = [];

  constructor(@inject(Routes) private readonly routes: Routes) {}

  /** Returns the address as bound, which differs for port 0 and for a named interface. */
  async listenOnTcp(address: Address): Promise<Address> {
    const host = bindHost(address.host);
    try {
      const server = await this.#listen({ host, port: address.port }, false);
      return { host, port: (server.address() as AddressInfo).port };
    } catch (error) {
      const inUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
      const why = inUse
        ? 'the port is in use; stop the program that has it, or change server.listen'
        : messageOf(error);
      throw new Error(`cannot listen on ${originOf(address)}: ${why}`, { cause: error });
    }
  }

  /** The caller must hold the store's lock, which proves that a socket left at this path is dead. */
  async listenOnSocket(path: string): Promise<void> {
    rmSync(path, { force: true });
    await this.#listen({ path }, true);
    chmodSync(path, 0o600);
  }

  /** Held requests are cut rather than answered, so that their askers reconnect to the next daemon. */
  async close(): Promise<void> {
    const closing = this.#servers.splice(0).map((server): Promise<unknown> => {
      server.close().closeAllConnections();
      return once(server, 'close');
    });
    await Promise.all(closing);
  }

  async #listen(options: ListenOptions, local: boolean): Promise<Server> {
    // TCP keep-alive finds an asker or a phone that vanished without closing.
    const settings = { keepAlive: true, keepAliveInitialDelay: 30_000, keepAliveTimeout: 65_000 };
    const server = createServer(settings, this.routes.listener(local));
    await once(server.listen({ ...options, backlog: BACKLOG }), 'listening');
    this.#servers.push(server);
    return server;
  }
}
