// How often is an incident's cause in the brief, and how often in the 12 newest lines?
//   npm run build && npx tsx test/incidents/main.ts [--incidents 110] [--lines 20000] [--seed 0]
import { parseArgs } from 'node:util';
import { startPostgres } from '../support/global-postgres.js';
import { Instance } from '../support/up-process.js';
import { CAUSES } from './causes.js';
import { runTrial } from './trial.js';

const { values } = parseArgs({
  options: {
    incidents: { type: 'string', default: '110' },
    lines: { type: 'string', default: '20000' },
    seed: { type: 'string', default: '0' },
  },
});

const postgres = await startPostgres();
process.env.TEST_DATABASE_URL = postgres.url;
const instance = new Instance();
const trials = [];
try {
  await instance.start();
  for (let index = 0; index < Number(values.incidents); index++) {
    const trial = await runTrial(instance, Number(values.seed) + index, Number(values.lines));
    if (!trial.inBrief) console.log(`Missed: seed ${trial.seed}, ${trial.kind}, among ${trial.lines} lines`);
    trials.push(trial);
  }
} finally {
  await instance.stop();
  await postgres.stop();
}

const row = (some) => ({
  incidents: some.length,
  'in the brief': some.filter(({ inBrief }) => inBrief).length,
  'in the 12 newest lines': some.filter(({ inNewest }) => inNewest).length,
});
const byCause = Object.keys(CAUSES).map((cause) => [cause, row(trials.filter(({ kind }) => kind === cause))]);
console.table({ ...Object.fromEntries(byCause), all: row(trials) });
