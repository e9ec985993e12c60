/** Talks to the daemon over its Unix socket. */
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { socketPath, stateDir } from '../config/paths.js';

/** Longer than the daemon gives an actuator. */
const REPLY_TIMEOUT_MS = 15_000;

export class DaemonUnreachable extends Error {
  constructor(
    message: string,
    /** The daemon was there, and then went away. */
    readonly lost: boolean,
  ) {
    super(message);
  }
}

interface Call {
  method?: 'GET' | 'POST' | 'DELETE';
  body?: unknown;
  /** 0 waits for as long as it takes. */
  timeoutMs?: number;
}

async function exchange<Data>(
  path: string,
  { method, body, timeoutMs = REPLY_TIMEOUT_MS }: Call,
): Promise<{ status: number; data: Data }> {
  const dir = stateDir(process.env);
  const outgoing = request({
    socketPath: socketPath(dir),
    path,
    method: method ?? (body ? 'POST' : 'GET'),
    timeout: timeoutMs,
  });
  outgoing.on('timeout', () => outgoing.destroy(new Error(`the daemon did not reply within ${timeoutMs / 1000} s`)));
  outgoing.end(body === undefined ? undefined : JSON.stringify(body));
  try {
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    return { status: response.statusCode ?? 0, data: (await json(response)) as Data };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ECONNRESET' || code === 'EPIPE')
      throw new DaemonUnreachable('the daemon stopped before it replied', true);
    if (code !== 'ENOENT' && code !== 'ECONNREFUSED') throw error;
    throw new DaemonUnreachable(`no daemon is running on ${dir}; start one with \`watchctl serve\``, false);
  }
}

/** Throws the daemon's own message if it refuses. A 409 is not a refusal: it carries the approval. */
export async function call<Data>(path: string, options: Call = {}): Promise<{ status: number; data: Data }> {
  const reply = await exchange<Data & { error?: string }>(path, options);
  if (reply.status === 503) throw new DaemonUnreachable('the daemon is stopping', true);
  if (reply.status >= 400 && reply.status !== 409) throw new Error(reply.data.error);
  return reply;
}

export async function firstSource(type: string, timeoutMs?: number): Promise<string | undefined> {
  const { data } = await call<{ sources: { name: string; type: string }[] }>('/api/v1/sources', { timeoutMs });
  return data.sources.find((source) => source.type === type)?.name;
}

export function approvalPath(id: string): string {
  return `/api/v1/approvals/${encodeURIComponent(id)}`;
}
