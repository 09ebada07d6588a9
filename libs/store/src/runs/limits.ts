import type { Agent } from '#libs/contracts';
import type { Sql } from '../database/index.js';
import type { Run } from './run.entity.js';

/** Why a run may not start. */
export interface Cap {
  capped_by: NonNullable<Run['capped_by']>;
  error: string;
}

/** How many more runs the agent may start now. Capped runs do not count. */
export async function runsLeftToday(sql: Sql, agent: Agent, dailyCap: number): Promise<number> {
  const [row] = await sql.query<{ started: number }>(
    `select count(*) as started from runs
     where agent = $1 and capped_by is null and created_at > now() - interval '24 hours'`,
    [agent.name],
  );
  return dailyCap - row!.started;
}

export async function budgetCap(sql: Sql, { name, budget_usd, budget_period }: Agent): Promise<Cap | undefined> {
  if (budget_usd === undefined) return undefined;
  const [row] = await sql.query<{ spent: number }>(
    `select coalesce(sum(cost_usd), 0) as spent from runs
     where agent = $1 and capped_by is null
       and created_at >= case when $2 = 'month' then date_trunc('month', now()) else '-infinity' end`,
    [name, budget_period],
  );
  if (row!.spent < budget_usd) return undefined;
  const spent = `$${row!.spent.toFixed(4)}${budget_period === 'month' ? ' this month' : ''}`;
  return {
    capped_by: 'budget_exhausted',
    error: `${name} has spent ${spent}, and its budget is $${budget_usd}. Raise budget_usd.`,
  };
}
