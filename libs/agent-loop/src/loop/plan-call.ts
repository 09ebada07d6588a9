import { isDeepStrictEqual } from 'node:util';
import { cutText, type Step, type StepOf, type ToolCall } from '#libs/contracts';
import { CONCLUDE, judgeConclusion } from '../conclusion/conclude-tool.js';
import { refusal, type Tool, type ToolOutput } from '../tools/tool.js';
import { currentStretch, ofKind, shownIds, stepFor, type Turn, turnsOf, unanswered } from './history.js';
import { isFinalReply, offerFor } from './next-move.js';
import type { Session } from './session.js';

export type Plan = { do: 'reply'; output: ToolOutput } | { do: 'run'; tool: Tool } | { do: 'wait'; tool: Tool };

const INTERRUPTED: ToolOutput = {
  outcome: 'unknown',
  text: 'Firstlook was interrupted during this call, so its outcome is unknown: it may or may not have happened. It was not sent again.',
};

/** Decides what becomes of one call. This code, never the prompt, is what keeps a tool from running. */
export function planCall(call: ToolCall, turn: Turn, session: Session): Plan {
  const { rules, tools } = session;
  const { steps } = session.journal;
  if (stepFor(turn, 'call', call)) return reply(INTERRUPTED);
  if (turn.reply.stop !== 'done') return refuse('Not run: your reply was cut off before it was complete.');

  const offer = offerFor(turn.reply.asked, steps, rules);
  const names = [
    ...(offer === 'all' ? tools.map(({ name }) => name) : []),
    ...(offer !== 'none' && rules.conclude !== 'absent' ? [CONCLUDE] : []),
  ];
  if (!names.includes(call.name)) {
    return refuse(`Not run: no such tool is on offer now. You have: ${cutText(names.join(', '), 1000) || 'none'}.`);
  }
  if (call.malformed !== undefined) return refuse('Not run: the arguments must be one JSON object.');
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return planConclusion(call, turn, session);

  const fault = tool.check(call.arguments);
  if (fault) return refuse(`Not run: the arguments do not fit. ${cutText(fault, 2000)}`);
  const earlier = tool.writes ? earlierWrite(call, steps) : earlierRead(call, steps);
  if (earlier) return reply(earlier);
  const decision = stepFor(turn, 'decision', call);
  if (decision && decision.state !== 'approved') return refuse(explainRefusal(decision));
  return { do: tool.external?.asksFirst && !decision ? 'wait' : 'run', tool };
}

/** Results for the calls that were in flight, to close the record of a run that will not go on. */
export function interruptedCalls(steps: readonly Step[]): StepOf<'result'>[] {
  const turn = turnsOf(steps).at(-1);
  const inFlight = turn ? unanswered(turn).filter((call) => stepFor(turn, 'call', call)) : [];
  return inFlight.map(({ id, name }) => ({ kind: 'result', call_id: id, tool: name, ...INTERRUPTED, duration_ms: 0 }));
}

function planConclusion(call: ToolCall, turn: Turn, { journal: { steps }, rules, tools }: Session): Plan {
  const failed = ofKind(turn.after, 'result').find(
    (result) => result.outcome !== 'ok' && tools.some(({ name, writes }) => writes && name === result.tool),
  );
  // It was written in the belief that the action beside it would succeed.
  if (failed)
    return refuse(`Not accepted: ${failed.tool} did not succeed. Take that into account, and conclude again.`);
  return reply(judgeConclusion(call.arguments, rules, shownIds(steps), isFinalReply(turn.reply, steps)));
}

/** The same read, with no write since, is not made again. */
function earlierRead(call: ToolCall, steps: readonly Step[]): ToolOutput | undefined {
  const stretch = currentStretch(steps);
  const lastWrite = stretch.findLastIndex((step) => step.kind === 'call' && step.writes);
  const same = resultsOfSame(call, stretch).find(
    (result) => result.outcome === 'ok' && stretch.indexOf(result) > lastWrite,
  );
  const text = `You already made this exact call (${same?.call_id}), and its result is above. Use that, or ask something else.`;
  return same && { outcome: 'repeat', text };
}

/** An action that may already have happened is never sent twice, even if the model asks. */
function earlierWrite(call: ToolCall, steps: readonly Step[]): ToolOutput | undefined {
  if (!resultsOfSame(call, steps).some(({ outcome }) => outcome === 'unknown')) return undefined;
  return refusal(
    'Not sent again: this same call may or may not have happened. Check its effect, or leave it to a person.',
  );
}

function resultsOfSame(call: ToolCall, steps: readonly Step[]): StepOf<'result'>[] {
  return turnsOf(steps).flatMap((turn) =>
    turn.reply.calls
      .filter((other) => isSameCall(call, other))
      .flatMap((other) => stepFor(turn, 'result', other) ?? []),
  );
}

export function isSameCall(a: ToolCall, b: ToolCall): boolean {
  return a.name === b.name && isDeepStrictEqual(a.arguments, b.arguments);
}

function explainRefusal({ state, by, reason }: StepOf<'decision'>): string {
  if (state === 'expired') return 'Not run: the call needs approval, and nobody answered within an hour.';
  return `Not run: the call was denied by ${by}.${reason ? ` Their reason: ${reason}` : ''} Do not try to get around this.`;
}

function reply(output: ToolOutput): Plan {
  return { do: 'reply', output };
}

function refuse(text: string): Plan {
  return reply(refusal(text));
}
