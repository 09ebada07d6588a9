import { isRecord } from '../../core/index.js';

/** Every value that is not an object, under the dotted name that a label spec would give it. */
export function flatFields(fields: Record<string, unknown>, prefix: string = ''): [name: string, value: unknown][] {
  return Object.entries(fields).flatMap(([name, value]) =>
    isRecord(value) ? flatFields(value, `${prefix}${name}.`) : [[prefix + name, value] as [string, unknown]],
  );
}
