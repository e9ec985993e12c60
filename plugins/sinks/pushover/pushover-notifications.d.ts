declare module 'pushover-notifications' {
  import type { IncomingMessage, RequestOptions } from 'node:http';

  export default class Push {
    constructor(options: { token: string; user: string; httpOptions: RequestOptions; onerror(): void });
    send(message: object, done: (error: Error | undefined, body: string, response: IncomingMessage) => void): void;
  }
}
