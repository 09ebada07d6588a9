import { crc32 } from 'node:zlib';

/** A stateless hash of a line's masked text, so that replicas and restarts agree. */
export function patternId(text: string): number {
  return crc32(text.replace(/\w*\d\w*/g, '#'));
}
