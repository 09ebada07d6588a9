export const ADMIN_TOKEN = 'admin-token-for-tests';

/** Talks to a running Firstlook over HTTP, as a user would. */
export class Client {
  url;
  token;

  constructor(url = '', token = ADMIN_TOKEN) {
    this.url = url;
    this.token = token;
  }

  /** The same instance with another token, or with none. */
  as(token) {
    return new Client(this.url, token ?? '');
  }

  /** Answers `{status, headers, text, body}` whatever the status. A string or buffer is sent as it is. */
  async send(method, path, body = undefined, headers = {}) {
    const raw = body === undefined || typeof body === 'string' || ArrayBuffer.isView(body);
    const response = await fetch(this.url + path, {
      method,
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : text };
  }

  /** Answers the body, and throws unless the status is 2xx. */
  async call(method, path, body = undefined, headers = {}) {
    const response = await this.send(method, path, body, headers);
    if (response.status >= 300) throw new Error(`${method} ${path}: ${response.status} ${response.text.slice(0, 500)}`);
    return response.body;
  }

  get(path) {
    return this.call('GET', path);
  }

  post(path, body = {}, headers = {}) {
    return this.call('POST', path, body, headers);
  }

  /** Imports a catalog, given as YAML or as an object. */
  apply(catalog, mode = 'merge') {
    return this.post('/api/catalog/import', {
      yaml: typeof catalog === 'string' ? catalog : JSON.stringify(catalog),
      mode,
    });
  }

  ingest(source, events, headers = {}) {
    return this.post(`/ingest/${source}`, events, headers);
  }

  /** The first page of `/api/<what>`. */
  async list(what, query = {}) {
    return (await this.get(`/api/${what}?${new URLSearchParams(query)}`)).items;
  }
}
