/** Pairs this browser, then keeps the list of pending approvals live. Each row opens its review page. */

interface Row {
  id: string;
  title: string;
  detail: string;
  session: { machine: string; project?: string };
}

const TOKEN_KEY = 'watchctl-token';
const RECONNECT_MS = 2000;

const statusLine = document.querySelector('#status') as HTMLElement;
const list = document.querySelector('#pending') as HTMLElement;
const form = document.querySelector('#pair') as HTMLFormElement;
const codeField = document.querySelector('#code') as HTMLInputElement;

function call(path: string): Promise<Response> {
  return fetch(`api/v1/${path}`, { headers: { authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}` } });
}

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

async function review(id: string): Promise<void> {
  const { url } = (await (await call(`approvals/${id}/link`)).json()) as { url: string };
  location.assign(url.slice(url.lastIndexOf('/a/') + 1));
}

function add({ id, title, detail, session }: Row): void {
  if (document.getElementById(id)) return;
  const place = element('span', [session.project, session.machine].filter(Boolean).join(' on '));
  place.className = 'soft';
  const button = element('button', place, title, element('code', detail.slice(0, 200)));
  button.addEventListener('click', () => void review(id));
  list.append(Object.assign(element('li', button), { id }));
}

function onFrame(frame: string): void {
  const [, event, json = 'null'] = /^event: (\w+)\ndata: (.*)$/s.exec(frame) ?? [];
  if (event === 'snapshot') {
    list.replaceChildren();
    for (const row of (JSON.parse(json) as { approvals: Row[] }).approvals) add(row);
  }
  if (event === 'opened') add(JSON.parse(json) as Row);
  if (event === 'closed') document.getElementById((JSON.parse(json) as Row).id)?.remove();
  statusLine.textContent = `Paired. ${list.childElementCount || 'Nothing is'} waiting.`;
}

async function read(stream: NonNullable<Response['body']>): Promise<void> {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (rest + chunk.value).split('\n\n');
    rest = frames.pop() ?? '';
    frames.forEach(onFrame);
  }
}

async function watch(): Promise<void> {
  const response = await call('events').catch(() => undefined);
  if (response?.status === 401) return askForCode('This browser is not paired.');
  if (response?.status === 404) {
    statusLine.textContent = 'Paired. To see approvals here, add the sink "app" to the config.';
    return;
  }
  if (response?.ok && response.body) await read(response.body).catch(() => undefined);
  statusLine.textContent = 'Offline. Reconnecting…';
  setTimeout(() => void watch(), RECONNECT_MS);
}

function askForCode(why: string): void {
  statusLine.textContent = why;
  list.replaceChildren();
  form.hidden = false;
}

async function pair(code: string): Promise<void> {
  const response = await fetch('pair', { method: 'POST', body: JSON.stringify({ code, name: 'browser' }) });
  const { token, error } = (await response.json()) as { token?: string; error?: string };
  if (token) localStorage.setItem(TOKEN_KEY, token);
  else if (!(await call('approvals')).ok) return askForCode(`Not paired: ${error}.`);
  form.hidden = true;
  return watch();
}

form.addEventListener('submit', (event: SubmitEvent): void => {
  event.preventDefault();
  void pair(codeField.value);
});
// A pairing link opened over this page changes only the fragment, which loads nothing by itself.
addEventListener('hashchange', () => location.reload());

const linkedCode = location.hash.slice(1);
history.replaceState(null, '', location.pathname);
void (linkedCode ? pair(linkedCode) : watch());
