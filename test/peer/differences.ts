/** Ids, times, counts of work done and prose: both must have them, with one type, and may differ in value. */
const OWN_VALUE =
  /(^|[._])(id|ids|at|time|key_secret|secret|prefix|ingest_key|hash|version|seconds|duration_ms|duration_s|tokens|cost_usd|ingest|detail|note|error|help|offset)(\[\d+\])?$/;

const kindOf = (value) => (Array.isArray(value) ? 'list' : typeof value);
const isEmpty = (value) => value === null || value === '';
const nameOf = (item) =>
  typeof item === 'object' && item ? [item.kind, item.name ?? item.id ?? item.value].filter(Boolean).join(':') : item;

/** Without what is each product's own: a timeline's heading, the age of a line, the order of its labels, ids and ports. */
const comparable = (text) =>
  text
    .replace(/^(===|stats:).*\n+/, '')
    .replace(/\[T-\w+\]/g, '[T]')
    .replace(/(?<= {2}· {2}).*/g, (labels) => labels.split('  ').sort().join('  '))
    .replace(/\b(sub_|run_|127\.0\.0\.1:)\w+/g, '$1');

/**
 * Where Firstlook's answer lacks or changes something of Tares's, each as `[path, what]`. What it adds is no
 * difference. Lists of named things are matched by name, and lists of words in any order.
 */
export function differences(theirs, ours, path = '') {
  const shown = () => [
    [path, `${JSON.stringify(theirs)?.slice(0, 200)} is ${JSON.stringify(ours)?.slice(0, 200) ?? 'missing'}`],
  ];
  if (ours === undefined) return shown();
  if (isEmpty(theirs) || isEmpty(ours)) return isEmpty(theirs) === isEmpty(ours) || OWN_VALUE.test(path) ? [] : shown();
  if (kindOf(theirs) !== kindOf(ours)) return path.endsWith('.detail') ? [] : shown();
  if (Array.isArray(theirs)) return listDifferences(theirs, ours, path);
  if (typeof theirs === 'object') {
    return Object.keys(theirs).flatMap((key) => differences(theirs[key], ours[key], `${path}.${key}`));
  }
  const same = typeof theirs === 'string' ? comparable(theirs) === comparable(ours) : theirs === ours;
  return same || OWN_VALUE.test(path) ? [] : shown();
}

function listDifferences(theirs, ours, path) {
  if (theirs.every((item) => typeof item === 'string')) [theirs, ours] = [theirs.toSorted(), ours.toSorted()];
  const found = theirs.flatMap((item, index) => {
    const partner = typeof item === 'object' && ours.find((other) => nameOf(item) && nameOf(other) === nameOf(item));
    return differences(item, partner || ours[index], `${path}[${partner ? nameOf(item) : index}]`);
  });
  return ours.length > theirs.length ? [...found, [`${path}.length`, `${theirs.length} is ${ours.length}`]] : found;
}
