import { Child } from './child.js';
import { ADMIN_TOKEN, Client } from './client.js';
import { startRouter } from './router.js';
import { FIRSTLOOK } from './up-process.js';
import { freePort } from './wait.js';

export const SERVICES = ['ingest', 'triggers', 'agents', 'api', 'mcp-gateway'];

/** Every service as processes of its own, behind one port. `env` must have DATABASE_URL. */
export class Cluster extends Client {
  replicas;
  env;
  router;

  constructor(env, replicasOfEach = 1) {
    super('', env.FIRSTLOOK_AUTH_TOKEN ?? ADMIN_TOKEN);
    this.env = { FIRSTLOOK_AUTH_TOKEN: this.token, FIRSTLOOK_SECRET_KEY: 'a-secret-key-for-tests', ...env };
    this.replicas = SERVICES.flatMap((service) => Array.from({ length: replicasOfEach }, () => ({ service })));
  }

  /** Starts them all at once, so that they race to migrate. */
  async start(port = undefined) {
    port ??= await freePort();
    this.url = `http://127.0.0.1:${port}`;
    this.router = await startRouter(port, (service) =>
      this.of(service)
        .filter((replica) => replica.ready && replica.child.running)
        .map((replica) => replica.port),
    );
    await Promise.all(this.replicas.map((replica) => this.launch(replica)));
    return this;
  }

  of(service) {
    return this.replicas.filter((replica) => replica.service === service);
  }

  async launch(replica) {
    replica.ready = false;
    replica.port ??= await freePort();
    const env = { PATH: process.env.PATH, FIRSTLOOK_URL: this.url, FIRSTLOOK_PUBLIC_URL: this.url, ...this.env };
    replica.child = new Child(process.execPath, [FIRSTLOOK, 'serve', replica.service, '--port', replica.port], { env });
    await replica.child.untilAnswering(`http://127.0.0.1:${replica.port}/health/ready`);
    replica.ready = true;
  }

  async stop() {
    await Promise.all(this.replicas.map((replica) => replica.child?.stop()));
    this.router?.close();
  }
}
