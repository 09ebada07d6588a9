import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import { cleanJson, describeError, plural, Problem } from '#libs/contracts';

export const MAX_BODY_BYTES = 16 * 1024 * 1024;
export const MAX_JSON_DEPTH = 64;
/** Each value costs far more in memory than its few bytes of text. */
const MAX_JSON_VALUES = 250_000;
export const BODY_TOO_LARGE = 'The body is over 16 MiB after decompression. Send it in smaller parts.';

type Decompress = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;
const DECOMPRESSORS = new Map<string, Decompress>([
  ['gzip', promisify(zlib.gunzip)],
  ['x-gzip', promisify(zlib.gunzip)],
  ['deflate', promisify(zlib.inflate)],
  ['br', promisify(zlib.brotliDecompress)],
]);

/** The one body parser. It ignores the content type, so `curl -d` needs no header. */
export async function readBody(request: FastifyRequest, sent: Buffer): Promise<unknown> {
  const bytes = await decompress(sent, request.headers['content-encoding']?.trim().toLowerCase());
  if (request.routeOptions.config.rules?.rawBody) return bytes;
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === '') return undefined;
  assertShallow(text);
  try {
    return cleanJson(JSON.parse(text) as unknown);
  } catch (error) {
    // V8 quotes the text around a fault, which may be a secret.
    throw new Problem(400, `The body is not valid JSON${/ at position \d+/.exec(describeError(error))?.[0] ?? ''}.`);
  }
}

async function decompress(bytes: Buffer, encoding: string | undefined): Promise<Buffer> {
  if (!encoding || encoding === 'identity') return bytes;
  const inflate = DECOMPRESSORS.get(encoding);
  if (!inflate) throw new Problem(415, `Content-Encoding "${encoding}" is not supported. Use gzip, deflate or br.`);
  try {
    return await inflate(bytes, { maxOutputLength: MAX_BODY_BYTES });
  } catch (error) {
    if (error instanceof RangeError) throw new Problem(413, BODY_TOO_LARGE);
    throw new Problem(400, `The body is not valid ${encoding}: ${describeError(error)}.`);
  }
}

/** Checked on the text, so that a hostile body is refused before it is built in memory. */
export function assertShallow(json: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      for (at++; at < json.length && json[at] !== '"'; at++) if (json[at] === '\\') at++;
    } else if (character === ',') {
      if (++values > MAX_JSON_VALUES)
        throw new Problem(413, `The JSON holds over ${plural(MAX_JSON_VALUES, 'value')}.`);
    } else if (character === '}' || character === ']') {
      depth--;
    } else if (character === '{' || character === '[') {
      values++;
      if (++depth > MAX_JSON_DEPTH)
        throw new Problem(400, `The JSON is nested more than ${MAX_JSON_DEPTH} levels deep.`);
    }
  }
}
