import { z } from 'zod';
import { httpUrlSchema, labelValueSchema, secret } from '#libs/contracts';
import { basicAuth, type OutboundResponse } from '#libs/platform';
import { fieldAt, type Item, readJson } from '../../core/index.js';

/** A server, and the ways that Prometheus, Loki and their hosted forms are signed in to. */
export const serverSchema = z.object({
  url: httpUrlSchema.describe("The server's base URL."),
  bearer_token: secret(z.string()).optional().describe('Sent as a bearer token.'),
  username: labelValueSchema.optional().describe('For basic authentication.'),
  password: secret(z.string()).optional().describe('For basic authentication.'),
  tenant_id: labelValueSchema.optional().describe('Sent as X-Scope-OrgID, for a server with several tenants.'),
});
export type Server = z.infer<typeof serverSchema>;

export function headersFor({ bearer_token, username, password = '', tenant_id }: Server): Record<string, string> {
  return {
    ...(bearer_token && { authorization: `Bearer ${bearer_token.trim()}` }),
    ...(username && { authorization: basicAuth(username, password) }),
    ...(tenant_id && { 'x-scope-orgid': tenant_id }),
  };
}

/** `path` under a base URL that may have a path of its own. Parameters without a value are left out. */
export function urlUnder(base: string, path: string, query: Record<string, string | number | undefined> = {}): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  return url;
}

export function itemsOf({ text, headers }: OutboundResponse): Item[] {
  try {
    return readJson(text);
  } catch {
    throw new Error(`the answer is not JSON that can be read (its type is ${headers['content-type'] ?? 'not stated'})`);
  }
}

/** The list at `path` of a JSON answer. Without it, the URL is most likely another program's. */
export function listAt<Member>(response: OutboundResponse, path: string): Member[] {
  const answer = itemsOf(response)[0]?.fields;
  // Go leaves out an empty list, or writes it as null.
  const list = fieldAt(answer, path) ?? (answer?.status === 'success' ? [] : undefined);
  if (!Array.isArray(list)) throw new Error(`the answer has no list at "${path}": check the url`);
  return list as Member[];
}

/** The `rel="next"` of a Link header. Credentials go with the request, so it must stay on the same server. */
export function nextPage({ headers }: OutboundResponse, current: URL): URL | undefined {
  const link = /<([^<>]*)>[^<]*\brel="?next\b/i.exec(headers.link ?? '')?.[1];
  if (link === undefined) return undefined;
  const next = new URL(link, current);
  if (next.origin !== current.origin) throw new Error(`the next page is on another server, ${next.origin}`);
  return Object.assign(next, { username: current.username, password: current.password });
}
