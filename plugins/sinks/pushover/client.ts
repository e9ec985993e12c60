import { Agent } from 'node:http';
import Push from 'pushover-notifications';

export interface Account {
  url: string;
  token: string;
  user: string;
}

export interface Response {
  status: number;
  /** Pushover said `status: 1`. */
  accepted: boolean;
  /** What it said was wrong, if anything. */
  errors: string;
}

function responseOf(status: number, body: string): Response {
  try {
    const { status: verdict, errors = [] } = JSON.parse(body) as { status?: number; errors?: string[] };
    return { status, accepted: status === 200 && verdict === 1, errors: errors.join('; ') };
  } catch {
    return { status, accepted: false, errors: 'the reply was not from Pushover' };
  }
}

function endpoint({ url }: Account, path: string): URL {
  return new URL(url.replace(/\/+$/, '') + path);
}

/** The package throws from a callback unless it has `onerror`, has no timeout, and never calls back on a cut reply. */
export function sendMessage(account: Account, message: object, signal: AbortSignal): Promise<Response> {
  const { protocol, hostname, port, pathname } = endpoint(account, '/1/messages.json');
  const agent = protocol === 'http:' ? new Agent() : undefined;
  const httpOptions = { protocol, hostname: hostname.replace(/^\[|\]$/g, ''), port, path: pathname, agent, signal };
  const push = new Push({ token: account.token, user: account.user, httpOptions, onerror(): void {} });
  const given = Object.fromEntries(Object.entries(message).filter(([, value]) => value !== undefined));
  return new Promise<Response>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    push.send(given, (error, body, response) =>
      error ? reject(error) : resolve(responseOf(response.statusCode ?? 0, body)),
    );
  });
}

/** By tag rather than by receipt, so that it also stops a message whose reply was lost. */
export async function cancelRepeats(account: Account, tag: string, signal: AbortSignal): Promise<Response> {
  const url = endpoint(account, `/1/receipts/cancel_by_tag/${tag}.json`);
  const response = await fetch(url, { method: 'POST', body: new URLSearchParams({ token: account.token }), signal });
  return responseOf(response.status, await response.text());
}
