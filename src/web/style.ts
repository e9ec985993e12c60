export const STYLE: string = `
:root { color-scheme: light dark; --page: #f5f5f2; --card: #fff; --ink: #1b1c1e; --soft: #5b5f66; --line: #d5d6d3;
  --allow: #17693a; --deny: #b3261e; --on: #fff; --added: #dff5e3; --removed: #fde3e1 }
@media (prefers-color-scheme: dark) { :root { --page: #131416; --card: #1e2023; --ink: #eceded; --soft: #a3a8b0;
  --line: #393c41; --allow: #6fd393; --deny: #ff938a; --on: #131416; --added: #173a24; --removed: #47201d } }
* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--ink); font: 17px/1.4 system-ui, sans-serif }
main { max-width: 44rem; margin: 0 auto; padding: 1.25rem 1rem 2.5rem; overflow-wrap: anywhere }
h1 { margin: .2rem 0; font-size: 1.35rem; line-height: 1.25 }
p { margin: .4rem 0 }
a { color: inherit }
.soft { color: var(--soft); font-size: .9rem }
pre { margin: .9rem 0 .4rem; padding: .8rem; border: 1px solid var(--line); border-radius: .6rem; background: var(--card);
  font: 15px/1.45 ui-monospace, Menlo, monospace; white-space: break-spaces; tab-size: 4 }
pre.command, pre.diff { direction: ltr; unicode-bidi: bidi-override }
ins, del { display: block; text-decoration: none; background: var(--added) }
del { background: var(--removed) }
form { display: grid; gap: .75rem; margin-top: 1rem }
label { display: grid; gap: .25rem }
textarea, input { width: 100%; padding: .6rem; border: 1px solid var(--line); border-radius: .6rem; background: var(--card);
  color: var(--ink); font: 17px/1.4 system-ui, sans-serif }
button { --tone: var(--ink); min-height: 3.25rem; border: 2px solid var(--tone); border-radius: .8rem; background: none;
  color: var(--tone); font: inherit; font-weight: 600; cursor: pointer }
button[value=allow] { --tone: var(--allow) }
button[value=deny] { --tone: var(--deny) }
button.ready { background: var(--tone); color: var(--on) }
.outcome { margin-top: 18vh; text-align: center }
.outcome h1 { font-size: 2rem }
.allowed h1 { color: var(--allow) }
.denied h1 { color: var(--deny) }
ul { padding: 0; list-style: none }
li button { display: grid; width: 100%; margin-bottom: .6rem; padding: .8rem; border: 1px solid var(--line);
  background: var(--card); text-align: left }
li span, li code { overflow: hidden; white-space: nowrap; text-overflow: ellipsis; font-weight: 400 }
`;
