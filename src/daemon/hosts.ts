import { inject, injectable } from 'tsyringe';
import type { Clock, Host, Log, SinkHost, SourceHost } from '../contract/host.js';
import { Approvals } from '../core/approvals.js';
import { Events } from '../core/events.js';
import { Intake } from '../core/intake.js';
import { Ports } from '../core/ports.js';
import { Feeds } from '../http/feeds.js';
import { Routes } from '../http/routes.js';

/** The name of the plugin instance that a child container serves. */
export const INSTANCE_NAME = Symbol('InstanceName');

/** Builds one plugin instance's host: plain functions, with no service or framework showing through. */
@injectable()
export class HostBuilder {
  constructor(
    @inject(INSTANCE_NAME) private readonly name: string,
    @inject(Ports.log) private readonly log: Log,
    @inject(Ports.clock) private readonly clock: Clock,
    @inject(Approvals) private readonly approvals: Approvals,
    @inject(Intake) private readonly intake: Intake,
    @inject(Events) private readonly events: Events,
    @inject(Routes) private readonly routes: Routes,
    @inject(Feeds) private readonly feeds: Feeds,
  ) {}

  source(): SourceHost {
    const { name, intake } = this;
    return {
      ...this.common(`/hooks/${name}`),
      open: (ask) => intake.open(name, ask),
      notify: (message) => intake.notify(name, message),
      report: (activity) => intake.report(name, activity),
    };
  }

  sink(): SinkHost {
    const { name, approvals } = this;
    return {
      ...this.common(),
      answer: (id, answer) => approvals.answer(id, { ...answer, by: answer.by ?? name }, name),
    };
  }

  common(mount: string = ''): Host {
    const { name, log, clock, approvals, events, routes, feeds } = this;
    const named =
      (level: keyof Log) =>
      (message: string): void =>
        log[level](`${name}: ${message}`);
    return {
      name,
      clock,
      log: { debug: named('debug'), info: named('info'), warn: named('warn') },
      approvals: { pending: () => approvals.pending(), get: (id) => approvals.get(id) },
      http: { route: (route) => routes.add({ ...route, path: mount + route.path }), feed: () => feeds.create() },
      on: (event, listener) => events.on(event, listener),
    };
  }
}
