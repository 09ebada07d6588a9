import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { RunRecord, RunStatus } from '#libs/contracts';

const optional = { nullable: true };
const list = { array: true, default: '{}' };
const count = { default: 0 };

/** The fields that the API shows are described in `runSchema`. */
@Entity('runs')
@Index('runs_by_seq', ['seq'], { unique: true })
@Index('runs_by_agent', ['agent', 'seq'])
@Index('runs_by_trigger', ['trigger', 'seq'])
@Index('runs_by_key', ['key', 'seq'])
@Index('runs_by_project', ['project', 'seq'])
@Index('runs_by_status', ['status', 'agent', 'seq'])
@Index('runs_by_parent', ['parent_run_id'], { where: 'parent_run_id is not null' })
@Index('runs_by_firing', ['dispatch_id', 'agent'], { unique: true })
@Index('runs_counted', ['agent', 'created_at'], { where: 'capped_by is null' })
export class Run implements RunRecord {
  @PrimaryColumn('text') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) seq!: number;
  @Column('text') agent!: string;
  @Column('text', optional) trigger!: string | null;
  @Column('text', optional) dispatch_id!: string | null;
  @Column('text') woken_by!: RunRecord['woken_by'];
  @Column('text') why!: string;
  /** What the run is handed beside the brief: a schedule's tables, or the finding that was handed off. */
  @Column('text', optional) summary!: string | null;
  @Column('text', optional) parent_run_id!: string | null;
  @Column('text', optional) handed_by!: string | null;
  /** The handoffs in a row that led to it. */
  @Column('int', count) depth!: number;
  /** The first of `projects`, under which it is listed. */
  @Column('text') project!: string;
  /** The projects whose sources it may read. */
  @Column('text', { array: true }) projects!: string[];
  @Column('text') key!: string;
  @Column('text', optional) key_label!: string | null;
  @Column('jsonb', { default: {} }) series!: Record<string, string>;
  @Column('jsonb', { default: {} }) labels!: Record<string, string>;
  @Column('text', list) affected!: string[];
  @Column('text', list) split_off!: string[];

  @Column('text') status!: RunStatus;
  /** Rises whenever the run changes hands. A worker's writes carry it, so those of an earlier holder miss. */
  @Column('int', count) claim!: number;
  @Column('timestamptz', optional) claimed_until!: Date | null;
  /** Claims that lapsed since the last stored step. */
  @Column('int', count) lapses!: number;
  @Column('int', count) step_count!: number;

  @Column('text', optional) capped_by!: RunRecord['capped_by'];
  @Column('text', optional) outcome!: RunRecord['outcome'];
  @Column('text', optional) finding_id!: string | null;
  @Column('text', optional) finding!: string | null;
  @Column('text', optional) verdict!: string | null;
  @Column('text', optional) headline!: string | null;
  @Column('text', optional) next_step!: string | null;
  @Column('text', optional) what_changed!: string | null;
  @Column('timestamptz', optional) since_at!: Date | null;
  @Column('text', optional) failing!: string | null;
  @Column('text', optional) likely_cause!: string | null;
  @Column('text', optional) partial_note!: string | null;
  @Column('text', optional) error!: string | null;
  @Column('text', list) warnings!: string[];
  @Column('jsonb', { default: [] }) results!: RunRecord['results'];

  @Column('int', count) rounds!: number;
  @Column('int') max_rounds!: number;
  @Column('int', count) tool_calls!: number;
  @Column('text', list) external_tools!: string[];
  @Column('text', list) skipped_servers!: string[];
  @Column('text', list) skills!: string[];
  @Column('text', optional) provider!: string | null;
  @Column('text', optional) model!: string | null;
  @Column('text') prompt_hash!: string;
  @Column('int', count) input_tokens!: number;
  @Column('int', count) output_tokens!: number;
  @Column('int', count) cache_creation_input_tokens!: number;
  @Column('int', count) cache_read_input_tokens!: number;
  @Column('float8', optional) cost_usd!: number | null;

  @Column('timestamptz', optional) signal_at!: Date | null;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
  @Column('timestamptz', optional) started_at!: Date | null;
  @Column('timestamptz', optional) finished_at!: Date | null;
  @Column('float8', optional) duration_ms!: number | null;
}
