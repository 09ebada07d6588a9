import { RE2JS } from 're2js';
import { z } from 'zod';
import { describeError } from '#libs/contracts';

/** A user's regular expression, on an engine whose time is linear in the text. */
export function compileRegex(pattern: string, { ignoreCase = false }: { ignoreCase?: boolean } = {}): RE2JS {
  return RE2JS.compile(pattern, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
}

/** Why the engine refuses this pattern, if it does. */
export function regexFault(pattern: string): string | undefined {
  try {
    compileRegex(pattern);
    return undefined;
  } catch (error) {
    const hint = /\(\?<?[=!]|\\[1-9]/.test(pattern)
      ? ' (look-around and back-references cannot run in linear time)'
      : '';
    return describeError(error) + hint;
  }
}

export const regexSchema = z
  .string()
  .max(1024)
  .superRefine((pattern, context) => {
    const fault = regexFault(pattern);
    if (fault) context.addIssue(fault);
  });
