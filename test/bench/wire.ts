/** Just enough HTTP for a load test. Node's own client costs more for each request than the servers do. */
import { connect } from 'node:net';

function requestText(path, token, body?) {
  const json = body ? JSON.stringify(body) : '';
  return `${body ? 'POST' : 'GET'} ${path} HTTP/1.1\r\nhost: bench\r\nauthorization: Bearer ${token}\r\ncontent-length: ${json.length}\r\n\r\n${json}`;
}

/** One kept-alive connection, for one request at a time. Bodies must be ASCII. */
export function connection(port) {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
  let received = '';
  let caller;
  socket.on('error', (error) => caller?.reject(error));
  socket.on('data', (text) => {
    received += text;
    const headEnd = received.indexOf('\r\n\r\n') + 4;
    if (headEnd < 4 || received.length - headEnd < Number(/content-length: (\d+)/i.exec(received)[1])) return;
    if (received.startsWith('HTTP/1.1 200')) caller.resolve(received.slice(headEnd));
    else caller.reject(new Error(received));
    received = '';
  });
  return {
    close: () => socket.destroy(),
    post: (path, token, body) =>
      new Promise<string>((resolve, reject) => {
        caller = { resolve, reject };
        socket.write(requestText(path, token, body));
      }),
  };
}

/** Resolves once the snapshot has come. Neither server splits a frame between chunks, so the chunk sizes can stay in. */
export function stream(port, token, onFrame) {
  const socket = connect({ port, host: '127.0.0.1' }).setEncoding('latin1');
  socket.write(requestText('/api/v1/events', token));
  let parts = [];
  return new Promise<{ close(): void }>((resolve, reject) => {
    socket.on('error', reject).on('data', (text: string) => {
      const straddles = text[0] === '\n' && parts.at(-1)?.endsWith('\n');
      parts.push(text);
      if (!straddles && !text.includes('\n\n')) return;
      const frames = parts.join('').split('\n\n');
      parts = [frames.pop()];
      for (const frame of frames) onFrame(frame);
      resolve({ close: () => socket.destroy() });
    });
  });
}
