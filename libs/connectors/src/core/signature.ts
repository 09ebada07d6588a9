import { createHmac } from 'node:crypto';
import { Problem } from '#libs/contracts';
import { sameSecret } from '#libs/platform';
import type { Headers, Signing } from './connector.js';

export function assertSigned({ header, algorithm, secret }: Signing, body: Buffer, headers: Headers): void {
  const given = headers[header.toLowerCase()]?.toString().trim().toLowerCase();
  if (!given) throw new Problem(401, `This source takes signed posts, and the ${header} header is missing.`);
  const expected = createHmac(algorithm, secret).update(body).digest('hex');
  if (!secret || !sameSecret(given.replace(`${algorithm}=`, ''), expected)) {
    throw new Problem(401, `The signature in ${header} does not match the body. Check the signing secret.`);
  }
}
