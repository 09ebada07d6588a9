import { expect, test } from '@jest/globals';
import { useContext } from '#test/context';
import { Database } from './index.js';

const context = useContext();

test('the migrations build exactly the tables that the entities describe', async () => {
  const { upQueries } = await context.get(Database).dataSource.driver.createSchemaBuilder().log();
  expect(upQueries.map(({ query }) => query)).toEqual([]);
});
