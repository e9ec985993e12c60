import picomatch from 'picomatch';
import type { Subject } from '../contract/model.js';
import type { Plan, Step } from './state.js';

type Globs = readonly string[];

/** Every field that is given must match one of its globs. */
export interface Match {
  source?: Globs;
  agent?: Globs;
  tool?: Globs;
  kind?: Globs;
  cwd?: Globs;
  labels?: Record<string, Globs>;
}

export interface Policy {
  match: Match;
  plan: Plan;
}

export const DEFAULT_WAIT_MS = 60_000;
const STREAM_WAIT_MS = 20_000;

/** The streams first, then each other sink in turn. */
export function defaultPlan(sinks: readonly { name: string; stream: boolean }[]): Plan {
  const streams = sinks.filter((sink) => sink.stream).map((sink) => sink.name);
  const steps = sinks
    .filter((sink) => !sink.stream)
    .map(({ name }): Step => ({ notify: [name], waitMs: DEFAULT_WAIT_MS }));
  if (streams.length > 0) steps.unshift({ notify: streams, waitMs: STREAM_WAIT_MS });
  return { policy: 'default', steps, onTimeout: 'pass' };
}

type Test = (subject: Subject) => boolean;

/** In a path `*` stops at a slash. In a name, such as a branch in a label, it does not. */
function field(
  globs: Globs | undefined,
  read: (subject: Subject) => string | undefined,
  isPath: boolean = false,
): Test[] {
  if (!globs) return [];
  const matches = picomatch([...globs], { dot: true, bash: !isPath, nonegate: true });
  return [(subject: Subject): boolean => matches(read(subject) ?? '')];
}

function compile(match: Match): Test[] {
  return [
    field(match.source, (subject) => subject.source),
    field(match.agent, (subject) => subject.session.agent),
    field(match.tool, (subject) => subject.tool),
    field(match.kind, (subject) => subject.kind),
    field(match.cwd, (subject) => subject.session.cwd, true),
    ...Object.entries(match.labels ?? {}).map(([name, globs]) => field(globs, (subject) => subject.labels?.[name])),
  ].flat();
}

export type Planner = (subject: Subject) => Plan;

/** The first policy that matches wins. What matches none takes `fallback`, so that nothing is dropped. */
export function planner(policies: readonly Policy[], fallback: Plan): Planner {
  const compiled = policies.map(({ match, plan }) => ({ tests: compile(match), plan }));
  return (subject: Subject): Plan =>
    compiled.find(({ tests }) => tests.every((test) => test(subject)))?.plan ?? fallback;
}
