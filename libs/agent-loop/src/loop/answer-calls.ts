import type { StepOf, ToolCall } from '#libs/contracts';
import { CONCLUDE } from '../conclusion/conclude-tool.js';
import type { Tool, ToolOutput } from '../tools/tool.js';
import { type Turn, unanswered } from './history.js';
import { isSameCall, planCall } from './plan-call.js';
import type { Session } from './session.js';

const SIDE_BY_SIDE = 8;

/** A call that needs a person's decision. The host stores the request, and a `decision` step ends the wait. */
export interface Waiting {
  status: 'waiting';
  call: ToolCall;
  external: NonNullable<Tool['external']>;
  rationale: string;
}

/** Answers the turn's next call, and with a read, the reads that follow it. A conclusion comes last. */
export async function answerNext(turn: Turn, session: Session): Promise<Waiting | undefined> {
  const open = unanswered(turn).sort((a, b) => Number(a.name === CONCLUDE) - Number(b.name === CONCLUDE));
  const batch: [ToolCall, Tool][] = [];
  for (const call of open.slice(0, SIDE_BY_SIDE)) {
    const plan = planCall(call, turn, session);
    const joins = plan.do === 'run' && !plan.tool.writes && !batch.some(([other]) => isSameCall(call, other));
    if (batch.length > 0 && !joins) break;
    if (plan.do === 'wait')
      return { status: 'waiting', call, external: plan.tool.external!, rationale: turn.reply.text };
    if (plan.do === 'reply') return void (await session.journal.append(resultOf(call, plan.output, 0)));
    batch.push([call, plan.tool]);
    if (plan.tool.writes) break;
  }
  // Every call settles before a failure is thrown, so that none is left writing to the journal.
  const settled = await Promise.allSettled(batch.map(([call, tool]) => execute(call, tool, session)));
  for (const outcome of settled) if (outcome.status === 'rejected') throw outcome.reason;
  return undefined;
}

async function execute(call: ToolCall, tool: Tool, { journal, abort }: Session): Promise<void> {
  if (tool.external) await journal.append({ kind: 'call', call_id: call.id, tool: call.name, writes: tool.writes });
  const started = performance.now();
  const output = await tool.run(call.arguments, abort);
  await journal.append(resultOf(call, output, Math.round(performance.now() - started)));
}

function resultOf(call: ToolCall, output: ToolOutput, duration_ms: number): StepOf<'result'> {
  return { kind: 'result', call_id: call.id, tool: call.name, ...output, duration_ms };
}
