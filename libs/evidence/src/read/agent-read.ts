import { Injectable } from '@nestjs/common';
import { type EvidenceScope, READ_LIMIT, type ReadTool, type Shown } from '#libs/contracts';
import { Database } from '#libs/store';
import { windowOf } from '../selection/period.js';
import { named, Selections } from '../selection/selections.js';
import { formatAgo } from '../text/format.js';
import { quote, QUOTING_NOTE } from '../text/quote.js';
import { newestEvents } from './newest-events.js';

@Injectable()
export class AgentRead {
  constructor(
    private readonly database: Database,
    private readonly selections: Selections,
  ) {}

  async read(scope: EvidenceScope, request: Omit<ReadTool, 'sources'>): Promise<Shown> {
    const selection = await this.selections.byLabels(scope, named(request.selector));
    const period = windowOf(request.window, request.until);
    const search = { period, limit: READ_LIMIT, contains: request.contains };
    const { events } = await newestEvents(this.database, selection, search);
    const lines = events.map(
      ({ id, at, source, text }) => `#${id} ${formatAgo(at, period.now)} [${source}] ${quote(text)}`,
    );
    return { text: [QUOTING_NOTE, ...lines].join('\n'), ids: events.map(({ id }) => id) };
  }
}
