/** A refusal that the caller can act on. Over HTTP it answers `{detail}` with this status. */
export class Problem extends Error {
  constructor(
    readonly status: 400 | 401 | 403 | 404 | 409 | 413 | 415 | 422 | 502 | 503 | 507,
    detail: string,
  ) {
    super(detail);
  }
}
