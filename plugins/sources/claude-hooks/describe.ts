/** Puts a tool call into words. Every part of the input that could change what happens is shown. */
import type { Format, Message } from 'watchctl/plugin';
import { type Payload, sessionOf } from './payload.js';

type Input = Record<string, unknown>;

interface Wording {
  /** Follows the tool's name in the title. */
  about?: string;
  detail: string;
  format: Format;
  /** The fields that `detail` does not show. */
  rest: Input;
}

const ABOUT_CHARS = 100;

function prefixed(sign: string, text: string): string {
  return text === '' ? '' : `\n${sign}${text.replace(/\n$/, '').replaceAll('\n', `\n${sign}`)}`;
}

/** A newline in a path could pass for lines of the diff. */
function pathLine(path: string): string {
  return /^[+-]|\n/.test(path) ? JSON.stringify(path) : path;
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** How long a command may run changes nothing that it does, and its description is the model's own claim. */
function command({ command: text, description, timeout: _timeout, ...rest }: Input): Wording | undefined {
  if (typeof text !== 'string') return undefined;
  return { about: typeof description === 'string' ? description : undefined, detail: text, format: 'command', rest };
}

function edit({ file_path: path, old_string: before, new_string: after, ...rest }: Input): Wording | undefined {
  if (typeof path !== 'string' || typeof before !== 'string' || typeof after !== 'string') return undefined;
  // Losing or gaining the last newline joins or splits lines, so then it shows as a line of its own.
  const end = before && after && before.endsWith('\n') !== after.endsWith('\n') ? '\n' : '';
  const lines = (sign: string, text: string): string => prefixed(sign, text.endsWith('\n') ? text + end : text);
  return {
    about: baseName(path),
    detail: pathLine(path) + lines('-', before) + lines('+', after),
    format: 'diff',
    rest,
  };
}

function write({ file_path: path, content, ...rest }: Input): Wording | undefined {
  if (typeof path !== 'string' || typeof content !== 'string') return undefined;
  return { about: baseName(path), detail: `${pathLine(path)}\n\n${content || '(empty)'}`, format: 'text', rest };
}

function field(name: string): (input: Input) => Wording | undefined {
  return ({ [name]: value, ...rest }: Input): Wording | undefined =>
    typeof value === 'string' ? { detail: value, format: 'text', rest } : undefined;
}

const WORDINGS = new Map([
  ['Bash', command],
  ['Edit', edit],
  ['Write', write],
  ['Read', field('file_path')],
  ['WebFetch', field('url')],
]);

export function describe(payload: Payload): Message {
  const { tool_name: tool = 'Tool', tool_input: input = {}, agent_id: subagent, agent_type: subagentType } = payload;
  const { about, detail, format, rest }: Wording = WORDINGS.get(tool)?.(input) ?? {
    detail: JSON.stringify(input, null, 2),
    format: 'text',
    rest: {},
  };
  const extras = Object.entries(rest).flatMap(([name, value]) =>
    value === false ? [] : [`${name}: ${JSON.stringify(value)}`],
  );
  const asker = subagent ? `${tool} (${subagentType ?? 'unnamed'} subagent)` : tool;
  return {
    title: about && about.length <= ABOUT_CHARS ? `${asker}: ${about}` : asker,
    detail: extras.length > 0 ? `${detail}\n\n${extras.join('\n')}` : detail,
    format,
    tool,
    session: sessionOf(payload),
  };
}

/** A finished call as a line of activity. */
export function summarise({
  tool_name: tool,
  tool_input: input = {},
  tool_response: response,
  error,
}: Payload): string {
  const subject = input.command ?? input.file_path ?? input.url;
  const { stdout, stderr } = (response ?? {}) as Input;
  const call = typeof subject !== 'string' ? tool : `${tool === 'Bash' ? '$' : tool} ${subject}`;
  return [call, stdout, stderr, error]
    .filter((part): part is string => typeof part === 'string' && part !== '')
    .join('\n');
}
