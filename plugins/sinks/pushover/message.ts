import type { Limits, Notice } from 'watchctl/plugin';

// https://pushover.net/api#limits
const MESSAGE_CHARS = 1024;
const TITLE_CHARS = 250;
const CONNECTIONS = 2;
/** Our own: about one phone screen, so that no command hides below a run of blank lines. */
const MESSAGE_LINES = 24;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character: string): string => ENTITIES[character] ?? character);
}

function link(href: string, label: string): string {
  return `<a href="${escapeHtml(href)}">${label}</a>`;
}

/** Pushover has no buttons, but links in the body can be tapped. */
function actions(url: string, cut: boolean, oneTap: boolean): string {
  const now = oneTap && !cut ? '#now' : '';
  const first = cut ? link(url, 'Review in full') : link(`${url}?choice=allow${now}`, 'Approve');
  return `\n\n${first}   ·   ${link(`${url}?choice=deny${now}`, 'Deny')}`;
}

export const LIMITS: Limits = {
  title: { max: TITLE_CHARS },
  body: {
    max: MESSAGE_CHARS,
    lines: MESSAGE_LINES,
    measure: (text: string): number => escapeHtml(text).length,
    reserve: (url: string): number => (url ? actions(url, false, true).length : 0),
  },
  concurrency: CONNECTIONS,
};

export function wording({ title, body, url, cut }: Notice, oneTap: boolean): Record<string, string | number> {
  const text = { title, html: 1, message: escapeHtml(body) };
  return url
    ? { ...text, message: text.message + actions(url, cut, oneTap), url, url_title: 'Review and answer' }
    : text;
}
