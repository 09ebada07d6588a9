import { createHmac } from 'node:crypto';
import type { Destination } from '#libs/contracts';
import { requestHttp } from '#libs/platform';
import { jsonOf, type Message, POST_JSON } from './message.js';

type Webhook = Extract<Destination, { to: 'webhook' }>;

export async function postWebhook(to: Webhook, message: Message, signingKey: string, timeoutMs: number): Promise<void> {
  const body = jsonOf(message);
  const signature = createHmac('sha256', to.token ?? signingKey).update(body);
  const headers = {
    'content-type': 'application/json',
    authorization: to.token && `Bearer ${to.token}`,
    'x-firstlook-signature': `sha256=${signature.digest('hex')}`,
  };
  await requestHttp(to.url, { ...POST_JSON, headers, body, timeoutMs, publicOnly: to.public_only });
}
