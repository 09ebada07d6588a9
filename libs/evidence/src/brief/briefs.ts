import { Injectable } from '@nestjs/common';
import type { Brief, EvidenceScope } from '#libs/contracts';
import { Database } from '#libs/store';
import { newestEvents } from '../read/newest-events.js';
import { windowOf } from '../selection/period.js';
import { Selections } from '../selection/selections.js';
import { formatLabels } from '../text/format.js';
import { maskSecrets } from '../text/mask-secrets.js';
import { quote, QUOTING_NOTE } from '../text/quote.js';
import type { BriefSubject } from './subject.js';

@Injectable()
export class Briefs {
  constructor(
    private readonly database: Database,
    private readonly selections: Selections,
  ) {}

  async write(scope: EvidenceScope, subject: BriefSubject): Promise<Brief> {
    const selection = await this.selections.entity(scope, subject.selector);
    const period = windowOf(subject.window, subject.until);
    const { events } = await newestEvents(this.database, selection, { period, limit: 40 });
    const why = [subject.firing?.why, subject.firing?.summary].filter((line) => line != null).map(maskSecrets);
    const lines = events.map(({ id, source, text }) => `#${id} [${source}] ${quote(text)}`);
    const text = [`# Brief: ${formatLabels(subject.selector)}`, QUOTING_NOTE, ...why, ...lines].join('\n');
    const latest = events.map(({ id, at, source, key, type, text }) => ({
      id,
      at,
      source,
      key,
      type,
      text: maskSecrets(text),
    }));
    const ids = events.map(({ id }) => id);
    return {
      text,
      ids,
      why,
      latest,
      alerts: [],
      changes: [],
      patterns: [],
      numbers: [],
      suspects: [],
      history: [],
      runbooks: [],
      missing: [],
    };
  }
}
