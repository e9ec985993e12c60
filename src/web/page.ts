import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Reply } from '../contract/http.js';
import { Html, html } from './html.js';
import { STYLE } from './style.js';

function scriptText(name: string): string {
  return readFileSync(new URL(`./browser/${name}.js`, import.meta.url), 'utf8');
}

const SCRIPTS = { home: scriptText('home'), review: scriptText('review') };

interface Page {
  title: string;
  content: Html;
  script?: keyof typeof SCRIPTS;
  status?: number;
  /** Reloads the page after this long, with no script. */
  refreshSeconds?: number;
}

function allowed(source: string | undefined): string {
  return source ? `'sha256-${hash('sha256', source, 'base64')}'` : "'none'";
}

/** A whole page in one reply. Its policy allows its own style and script, and no framing. */
export function page({ title, content, script, status, refreshSeconds }: Page): Reply {
  const code = script && SCRIPTS[script];
  const document = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
${refreshSeconds && html`<meta http-equiv="refresh" content="${refreshSeconds}">`}
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(STYLE)}</style>
<main>${content}</main>
${code && html`<script type="module">${new Html(code)}</script>`}
</html>`;
  const contentSecurityPolicy =
    `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(code)}; img-src data:; ` +
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
  return { status, html: document.markup, contentSecurityPolicy };
}
