import { Injectable } from '@nestjs/common';
import { cleanJson, cutText, FINDINGS_SOURCE, MAX_EVENT_TEXT, type NewEvent } from '#libs/contracts';
import { CatalogStore } from '../catalog/index.js';
import { notify, randomHex, type Transaction } from '../database/index.js';
import { EventStore } from '../events/index.js';
import { Finding } from './finding.entity.js';

type Given = 'key' | 'projects' | 'agent' | 'run_id' | 'headline' | 'next_step' | 'note';
type Made = 'id' | 'seq' | 'project' | 'state' | 'repeats' | 'event_id' | 'created_at';
type Later = 'handled_by' | 'handled_at' | 'fixed_by' | 'correction' | 'cleared_at';
export type NewFinding = Pick<Finding, Given> & Partial<Omit<Finding, Given | Made | Later>>;

/** The `Notifications` topic for a finding that is new or changed. Its detail is the finding's id. */
export const FINDINGS_TOPIC = 'findings';

/** Keeps a key inside what a btree entry holds. */
const MAX_KEY = 512;

@Injectable()
export class FindingStore {
  constructor(
    private readonly catalog: CatalogStore,
    private readonly events: EventStore,
  ) {}

  /** Creates the `findings` source on first use. Call it before the transaction that records one. */
  async ensureSource(): Promise<void> {
    await this.catalog.ensureSource({ name: FINDINGS_SOURCE, connector: 'finding' });
  }

  /** Stores a finding, its event on the entity's timeline, and copies of the events it cites. */
  async record(tx: Transaction, given: NewFinding): Promise<Finding> {
    const draft = withDefaults(cleanJson(given));
    const [event_id] = await this.events.append(tx, [timelineEvent(draft)]);
    const [finding] = await tx.query<Finding>(
      `with copied as (
         insert into cited_events select * from events where id = any($2) order by id on conflict do nothing
       )
       insert into findings
       select * from jsonb_populate_record(null::findings, $1::jsonb || jsonb_build_object('seq', nextval('findings_seq_seq')))
       returning *`,
      [{ ...draft, event_id }, draft.evidence],
    );
    await notify(tx, FINDINGS_TOPIC, draft.id);
    return finding!;
  }
}

function withDefaults(given: NewFinding): Draft {
  return {
    ...given,
    id: `fnd_${randomHex(16)}`,
    key: cutText(given.key, MAX_KEY),
    project: given.projects[0]!,
    series: given.series ?? {},
    external: given.external ?? false,
    evidence: [...new Set(given.evidence)],
    external_tools: given.external_tools ?? [],
    not_visible: given.not_visible ?? [],
    affected: given.affected ?? [],
    split_off: given.split_off ?? [],
    state: 'open',
    repeats: 0,
    created_at: new Date(),
  };
}

type Draft = Required<Pick<Finding, 'evidence' | 'series'>> &
  NewFinding &
  Omit<Pick<Finding, Made>, 'seq' | 'event_id'>;

function timelineEvent(finding: Draft): NewEvent {
  const { id, key, key_label, agent, verdict, run_id, firing_id, headline, next_step, note, evidence } = finding;
  const labels = {
    ...finding.series,
    ...(key_label && { [key_label]: key }),
    agent,
    run_id,
    ...(verdict && { verdict }),
    ...(firing_id && { dispatch_id: firing_id }),
  };
  return {
    source: FINDINGS_SOURCE,
    kind: 'finding',
    type: 'finding',
    key,
    text: cutText(note, MAX_EVENT_TEXT),
    labels,
    payload: JSON.stringify({ id, agent, verdict, headline, next_step, finding: note, evidence }),
    project: finding.project,
  };
}
