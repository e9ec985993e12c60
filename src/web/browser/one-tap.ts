/** With `#now` in its link, the review page submits the choice that is ready, once a person can see it. */

function submitIfSeen(): void {
  if (location.hash !== '#now' || document.visibilityState !== 'visible') return;
  // Going back to the page, or reloading it, must not answer again.
  history.replaceState(null, '', location.pathname + location.search);
  document.querySelector<HTMLButtonElement>('button.ready')?.click();
}

document.addEventListener('visibilitychange', submitIfSeen);
submitIfSeen();
