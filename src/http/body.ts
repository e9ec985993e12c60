import type { IncomingMessage } from 'node:http';
import { LIMITS } from '../core/limits.js';
import { Refusal } from '../core/refusal.js';

const utf8 = new TextDecoder();

function tooLarge(limitBytes: number): Refusal {
  return new Refusal(413, `the body is larger than the limit of ${limitBytes.toLocaleString('en')} bytes`);
}

/** What comes after a refusal is read and thrown away, so that the caller gets to see the reply. */
export function readText(request: IncomingMessage, limitBytes: number): Promise<string> {
  return new Promise<string>((resolve, reject) => {
    if (Number(request.headers['content-length']) > limitBytes) return reject(tooLarge(limitBytes));
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limitBytes) chunks.push(chunk);
      else reject(tooLarge(limitBytes));
    });
    // A held request keeps these listeners alive for hours, so the chunks are let go.
    request.on('end', () => resolve(utf8.decode(Buffer.concat(chunks.splice(0)))));
    request.on('error', () => reject(new Refusal(400, 'the request was cut off')));
  });
}

/** The offset of the quote that closes the string opened at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === '\\') backslashes += 1;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Runs before parsing: millions of tiny values would stall the daemon, and deep ones overflow the stack later. */
function checkShape(text: string): void {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === '}' || character === ']') depth -= 1;
    else if (character === '{' || character === '[' || character === ',') {
      if (character !== ',' && ++depth > LIMITS.bodyDepth) {
        throw new Refusal(400, `the body is nested deeper than the limit of ${LIMITS.bodyDepth} levels`);
      }
      if (++values > LIMITS.bodyValues) {
        throw new Refusal(413, `the body has more than the limit of ${LIMITS.bodyValues.toLocaleString('en')} values`);
      }
    }
  }
}

export function parseJson(text: string): unknown {
  if (text === '') return {};
  checkShape(text);
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, 'the body is not valid JSON');
  }
}

export function parseForm(text: string): Record<string, string> {
  const fields = [...new URLSearchParams(text)];
  if (new Set(fields.map(([name]) => name)).size < fields.length)
    throw new Refusal(400, 'the form names a field twice');
  return Object.fromEntries(fields);
}
