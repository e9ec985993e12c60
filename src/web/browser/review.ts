/** The review page works without this script, which adds one-tap links and unmasking for a paired browser. */

/** With `#now` in its link, the page submits the choice that is ready, once a person can see it. */
function submitIfSeen(): void {
  if (location.hash !== '#now' || document.visibilityState !== 'visible') return;
  // Going back to the page, or reloading it, must not answer again.
  history.replaceState(null, '', location.pathname + location.search);
  document.querySelector<HTMLButtonElement>('button.ready')?.click();
}

async function unmask(): Promise<void> {
  const token = localStorage.getItem('watchctl-token');
  const heading = document.querySelector('h1');
  if (!token || !heading || !document.querySelector('main')?.textContent.includes('•••')) return;
  const response = await fetch(`../api/v1/approvals/${heading.dataset.approval}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  if (!response.ok) return;
  const { title, detail } = (await response.json()) as { title: string; detail: string };
  heading.textContent = title;
  document.querySelector('pre')?.replaceChildren(detail);
  document.querySelector('#masked')?.replaceChildren('Unmasked, as this browser is paired.');
}

document.addEventListener('visibilitychange', submitIfSeen);
submitIfSeen();
void unmask();
