import type { Reply } from '../contract/http.js';
import { html } from './html.js';
import { page } from './page.js';

/** Pairs a browser and lists what is pending. The page itself holds no data; its script fetches that with a token. */
export function homePage(): Reply {
  return page({
    title: 'watchctl',
    script: 'home',
    content: html`<h1>watchctl</h1>
<p id="status" class="soft" role="status"></p>
<noscript>Pairing needs JavaScript. Answer links work without it.</noscript>
<form id="pair" hidden>
<label class="soft">Pairing code, from <code>watchctl pair</code><input id="code" inputmode="numeric" autocomplete="one-time-code" required></label>
<button class="ready">Pair this browser</button>
</form>
<ul id="pending"></ul>`,
  });
}
