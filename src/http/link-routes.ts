import { inject, injectable } from 'tsyringe';
import type { Reply, RouteRequest } from '../contract/http.js';
import type { Approval } from '../contract/model.js';
import { Approvals } from '../core/approvals.js';
import { Masker } from '../core/mask.js';
import { maskSubject } from '../core/notice.js';
import { deadLinkPage, outcomePage } from '../web/outcome.js';
import { reviewPage } from '../web/review.js';
import { ANSWER, type AnswerBody } from './approval-routes.js';
import { Links } from './links.js';
import type { Routes } from './routes.js';

/** What an answer link opens. A GET only shows; a form POST decides. */
@injectable()
export class LinkRoutes {
  constructor(
    @inject(Approvals) private readonly approvals: Approvals,
    @inject(Links) private readonly links: Links,
    @inject(Masker) private readonly masker: Masker,
  ) {}

  mount(routes: Routes): void {
    const shared = { path: '/a/:token', caller: { is: 'anyone' } } as const;
    routes.add({ ...shared, method: 'GET', handle: (request) => this.#show(request) });
    routes.add<AnswerBody>({
      ...shared,
      method: 'POST',
      encoding: 'form',
      schema: ANSWER,
      handle: (request) => this.#answer(request),
    });
  }

  #signedFor(request: RouteRequest): Approval | undefined {
    const id = this.links.verify(request.param('token'));
    return id === undefined ? undefined : this.approvals.get(id);
  }

  #show(request: RouteRequest): Reply {
    const approval = this.#signedFor(request);
    if (!approval) return deadLinkPage();
    if (approval.status !== 'pending') return outcomePage(approval, 'looking');
    // The link has passed through a third party, so it shows no more than that party was told.
    return reviewPage({ ...approval, ...maskSubject(this.masker, approval) }, request.query('choice'));
  }

  async #answer(request: RouteRequest<AnswerBody>): Promise<Reply> {
    const id = this.#signedFor(request)?.id;
    if (!id) return deadLinkPage();
    const { choice, reason } = request.body;
    const { accepted, approval } = await this.approvals.answer(id, {
      choice,
      reason: reason?.replaceAll('\r\n', '\n'),
      by: 'link',
    });
    return outcomePage(approval, accepted ? 'accepted' : 'late');
  }
}
