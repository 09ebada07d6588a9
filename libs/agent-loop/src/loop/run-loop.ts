import type { StepOf } from '#libs/contracts';
import { concludeSpec } from '../conclusion/conclude-tool.js';
import { ModelError } from '../models/model.js';
import { transcriptOf } from '../models/transcript.js';
import { answerNext, type Waiting } from './answer-calls.js';
import { type Ending, nextMove, offerFor, outOfRounds } from './next-move.js';
import type { Session } from './session.js';

export type Halt = Ending | Waiting | { status: 'paused' };

/** Takes a run from its last stored step until it ends, waits for a person, or is asked to pause. */
export async function runLoop(session: Session): Promise<Halt> {
  const { journal, rules, pause, abort } = session;
  for (;;) {
    abort.throwIfAborted();
    const move = nextMove(journal.steps, rules);
    if (move.do === 'end') return move.ending;
    if (pause.aborted) return { status: 'paused' };
    const halt = await (move.do === 'ask' ? ask(move.asked, move.prompts, session) : answerNext(move.turn, session));
    if (halt) return halt;
  }
}

async function ask(
  asked: StepOf<'reply'>['asked'],
  prompts: StepOf<'prompt'>[],
  { journal, rules, model, tools, abort }: Session,
): Promise<Ending | undefined> {
  const last = journal.steps.at(-1);
  const alreadyStored = last?.kind === 'prompt' && last.reason === prompts.at(-1)?.reason;
  if (!alreadyStored) await journal.append(...prompts);

  const offer = offerFor(asked, journal.steps, rules);
  const conclude = rules.conclude === 'absent' ? [] : [concludeSpec(rules)];
  const request = {
    ...transcriptOf(journal.steps),
    tools: offer === 'conclude' ? conclude : [...tools, ...conclude],
    choice: ({ all: 'auto', conclude: 'required', none: 'none' } as const)[offer],
  };
  try {
    await journal.append({ kind: 'reply', asked, ...(await model.ask(request, abort)) });
    return undefined;
  } catch (error) {
    abort.throwIfAborted();
    if (!(error instanceof ModelError)) throw error;
    if (asked !== 'last_call') return { status: 'failed', error: error.message };
    // Unlike a failed run, an exhausted one can be continued, so its rounds are not paid for again.
    return { status: 'exhausted', error: `${outOfRounds(rules)} Its last call failed. ${error.message}` };
  }
}
