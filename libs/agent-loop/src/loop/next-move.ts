import { type Conclusion, MAX_ROUNDS, plural, type Step, type StepOf } from '#libs/contracts';
import { CONCLUDE, conclusionFromText } from '../conclusion/conclude-tool.js';
import {
  currentStretch,
  isCallInText,
  ofKind,
  roundsUsed,
  shownIds,
  type Turn,
  turnsOf,
  unanswered,
} from './history.js';
import { CALL_IN_TEXT, CONCLUDE_NOW, CUT_OFF, lastCall, roundsLeft } from './prompts.js';
import type { Rules } from './rules.js';

type Reply = StepOf<'reply'>;
type Prompt = StepOf<'prompt'>;

export type Ending =
  { status: 'ok'; conclusion: Conclusion } | { status: 'empty' | 'exhausted' | 'failed'; error: string };

export type Move =
  | { do: 'ask'; asked: Reply['asked']; prompts: Prompt[] }
  | { do: 'answer'; turn: Turn }
  | { do: 'end'; ending: Ending };

/** The tools that a request offers. */
export type Offer = 'all' | 'conclude' | 'none';

/** Replies that were cut off, or that wrote a call as text, before the run fails. */
export const MAX_STUMBLES = 3;
/** An agent that stops is asked once more, and once again if what it then sent was not valid. */
export const MAX_CONCLUDE_ASKS = 2;

/** The whole state machine: what a run does next follows from its stored steps alone. */
export function nextMove(steps: readonly Step[], rules: Rules): Move {
  const turn = turnsOf(currentStretch(steps)).at(-1);
  if (!turn) return nextRound(steps, rules);
  if (unanswered(turn).length > 0) return { do: 'answer', turn };
  const conclusion = ofKind(turn.after, 'result').find((result) => result.conclusion)?.conclusion;
  if (conclusion) return end({ status: 'ok', conclusion });
  if (turn.reply.stop === 'refused') return end({ status: 'failed', error: 'The model declined to answer.' });
  return { round: afterRound, conclude: afterConcludeAsk, last_call: afterLastCall }[turn.reply.asked](
    turn.reply,
    steps,
    rules,
  );
}

export function offerFor(asked: Reply['asked'], steps: readonly Step[], rules: Rules): Offer {
  if (asked === 'round') return 'all';
  return mustConclude(steps, rules) ? 'conclude' : 'none';
}

/** Whether nothing that is wrong with this reply can go back to the model. */
export function isFinalReply({ asked }: Reply, steps: readonly Step[]): boolean {
  const asks = ofKind(currentStretch(steps), 'reply').filter((reply) => reply.asked === 'conclude');
  return asked === 'last_call' || asks.length >= MAX_CONCLUDE_ASKS;
}

function afterRound(reply: Reply, steps: readonly Step[], rules: Rules): Move {
  const stumble = stumbleOf(reply);
  if (stumble && ofKind(currentStretch(steps), 'reply').filter(stumbleOf).length >= MAX_STUMBLES) {
    const error =
      stumble === CUT_OFF
        ? "The model's replies kept being cut off at the token limit. Ask for a shorter note, or use another model."
        : 'The model kept writing tool calls as text. Use a model and a server that support tool calling.';
    return end({ status: 'failed', error });
  }
  if (stumble || reply.calls.length > 0) return nextRound(steps, rules, stumble);
  if (mustConclude(steps, rules)) return { do: 'ask', asked: 'conclude', prompts: [CONCLUDE_NOW] };
  return isNote(reply) ? finding(reply, steps) : end({ status: 'empty', error: 'The model ended without any text.' });
}

function afterConcludeAsk(reply: Reply, steps: readonly Step[], rules: Rules): Move {
  const stumble = stumbleOf(reply);
  if ((stumble || reply.calls.length > 0) && !isFinalReply(reply, steps)) {
    return { do: 'ask', asked: 'conclude', prompts: stumble ? [stumble, CONCLUDE_NOW] : [CONCLUDE_NOW] };
  }
  const note = ofKind(currentStretch(steps), 'reply').find(isNote);
  if (note && rules.verdicts.length === 0) return finding(note, steps);
  if (roundsUsed(steps) >= rules.maxRounds) return exhausted(rules);
  const lacking = rules.verdicts.length > 0 ? 'a conclusion with one of its verdicts' : 'a conclusion';
  return end({ status: 'empty', error: `The model would not give ${lacking}, even when asked again.` });
}

function afterLastCall(reply: Reply, steps: readonly Step[], rules: Rules): Move {
  return isNote(reply) && !mustConclude(steps, rules) ? finding(reply, steps) : exhausted(rules);
}

function nextRound(steps: readonly Step[], rules: Rules, stumble?: Prompt): Move {
  const left = rules.maxRounds - roundsUsed(steps);
  const lead = stumble ? [stumble] : [];
  if (left > 0) return { do: 'ask', asked: 'round', prompts: [...lead, roundsLeft(left)] };
  return { do: 'ask', asked: 'last_call', prompts: [...lead, lastCall(mustConclude(steps, rules))] };
}

/** An agent that tried the tool cannot get around its verdict list by falling back to a message. */
function mustConclude(steps: readonly Step[], { conclude, verdicts }: Rules): boolean {
  if (conclude !== 'offered') return conclude === 'required';
  return verdicts.length > 0 && ofKind(steps, 'result').some(({ tool }) => tool === CONCLUDE);
}

function stumbleOf({ stop, calls, text }: Reply): Prompt | undefined {
  if (stop === 'cut_off') return CUT_OFF;
  return calls.length === 0 && isCallInText(text) ? CALL_IN_TEXT : undefined;
}

function isNote(reply: Reply): boolean {
  return reply.calls.length === 0 && reply.text.trim() !== '' && !stumbleOf(reply);
}

function finding(reply: Reply, steps: readonly Step[]): Move {
  return end({ status: 'ok', conclusion: conclusionFromText(reply.text, shownIds(steps)) });
}

export function outOfRounds({ maxRounds }: Rules): string {
  const advice =
    maxRounds < MAX_ROUNDS
      ? 'Raise max rounds for this agent, or continue this run with more.'
      : 'You cannot raise max rounds any further: narrow the prompt, or hand off to a second agent.';
  return `No conclusion after ${plural(maxRounds, 'round')}. ${advice}`;
}

function exhausted(rules: Rules): Move {
  return end({ status: 'exhausted', error: outOfRounds(rules) });
}

function end(ending: Ending): Move {
  return { do: 'end', ending };
}
