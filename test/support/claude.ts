import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startModel } from '../fakes/model.js';
import { until } from './basics.js';
import { afterTest } from './cleanup.js';
import { newMachine, run } from './machine.js';
import { claudePath } from './tools.js';

const API_KEY = 'not-a-real-key-only-for-the-scripted-model';

export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A machine with the real Claude Code on a scripted model, and watchctl's hooks installed. */
export async function machineWithClaude(...installArgs) {
  const model = await startModel();
  const machine = newMachine({ '.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'default' } }) });
  const { home, project } = machine;
  const env = {
    ...machine.env,
    SHELL: '/bin/bash',
    TMPDIR: join(home, 't'),
    CLAUDE_CODE_TMPDIR: join(home, 't'),
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  };
  mkdirSync(env.TMPDIR);
  const noStartUpDialogs = {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(join(home, '.claude/.claude.json'), JSON.stringify(noStartUpDialogs));
  await machine.cli(['hooks', 'install', ...installArgs]);

  async function terminal() {
    const tmux = (...args) =>
      execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(home, 'tmux'), ...args], { env, encoding: 'utf8' });
    const pid = Number(
      tmux('new-session', '-dPF', '#{pane_pid}', '-x', '100', '-y', '40', '-c', project, 'env', claudePath()),
    );
    afterTest(async () => {
      if (isRunning(pid)) process.kill(pid, 'SIGKILL');
      await until(() => !isRunning(pid));
    });
    const screen = () => tmux('capture-pane', '-p');
    const shows = (pattern) =>
      until(() => pattern.test(screen())).catch(() => Promise.reject(new Error(`no ${pattern} in:\n${screen()}`)));
    const press = (...keys) => tmux('send-keys', ...keys);
    await shows(/^❯/m);
    return {
      pid,
      screen,
      shows,
      press,
      async type(prompt) {
        press('-l', prompt);
        await shows(new RegExp(`❯\\s${prompt}`));
        press('Enter');
      },
      /** A dialog ignores keys in its first instant, so the key is pressed until the dialog goes. */
      async answer(key) {
        await shows(/Do you want to/);
        while (screen().includes('Do you want to')) {
          press(key);
          await until(() => !screen().includes('Do you want to'), '', 1000).catch(() => {});
        }
      },
    };
  }

  return {
    ...machine,
    model,
    terminal,
    headless: (prompt) => run(claudePath(), ['-p', prompt], { cwd: project, env }),
    /** A command that needs approval, and a count of the times that it has run. */
    marker: { tool: 'Bash', command: 'echo ran >> marker' },
    runs: () =>
      existsSync(join(project, 'marker')) ? readFileSync(join(project, 'marker'), 'utf8').split('\n').length - 1 : 0,
  };
}
