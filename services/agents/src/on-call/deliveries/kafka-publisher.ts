import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type KafkaClient, openKafka } from '#libs/connectors';
import { type Destination, HOUR, SECOND } from '#libs/contracts';
import { withTimeout } from '#libs/platform';
import { jsonOf, type Message } from './message.js';

const TIMEOUT_MS = 15 * SECOND;

@Injectable()
export class KafkaPublisher implements OnApplicationShutdown {
  // By their settings, so a client whose password was changed falls out of use and is closed.
  private readonly clients = new LRUCache<string, Promise<KafkaClient>>({
    max: 100,
    ttl: HOUR,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (client) => void close(client),
  });

  /** Keyed by the entity, so that its findings share a partition and keep their order. */
  async publish(
    { to: _, topic, ...connection }: Extract<Destination, { to: 'kafka' }>,
    message: Message,
  ): Promise<void> {
    const settings = JSON.stringify(connection);
    if (!this.clients.has(settings)) this.clients.set(settings, openKafka(connection));
    const client = await this.clients.get(settings)!;
    const { entity = '' } = message.fields as { entity?: string };
    await withTimeout(client.produce(topic, entity, jsonOf(message)), TIMEOUT_MS);
  }

  onApplicationShutdown(): void {
    this.clients.clear();
  }
}

function close(client: Promise<KafkaClient>): Promise<void> {
  return client.then((opened) => opened.close()).catch(() => {});
}
