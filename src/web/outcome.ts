import type { Reply } from '../contract/http.js';
import type { Approval } from '../contract/model.js';
import { outcomeText } from '../core/wording.js';
import { html } from './html.js';
import { page } from './page.js';

/** How the reader got here: by opening the link, by an answer that counted, or by one that came too late. */
type Arrival = 'looking' | 'accepted' | 'late';

/** Shows the outcome and nothing of what was asked: a closed link must be worthless to whoever finds it. */
export function outcomePage({ status, by }: Approval, arrival: Arrival): Reply {
  const { heading, sentence } = outcomeText({ status, by });
  return page({
    title: `${heading} · watchctl`,
    status: arrival === 'late' ? 409 : 200,
    refreshSeconds: status === 'applying' ? 2 : undefined,
    content: html`<div class="outcome ${status}"><h1>${heading}</h1><p>${sentence}</p>
${arrival === 'late' && html`<p><strong>Your answer came too late, and changed nothing.</strong></p>`}</div>`,
  });
}

export function deadLinkPage(): Reply {
  return page({
    title: 'Unknown link · watchctl',
    status: 404,
    content: html`<div class="outcome"><h1>Unknown link</h1><p>It is incomplete, or its approval is too old to be on record.</p></div>`,
  });
}
