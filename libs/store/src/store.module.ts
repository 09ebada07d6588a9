import { type DynamicModule, Module } from '@nestjs/common';
import { accessArea } from './access/index.js';
import { catalogArea } from './catalog/index.js';
import { conditionsArea } from './conditions/index.js';
import { Database, Notifications, SecretBox, type StoreArea, StoreOptions } from './database/index.js';
import { eventsArea } from './events/index.js';
import { evidenceArea } from './evidence/index.js';
import { onCallArea } from './on-call/index.js';
import { pollingArea } from './polling/index.js';
import { runsArea } from './runs/index.js';

const areas: StoreArea[] = [
  catalogArea,
  accessArea,
  eventsArea,
  pollingArea,
  evidenceArea,
  conditionsArea,
  runsArea,
  onCallArea,
];

/** Connects, migrates, and offers every store class to every other module. */
@Module({})
export class StoreModule {
  static forRoot(options: StoreOptions): DynamicModule {
    const providers = [
      { provide: StoreOptions, useValue: options },
      { provide: Database, useFactory: () => Database.open(options.databaseUrl, areas) },
      {
        provide: SecretBox,
        inject: [Database],
        useFactory: (database: Database) => SecretBox.open(database, options.secretKey),
      },
      Notifications,
      ...areas.flatMap((area) => area.providers),
    ];
    return { module: StoreModule, global: true, providers, exports: providers };
  }
}
