import { sqlMigration } from '../database/index.js';

export const onCallMigration = sqlMigration(
  'OnCall1798880000008',
  `
  create table findings (
    id text primary key,
    seq bigserial not null,
    key text not null,
    key_label text,
    series jsonb not null,
    project text not null,
    projects text[] not null,
    agent text not null,
    trigger text,
    run_id text not null,
    firing_id text,
    external boolean not null,
    verdict text,
    headline text not null,
    next_step text not null,
    note text not null,
    what_changed text,
    since_at timestamptz,
    failing text,
    likely_cause text,
    evidence jsonb not null,
    external_tools text[] not null,
    not_visible text[] not null,
    affected text[] not null,
    split_off text[] not null,
    state text not null default 'open',
    handled_by text,
    handled_at timestamptz,
    fixed_by text,
    correction text,
    repeats integer not null default 0,
    cleared_at timestamptz,
    event_id bigint not null,
    created_at timestamptz not null
  );
  create unique index findings_by_seq on findings (seq);
  create unique index findings_by_run on findings (run_id);
  create index findings_by_firing on findings (firing_id);
  create index findings_by_state on findings (state, seq);
  create index findings_by_agent on findings (agent, seq);
  create index findings_by_trigger on findings (trigger, seq);
  create index findings_by_key on findings (key, seq);
  create index findings_by_project on findings using gin (projects);

  -- Copies of the events that findings cite, which outlive retention.
  create table cited_events as select * from events with no data;
  alter table cited_events add primary key (id);

  create table decisions (
    seq bigserial,
    firing_id text not null,
    stage text not null,
    agent text,
    outcome text not null,
    reason text not null,
    run_id text,
    at timestamptz not null default now(),
    primary key (firing_id, seq)
  );

  -- What runs have to tell, until the dispatcher has passed it on.
  create table announcements (
    seq bigserial primary key,
    run_id text not null,
    approval_id text
  );
  `,
);
