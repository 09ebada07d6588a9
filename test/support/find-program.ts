import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './root.js';

/** `.ci/install` puts what Debian lacks under `.cache`. */
const FOLDERS = [...process.env.PATH.split(delimiter), join(ROOT, '.cache/conda/bin'), join(ROOT, '.cache/tools/bin')];

export const findProgram = (name) => FOLDERS.map((folder) => join(folder, name)).find((path) => existsSync(path));
