import type { Approval } from '../contract/model.js';
import { approvalPath, call } from './client.js';
import { EXIT, type OutputOptions, outcomeLine, print } from './output.js';

/** `approve` and `deny`. */
export async function answer(
  id: string,
  choice: 'allow' | 'deny',
  options: OutputOptions & { reason?: string },
): Promise<void> {
  const { status, data } = await call<Approval>(`${approvalPath(id)}/answer`, {
    body: { choice, reason: options.reason },
  });
  const late = status === 409;
  print(options, data, () => (late ? `Too late; nothing was changed. ${outcomeLine(data)}` : outcomeLine(data)));
  if (late || data.status === 'unknown') process.exitCode = EXIT.no;
}
