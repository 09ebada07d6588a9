import { cleanJson, isActive, type Step } from '#libs/contracts';
import { notify, type Sql, type Transaction } from '../database/index.js';
import { countEnded } from './metrics.js';
import type { Run } from './run.entity.js';

/** The `Notifications` topic for a run whose status changed. Its detail is the run's id, or empty for several. */
export const RUNS_TOPIC = 'runs';

export const RUN_CANCELLED_TOPIC = 'run_cancelled';

export type RunChanges = Partial<Omit<Run, 'id' | 'seq' | 'claim' | 'status' | 'step_count'>>;

/** The run has changed hands: it was cancelled, or this worker's claim lapsed and another took it. */
export class ClaimLost extends Error {}

/** Changes a run and adds steps to it in one statement, unless its claim has moved on since `run` was read. */
export async function writeRun(
  sql: Sql,
  run: Run,
  changes: RunChanges & Partial<Pick<Run, 'claim' | 'status'>>,
  steps: Step[] = [],
): Promise<Run> {
  const values = cleanJson({ ...changes, lapses: 0 });
  const columns = Object.entries(values)
    .flatMap(([name, value]) => (value === undefined ? [] : name))
    .join(', ');
  const [written] = await sql.query<Run>(
    `with written as (
       update runs
       set (${columns}) = (select ${columns} from json_populate_record(null::runs, $3)),
           step_count = step_count + cardinality($4::json[])
       where id = $1 and claim = $2
       returning *
     ), added as (
       insert into run_steps (run_id, n, step)
       select id, step_count - cardinality($4::json[]) + position, step
       from written, unnest($4::json[]) with ordinality as given (step, position)
     )
     select * from written`,
    [run.id, run.claim, JSON.stringify(values), steps.map((step) => JSON.stringify(step))],
  );
  if (!written) throw new ClaimLost(`${run.id} has changed hands.`);
  return written;
}

/** Moves a run to another status. Whoever held it can write to it no more. */
export async function moveRun(
  tx: Transaction,
  run: Run,
  status: Run['status'],
  changes: RunChanges = {},
  steps: Step[] = [],
): Promise<Run> {
  const finished_at = isActive(status) ? null : new Date();
  const moved = await writeRun(
    tx,
    run,
    { ...changes, status, claim: run.claim + 1, claimed_until: null, finished_at },
    steps,
  );
  await notify(tx, RUNS_TOPIC, run.id);
  tx.afterCommit(() => countEnded([moved]));
  return moved;
}

/** The run as it is now, which nobody else changes until the commit. */
export async function lockRun(tx: Transaction, id: string): Promise<Run | undefined> {
  return (await tx.query<Run>('select * from runs where id = $1 for update', [id]))[0];
}
