import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { z } from 'zod';
import { httpUrlSchema, secret } from '#libs/contracts';
import { OutboundError, type OutboundRequest, requestHttp } from '#libs/platform';
import { readJson } from '../../core/index.js';
import type { PollContext } from '../poll-connector.js';
import { itemsOf, urlUnder } from '../shared/http.js';

export const clusterSchema = z.object({
  url: httpUrlSchema.optional().describe('The API server. Default: the cluster that Firstlook runs in.'),
  token: secret(z.string()).optional().describe("A service account's token."),
  ca: z.string().optional().describe("The cluster's certificate authority, as PEM or as in a kubeconfig."),
});

export interface Resource {
  metadata: { uid: string; name: string; namespace: string; resourceVersion: string; generation?: number };
}

export interface Changes<Kind> {
  changed: Kind[];
  deleted: Kind[];
  /** `changed` is everything that exists. */
  relisted: boolean;
  version: string;
  more: boolean;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const GONE = 410;

export class Cluster {
  private constructor(
    private readonly url: string,
    private readonly request: OutboundRequest,
  ) {}

  /** The pod's own token goes to its own cluster alone, never to a `url` from the catalog. */
  static async open(
    { url, token, ca }: z.infer<typeof clusterSchema>,
    { settings, signal }: PollContext,
  ): Promise<Cluster> {
    if (!url) {
      const { kubernetes_service_host: host, kubernetes_service_port: port = '443' } = settings;
      if (!host) throw new Error('Firstlook is not running in a cluster: set url and token');
      url = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
      token ??= await readFile(`${SERVICE_ACCOUNT}/token`, 'utf8');
      ca ??= await readFile(`${SERVICE_ACCOUNT}/ca.crt`, 'utf8');
    }
    const pem = !ca || ca.includes('-----BEGIN') ? ca : Buffer.from(ca, 'base64').toString();
    return new Cluster(url, { headers: { authorization: token && `Bearer ${token.trim()}` }, ca: pem, signal });
  }

  /** What changed after `version`. The server keeps minutes of history; past that, everything is listed again. */
  async changes<Kind extends Resource>(path: string, version: string | undefined): Promise<Changes<Kind>> {
    try {
      if (version) return await this.watch(path, version);
    } catch (error) {
      if (!(error instanceof OutboundError && error.status === GONE)) throw error;
    }
    return this.list(path);
  }

  async list<Kind extends Resource>(path: string): Promise<Changes<Kind>> {
    const changed: Kind[] = [];
    for (let next: string | undefined; ;) {
      const response = await requestHttp(urlUnder(this.url, path, { limit: 250, continue: next }), this.request);
      const { items, metadata } = (itemsOf(response)[0]?.fields ?? {}) as {
        items?: Kind[];
        metadata?: { continue?: string; resourceVersion: string };
      };
      if (!metadata) throw new Error('the answer is not a Kubernetes list: check the url');
      changed.push(...(items ?? []));
      next = metadata.continue;
      if (!next) return { changed, deleted: [], relisted: true, version: metadata.resourceVersion, more: false };
    }
  }

  private async watch<Kind extends Resource>(path: string, version: string): Promise<Changes<Kind>> {
    const query = { watch: 1, resourceVersion: version, timeoutSeconds: 1, allowWatchBookmarks: 'true' };
    const { text, truncated } = await requestHttp(urlUnder(this.url, path, query), { ...this.request, truncate: true });
    const changes: Changes<Kind> = { changed: [], deleted: [], relisted: false, version, more: truncated };
    for (const { fields } of readJson(text.slice(0, text.lastIndexOf('\n') + 1))) {
      const { type, object } = fields as { type: string; object: Kind & { code: number; message: string } };
      if (type === 'ERROR') throw new OutboundError(object.message, { transient: true, status: object.code });
      if (type !== 'BOOKMARK') changes[type === 'DELETED' ? 'deleted' : 'changed'].push(object);
      changes.version = object.metadata.resourceVersion;
    }
    return changes;
  }
}
