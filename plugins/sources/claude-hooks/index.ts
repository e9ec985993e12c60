import { defineSource, type Lifecycle, type Reply, type RouteRequest } from 'watchctl/plugin';
import { TOKEN_OPTION } from '../../shared/held-request.js';
import { Conversations } from './conversation.js';
import { summarise } from './describe.js';
import { PAYLOAD, type Payload, sessionOf } from './payload.js';
import { Prompt } from './prompt.js';
import { NO_DECISION } from './replies.js';

/** These need an answer of their own shape, and Claude Code ignores a bare allow. They stay at the terminal. */
const NOT_PERMISSIONS: readonly unknown[] = ['AskUserQuestion', 'ExitPlanMode'];

function asks(request: RouteRequest<Payload>): boolean {
  const { hook_event_name: event, tool_name: tool } = request.body;
  if (!tool || NOT_PERMISSIONS.includes(tool)) return false;
  return event === 'PermissionRequest' || (event === 'PreToolUse' && request.header('watchctl-mode') === 'gate');
}

/** Takes any Claude Code hook payload, and replies in Claude Code's format. */
export default defineSource({
  name: 'claude-hooks',
  actuator: 'hook-response',
  schema: { type: 'object', properties: { token: TOKEN_OPTION } },
  create({ token }, host): Lifecycle {
    const conversations = new Conversations();
    host.http.route<Payload>({
      method: 'POST',
      path: '',
      caller: { is: 'asker', token },
      schema: PAYLOAD,
      handle(request): Reply | undefined {
        const payload = request.body;
        const conversation = conversations.of(payload);
        conversation.observe(payload);
        if (asks(request)) return Prompt.raise(host, conversation, request);
        if (payload.hook_event_name.startsWith('PostToolUse')) {
          host.report({ text: summarise(payload), tool: payload.tool_name, session: sessionOf(payload) });
        }
        return { json: NO_DECISION };
      },
    });
    return {};
  },
});
