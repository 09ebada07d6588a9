import { Injectable } from '@nestjs/common';
import { connectors, type Draft } from '#libs/connectors';
import { type Caller, type Ingested, primaryLabelOf, Problem } from '#libs/contracts';
import { Intake } from '../intake/intake.js';
import { Gate } from '../push/gate.js';

export interface Ping {
  key: string;
  entity: string;
  status?: string;
}

/** A job's output says why it failed at its end. */
const OUTPUT_TAIL = 10_000;

@Injectable()
export class Heartbeats {
  constructor(
    private readonly gate: Gate,
    private readonly intake: Intake,
  ) {}

  async receive(
    { key, entity, status = '0' }: Ping,
    body: Buffer | undefined,
    caller: Caller | undefined,
  ): Promise<Ingested> {
    const source = await this.gate.admit(key, caller);
    if (connectors.get(source.connector)?.mode !== 'push') {
      throw new Problem(400, `The source "${source.name}" takes no heartbeats. Use a webhook source.`);
    }
    if (!entity.trim()) throw new Problem(400, 'Name the entity: /ping/{ingest key}/{entity}.');
    const draft = heartbeat(entity.trim(), exitStatusOf(status), body?.toString().trim() || undefined);
    const primary = primaryLabelOf(source);
    // The URL names the entity, whatever the primary label would read.
    const labels = source.config.labels?.filter((spec) => !spec.primary);
    const drafts = [{ ...draft, labels: { ...draft.labels, ...(primary && { [primary]: draft.key }) } }];
    return { ingested: await this.intake.accept({ ...source, config: { labels } }, drafts) };
  }
}

function exitStatusOf(status: string): number {
  if (/^fail(ed|ure)?$/i.test(status)) return 1;
  if (/^-?\d{1,10}$/.test(status)) return Number(status);
  throw new Problem(400, 'The last part of the URL must be an exit status, such as 0 or 1, or "fail".');
}

function heartbeat(entity: string, exit_status: number, output: string | undefined): Draft {
  const fields = { entity, exit_status, output };
  const failed = exit_status !== 0;
  const headline = failed ? `${entity} failed with exit status ${exit_status}` : `heartbeat from ${entity}`;
  return {
    kind: 'log',
    key: entity,
    keyIsChosen: true,
    type: failed ? 'heartbeat_failed' : 'heartbeat',
    text: output ? `${headline}\n${output.slice(-OUTPUT_TAIL)}` : headline,
    labels: failed ? { level: 'error' } : undefined,
    numbers: { exit_status },
    payload: JSON.stringify(fields),
    fields,
  };
}
