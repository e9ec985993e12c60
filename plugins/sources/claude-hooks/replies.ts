import type { ClosedApproval } from 'watchctl/plugin';

export const NO_DECISION = {};

type Outcome = Pick<ClosedApproval, 'status' | 'reason'>;

const DENIED = 'The user denied this through watchctl.';

/** An allow never echoes the input: Claude Code ignores one that does when an ask rule matches. */
export function permissionReply({ status, reason }: Outcome): object {
  if (status !== 'allowed' && status !== 'denied') return NO_DECISION;
  const decision = status === 'allowed' ? { behavior: 'allow' } : { behavior: 'deny', message: reason ?? DENIED };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
}

/** With no decision a gated tool would run unasked, so the terminal is told to prompt. */
export function gateReply({ status, reason }: Outcome): object {
  const verdict =
    status === 'denied'
      ? { permissionDecision: 'deny', permissionDecisionReason: reason ?? DENIED }
      : { permissionDecision: status === 'allowed' ? 'allow' : 'ask' };
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...verdict } };
}
