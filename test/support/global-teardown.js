import { rmSync } from 'node:fs';

export default async function tearDown() {
  if (!globalThis.testDatabase) return;
  await globalThis.testDatabase.postgres.stop();
  rmSync(globalThis.testDatabase.folder.path, { recursive: true, force: true });
}
