import type { Step, StepOf } from '#libs/contracts';
import { ofKind, stepFor, turnsOf } from '../loop/history.js';

export interface ToolAnswer {
  callId: string;
  text: string;
  isError: boolean;
}

export interface UserMessage {
  role: 'user';
  answers: ToolAnswer[];
  texts: string[];
}

export type Message = UserMessage | { role: 'assistant'; reply: StepOf<'reply'> };

/** A conversation in no provider's format. Roles alternate, and the user speaks first and last. */
export interface Transcript {
  system: string;
  messages: Message[];
}

export function transcriptOf(steps: readonly Step[]): Transcript {
  const [brief] = ofKind(steps, 'brief');
  const firstReply = steps.findIndex(({ kind }) => kind === 'reply');
  const opening = promptsIn(firstReply < 0 ? steps : steps.slice(0, firstReply));
  let user: UserMessage = { role: 'user', answers: [], texts: [brief!.text, ...opening] };
  const messages: Message[] = [user];
  for (const turn of turnsOf(steps)) {
    const { reply } = turn;
    // Providers refuse an empty message, so what follows one joins the message before it.
    if (reply.text.trim() || reply.calls.length > 0) {
      const answers = reply.calls.map((call) => {
        const { text, outcome } = stepFor(turn, 'result', call)!;
        return { callId: call.id, text, isError: outcome === 'error' || outcome === 'unknown' };
      });
      user = { role: 'user', answers, texts: [] };
      messages.push({ role: 'assistant', reply }, user);
    }
    user.texts.push(...promptsIn(turn.after));
  }
  return { system: brief!.system, messages };
}

function promptsIn(steps: readonly Step[]): string[] {
  return ofKind(steps, 'prompt').map(({ text }) => text);
}
