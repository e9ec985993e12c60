/** The least that Koa can do to relay approvals on watchctl's routes: no authentication, store, policy or timeout. */
import Koa from 'koa';

const readers = new Set<{ write(text: string): unknown }>();
const waiting = new Map();
let count = 0;

function broadcast(event, data) {
  const frame = `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
  for (const reader of readers) reader.write(frame);
}

function bodyOf(request) {
  let text = '';
  request.on('data', (chunk) => (text += chunk));
  return new Promise((resolve) => request.on('end', () => resolve(JSON.parse(text || '{}'))));
}

const app = new Koa();
app.silent = true;
app.use(async (context) => {
  const { path, res } = context;
  if (path === '/api/v1/events') {
    context.respond = false;
    res.writeHead(200).write('event: snapshot\ndata: {}\n\n');
    readers.add(res.on('close', () => readers.delete(res)));
    return;
  }
  const body = (await bodyOf(context.req)) as Record<string, string>;
  context.body = {};
  if (body.hook_event_name === 'PostToolUse') broadcast('activity', body);
  else if (body.choice) {
    const id = path.split('/')[4];
    waiting.get(id)({ hookSpecificOutput: { decision: { behavior: body.choice } } });
    waiting.delete(id);
  } else if (body.hook_event_name) {
    const id = String(++count);
    broadcast('opened', { id, ...body });
    context.body = await new Promise((resolve) => waiting.set(id, resolve));
  }
});
app.listen(Number(process.argv[2]), '127.0.0.1', 4096);
