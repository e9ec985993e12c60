import type { Reply } from '../contract/http.js';
import type { Approval, Choice } from '../contract/model.js';
import { MASK } from '../core/mask.js';
import { placeOf } from '../core/wording.js';
import { type Html, html } from './html.js';
import { page } from './page.js';

/** Beyond this the text may not fit one screen, and the page says how long it is. */
const SHORT = { lines: 12, chars: 400 };

const COLOURED_LINES = 50_000;

/** One element for each run of added or removed lines keeps a long diff light. */
function diff(text: string): (Html | string)[] {
  const runs: { sign: string; text: string }[] = [];
  for (const line of text.split(/(?<=\n)/)) {
    const sign = line.charAt(0);
    const last = runs.at(-1);
    if (last?.sign === sign) last.text += line;
    else runs.push({ sign, text: line });
  }
  return runs.map((run): Html | string => {
    if (run.sign === '+') return html`<ins>${run.text}</ins>`;
    return run.sign === '-' ? html`<del>${run.text}</del>` : run.text;
  });
}

function detailBlock({ detail, format }: Approval): Html {
  const lines = detail.split('\n').length;
  const isLong = lines > SHORT.lines || detail.length > SHORT.chars;
  const size = lines > 1 ? `${lines.toLocaleString('en')} lines` : `${detail.length.toLocaleString('en')} characters`;
  // A newline straight after <pre> is dropped by the browser, so one is given for it to drop.
  return html`${isLong && html`<p class="soft">${size}. <a href="#answer">Go to the end</a></p>`}
<pre class="${format}">\n${format === 'diff' && lines <= COLOURED_LINES ? diff(detail) : detail}</pre>
${detail.includes(MASK) && html`<p id="masked" class="soft">${MASK} stands for text that looks like a secret.</p>`}`;
}

/** The buttons come after the text and never float over it, so its end is on screen when they are. */
export function reviewPage(approval: Approval, readyChoice: string | undefined): Reply {
  const { title, session, detail, choices } = approval;
  const button = ({ id, label }: Choice): Html =>
    html`<button name="choice" value="${id}"${id === readyChoice && html` class="ready"`}>${label}</button>`;
  const reason = html`<label class="soft">Reason, if you deny (optional)<textarea name="reason" rows="2" maxlength="4000"></textarea></label>`;
  const [allow, ...others] = choices.map(button);
  return page({
    title: 'Review · watchctl',
    script: 'review',
    content: html`<p class="soft">${placeOf(session)}${session.agent && ` · ${session.agent}`}</p>
<h1 data-approval="${approval.id}">${title}</h1>
${session.cwd && html`<p class="soft">in ${session.cwd}</p>`}
${detail && detailBlock(approval)}
<form id="answer" method="post">${readyChoice === 'deny' ? [reason, others, allow] : [allow, reason, others]}</form>`,
  });
}
