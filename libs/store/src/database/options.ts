export class StoreOptions {
  constructor(
    readonly databaseUrl: string,
    readonly secretKey: string,
  ) {}
}
