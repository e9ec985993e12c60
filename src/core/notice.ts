import { inject, injectable } from 'tsyringe';
import type { Approval, Subject } from '../contract/model.js';
import type { Limits, Notice } from '../contract/plugins.js';
import { fit } from './fit.js';
import { Masker } from './mask.js';
import { type LinkMaker, Ports } from './ports.js';
import { CHOICES } from './subject.js';
import { placeOf } from './wording.js';

export interface Audience {
  limits: Limits;
  unmasked: boolean;
}

type Shown = Pick<Subject, 'title' | 'detail' | 'session'>;

const WITHOUT_ALLOW = CHOICES.filter((choice) => choice.id !== 'allow');

/** The parts of a subject that a third party is shown. */
export function maskSubject(masker: Masker, { title, detail, session }: Shown): Shown {
  const mask = (text: string): string => masker.mask(text);
  const { id, machine, agent, project, cwd } = session;
  return {
    title: mask(title),
    detail: mask(detail),
    session: { id: mask(id), machine: mask(machine), agent, project: project && mask(project), cwd: cwd && mask(cwd) },
  };
}

/** Words an approval or notification for one sink. */
@injectable()
export class Notices {
  readonly #masked = new WeakMap<Subject, Shown>();

  constructor(
    @inject(Masker) private readonly masker: Masker,
    @inject(Ports.links) private readonly links: LinkMaker,
  ) {}

  /** Masking comes before fitting, or a cut could leave half a secret that no longer looks like one. */
  compose(subject: Subject, { limits, unmasked }: Audience, failures: number, whole?: Approval): Notice {
    const { title, detail, session } = unmasked ? subject : this.#mask(subject);
    const asks = subject.kind !== 'notification';
    const url = asks ? this.links.urlFor(subject.id) : undefined;
    const fitted = fit(`${placeOf(session)}: ${title}`, detail || title, limits, url);
    const choices = fitted.cut ? WITHOUT_ALLOW : CHOICES;
    const notice: Notice = {
      id: subject.id,
      kind: subject.kind,
      ...fitted,
      choices: asks ? choices : [],
      url,
      session,
      failures,
    };
    if (unmasked) notice.whole = whole ?? subject;
    return notice;
  }

  #mask(subject: Subject): Shown {
    const shown = this.#masked.get(subject) ?? maskSubject(this.masker, subject);
    this.#masked.set(subject, shown);
    return shown;
  }
}
