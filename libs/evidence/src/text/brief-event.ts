import type { BriefEvent } from '#libs/contracts';
import { maskSecrets } from './mask-secrets.js';

export function briefEvent({ id, at, source, key, type, text }: BriefEvent): BriefEvent {
  return { id, at, source, key: maskSecrets(key), type: maskSecrets(type), text: maskSecrets(text) };
}
