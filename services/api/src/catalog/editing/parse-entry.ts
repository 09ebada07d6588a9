import { type CatalogSection, MASK } from '#libs/contracts';
import { type Fault, validate } from '../schema/faults.js';
import { keepSecrets, masksIn } from '../schema/secrets.js';
import { SECTIONS, shapeOf } from '../schema/sections.js';
import { validateSource } from '../schema/source.js';
import { tidy } from '../schema/tidy.js';
import { type Fields, isMap } from '../schema/values.js';
import { inTodaysForm, leftOutFaults } from './older-forms.js';

/** What an entry may take from the one that it replaces. */
export interface Inheritance {
  stored?: Fields;
  /** The fields that keep their stored value when the entry leaves them out. */
  sticky: string[];
}

/** Checks one entry on its own. Its references are checked once the whole catalog is known. */
export function parseEntry(
  section: CatalogSection,
  given: unknown,
  { stored = {}, sticky }: Inheritance,
): { data?: unknown; faults: Fault[] } {
  if (!isMap(given)) return { faults: [{ path: [], message: 'must be a map of keys and values', wrongShape: true }] };
  const written = inTodaysForm(section, given);
  const shape = shapeOf(section, written);
  const inherited = sticky.filter((key) => written[key] == null && key in stored).map((key) => [key, stored[key]]);
  const tidied = tidy({ ...written, ...Object.fromEntries(inherited) }, shape);
  const whole = keepSecrets(tidied, withSecretsFor(written, stored), shape) as Fields;
  const { data, faults } =
    section === 'sources' ? validateSource(whole, shape) : validate(SECTIONS[section].schema, whole, shape);
  const masks = masksIn(whole).map((path) => ({
    path,
    message: `${MASK} stands for a stored secret, and none is stored here. Give the real value.`,
  }));
  const all = [...leftOutFaults(section, given), ...(masks.length > 0 ? masks : faults)];
  return all.length > 0 ? { faults: all } : { data, faults: [] };
}

/** One connector's password is not another's. */
function withSecretsFor(written: Fields, stored: Fields): Fields {
  return written.connector === stored.connector ? stored : { ...stored, config: {} };
}
