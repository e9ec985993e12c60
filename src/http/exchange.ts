import type { ServerResponse } from 'node:http';
import type { RouterContext } from '@koa/router';
import type { HeldReply, Reply, RouteRequest } from '../contract/http.js';
import type { Device } from '../store/devices.js';

export const COMMON_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' } as const;

/** Writes a whole reply. `done` hears once it has left. */
export function respond(response: ServerResponse, reply: Reply, done?: () => void): void {
  const isJson = 'json' in reply;
  const body = isJson ? JSON.stringify(reply.json) : reply.html;
  const headers: Record<string, string | number> = {
    'content-type': isJson ? 'application/json; charset=utf-8' : 'text/html; charset=utf-8',
    'content-length': Buffer.byteLength(body),
    ...COMMON_HEADERS,
  };
  if (!isJson)
    Object.assign(headers, {
      'content-security-policy': reply.contentSecurityPolicy,
      'referrer-policy': 'no-referrer',
    });
  if (reply.status === 401) headers['www-authenticate'] = 'Bearer';
  response.writeHead(reply.status ?? 200, headers).end(body, done);
}

class Held implements HeldReply {
  constructor(private readonly response: ServerResponse) {}

  send(json: unknown): Promise<boolean> {
    const { response } = this;
    if (response.headersSent || !response.socket?.writable) return Promise.resolve(false);
    return new Promise<boolean>((resolve, reject) => {
      response.on(
        'close',
        () => response.writableFinished || reject(new Error('the caller left while its reply was being sent')),
      );
      respond(response, { json }, () => resolve(true));
    });
  }

  onHangUp(listener: () => void): void {
    const { response } = this;
    if (response.destroyed) queueMicrotask(listener);
    else response.on('close', () => response.headersSent || listener());
  }
}

/** One request as a route sees it. Koa stays behind this class. */
export class Exchange implements RouteRequest {
  readonly #context: RouterContext;
  /** The reply is left to a `HeldReply` or a feed. */
  taken: boolean = false;

  constructor(
    context: RouterContext,
    readonly body: unknown,
    readonly local: boolean,
    readonly device: Device | undefined,
  ) {
    this.#context = context;
  }

  param(name: string): string {
    return this.#context.params[name] ?? '';
  }

  query(name: string): string | undefined {
    const value = this.#context.query[name];
    return Array.isArray(value) ? value[0] : value;
  }

  header(name: string): string | undefined {
    return this.#context.get(name) || undefined;
  }

  hold(): HeldReply {
    return new Held(this.take());
  }

  take(): ServerResponse {
    this.taken = true;
    return this.#context.res;
  }
}
