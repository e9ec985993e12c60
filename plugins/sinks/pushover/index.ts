import { DURATION_SCHEMA, defineSink, durationMs, type Notice, type SendResult, type Sink } from 'watchctl/plugin';
import { cancelRepeats, type Response, sendMessage } from './client.js';
import { LIMITS, wording } from './message.js';

// https://pushover.net/api#priority and #friendly
const EMERGENCY = 2;
const SHORTEST_REPEAT_SECONDS = 30;
const LONGEST_EXPIRY_SECONDS = 10_800;
const RETRY_AFTER_MS = 5000;
/** Errors that prove that no request left this machine. */
const NOT_CONNECTED: readonly unknown[] = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'ENETUNREACH', 'EHOSTUNREACH'];

function seconds(duration: string): number {
  return Math.max(1, Math.round(durationMs(duration) / 1000));
}

/** Pushover blocks an address that repeats a request it has refused with a 4xx. */
function isRefusal({ status }: Response): boolean {
  return status >= 400 && status < 500;
}

function reasonOf({ status, errors }: Response): string {
  return status === 429 ? "the account's monthly quota is spent" : `Pushover answered ${status}: ${errors}`;
}

export default defineSink({
  name: 'pushover',
  needsLinks: true,
  schema: {
    type: 'object',
    required: ['token', 'user'],
    properties: {
      token: {
        type: 'string',
        minLength: 1,
        writeOnly: true,
        description: 'the API token of an application, from https://pushover.net/apps/build',
      },
      user: {
        type: 'string',
        minLength: 1,
        writeOnly: true,
        description: 'your user or group key, from the Pushover dashboard',
      },
      device: { type: 'string', description: 'One device name, or several with commas between. Defaults to all.' },
      priority: {
        enum: [-2, -1, 0, 1, 2],
        default: 0,
        description: '1 bypasses quiet hours; 2 also repeats until the approval closes.',
      },
      sound: { type: 'string', description: 'The name of a Pushover sound.' },
      ttl: {
        ...DURATION_SCHEMA,
        description: 'Delete the message from devices after this long. Pushover ignores it at priority 2.',
      },
      retry: { ...DURATION_SCHEMA, default: '1m', description: 'At priority 2, the gap between repeats: 30s or more.' },
      expire: { ...DURATION_SCHEMA, default: '1h', description: 'At priority 2, how long it repeats: 3h or less.' },
      oneTap: {
        type: 'boolean',
        default: false,
        description: 'Answer as soon as a link opens, when the message showed everything.',
      },
      url: {
        type: 'string',
        pattern: '^https?://[^\\s/]+',
        examples: ['https://api.pushover.net'],
        default: 'https://api.pushover.net',
        description: "Overrides the service's address.",
      },
    },
  },

  checkOptions: ({ retry, expire }) => ({
    retry: seconds(retry) < SHORTEST_REPEAT_SECONDS && 'must be 30s or more',
    expire: seconds(expire) > LONGEST_EXPIRY_SECONDS && 'must be 3h or less',
  }),

  create(options, host): Sink {
    const { device, sound, ttl, oneTap } = options;

    function urgency({ id, kind }: Notice): object {
      // Nothing would ever cancel a notification's repeats.
      const priority = kind === 'notification' ? Math.min(options.priority, 1) : options.priority;
      if (priority === EMERGENCY)
        return { priority, retry: seconds(options.retry), expire: seconds(options.expire), tags: id };
      return { priority, ttl: ttl && seconds(ttl) };
    }

    async function send(notice: Notice, signal: AbortSignal): Promise<SendResult> {
      // The package joins the closing boundary to the last field with no line break, so nothing that matters goes last.
      const message = {
        ...wording(notice, oneTap),
        ...urgency(notice),
        device,
        sound,
        timestamp: Math.floor(host.clock.now() / 1000),
      };
      try {
        const response = await sendMessage(options, message, signal);
        if (response.accepted) return { status: 'sent' };
        if (isRefusal(response)) return { status: 'failed', reason: reasonOf(response) };
        return { status: 'retry', reason: reasonOf(response), retryAfterMs: RETRY_AFTER_MS, maybeSent: true };
      } catch (error) {
        const { code, message: text } = error as NodeJS.ErrnoException;
        return {
          status: 'retry',
          reason: text || code,
          retryAfterMs: RETRY_AFTER_MS,
          maybeSent: !NOT_CONNECTED.includes(code),
        };
      }
    }

    const retract: Sink['retract'] = async ({ id }, { signal }): Promise<void> => {
      const response = await cancelRepeats(options, id, signal);
      if (isRefusal(response)) host.log.warn(`could not stop the repeats of ${id}: ${reasonOf(response)}`);
      else if (!response.accepted) throw new Error(reasonOf(response));
    };

    return { limits: LIMITS, send, retract: options.priority === EMERGENCY ? retract : undefined };
  },
});
