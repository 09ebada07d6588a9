import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { StubServer } from './stub-server.js';

/** One `StubServer` for a test file, with its requests forgotten before each test. */
export function useStub(answer = undefined, socketPath = undefined) {
  const stub = new StubServer(answer);
  beforeAll(() => stub.start(socketPath));
  beforeEach(() => void (stub.requests = []));
  afterAll(() => stub.stop());
  return stub;
}

/** An empty folder that is removed after the test file. */
export function useFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'firstlook-')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
