import { DEFAULT_PROJECT } from '#libs/contracts';
import { columnOf } from './filter-sql.js';
import type { Visible } from './scope.js';
import { keySql, type Selection } from './selection.js';
import type { SqlParams } from './sql-params.js';

/**
 * Which rows of `kept_events as kept` a caller may see. Projects share the sources of findings and memories: one
 * that names no project shows to a project that holds its source, or that knows the entity.
 */
export function keptVisibleSql({ named, projects }: Visible, params: SqlParams): string {
  const conditions = named ? [`kept.source = any(${params.add(named, 'text[]')})`] : [];
  if (projects) {
    const sources = params.add(projects.sources, 'text[]');
    const names = params.add(projects.names, 'text[]');
    conditions.push(`case
      when kept.project is not null then kept.project = any(${names})
      else kept.source = any(${sources}) or kept.kind <> 'reference' and ${knownSql(sources, names)} end`);
  }
  return conditions.join(' and ') || 'true';
}

/** A job that never ran is known by its firing. An entity that no source has seen is the default project's. */
function knownSql(sources: string, projects: string): string {
  const own = `source = any(${sources})`;
  return `(${seenSql('kept.key', own)}
    or exists (select from firings where key = kept.key collate "default" and project = any(${projects}))
    or exists (select from entity_aliases where alias = kept.key and ${seenSql('entity_aliases.name', own)})
    or '${DEFAULT_PROJECT}' = any(${projects}) and not ${seenSql('kept.key', 'true')})`;
}

function seenSql(key: string, from: string): string {
  const seenIn = (table: string): string =>
    `exists (select from ${table} where ${keySql(key)} and ${from} order by key offset 0)`;
  return `(${seenIn('entity_directory')} or ${seenIn('signals')})`;
}

/** A selection's findings, memories and references, whichever of its labels names the entity. As a subquery. */
export function keptSql({ selector, visible, formerKeys = [] }: Selection, params: SqlParams): string {
  const { source, event_type: type, key_value: key } = selector;
  const labels = Object.entries(selector).filter(([name]) => !columnOf(name));
  const keys = key === undefined ? labels.map(([, value]) => value) : [key];
  const named = [
    keys.length > 0 && `key = any(${params.add([...keys, ...formerKeys], 'text[]')})`,
    key === undefined && labels.length > 0 && `labels @> ${params.add(Object.fromEntries(labels), 'jsonb')}`,
  ].filter(Boolean);
  const conditions = [
    `(${named.join(' or ') || 'true'})`,
    source !== undefined && `source = ${params.add(source, 'text')}`,
    type !== undefined && `type = ${params.add(type, 'text')}`,
    keptVisibleSql(visible, params),
  ];
  return `(select * from kept_events as kept where ${conditions.filter(Boolean).join(' and ')}) as kept`;
}
