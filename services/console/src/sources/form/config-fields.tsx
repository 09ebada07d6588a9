import type { ReactNode } from 'react';
import { get, useFormState } from 'react-hook-form';
import { MASK } from '#libs/contracts';
import { CheckField } from '../../forms/choices.js';
import { SelectField, TextField } from '../../forms/fields.js';
import { Folded, Rows } from '../../forms/groups.js';
import { SecretField } from '../../forms/secret-field.js';
import { JSON_TEXT, LIST, NUMBER, PAIRS } from '../../forms/spellings.js';
import { inWords } from '../../lib/format.js';

/** As much of JSON Schema as the connectors use. */
interface JsonSchema {
  type?: string | string[];
  description?: string;
  default?: string | number | boolean;
  enum?: string[];
  writeOnly?: boolean;
  anyOf?: JsonSchema[];
  items?: JsonSchema;
  minItems?: number;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema;
  required?: string[];
}

/** These hold several lines, which a one-line field would join. */
const LONG = /^(content|ca|tls_(ca|cert|key))$/;
const SHOWN_AT_FIRST = 4;

/** A form for a connector's own settings, from its schema. The first and the required ones are on show. */
export function ConfigFields({
  path,
  schema,
  except,
}: {
  path: string;
  schema: JsonSchema;
  except?: string;
}): ReactNode {
  const all = Object.entries(schema.properties ?? {}).filter(([key]) => key !== except);
  const isRequired = (key: string): boolean => schema.required?.includes(key) ?? false;
  const shown = all.filter(([key, { minItems }], index) => index < SHOWN_AT_FIRST || isRequired(key) || minItems);
  const folded = all.filter((entry) => !shown.includes(entry));
  const fields = (entries: typeof all): ReactNode =>
    entries.map(([key, field]) => (
      <ConfigField key={key} name={`${path}.${key}`} schema={field} required={isRequired(key)} />
    ));
  return (
    <>
      {fields(shown)}
      {folded.length > 0 && (
        <Folded title="More settings" names={folded.map(([key]) => `${path}.${key}`)}>
          {fields(folded)}
        </Folded>
      )}
    </>
  );
}

function ConfigField({ name, schema, required }: { name: string; schema: JsonSchema; required: boolean }): ReactNode {
  const { defaultValues } = useFormState();
  const key = name.split('.').at(-1)!;
  const label = inWords(key).replace(/\b(url|tls|sasl|dsn|api|id|ca)\b/gi, (word) => word.toUpperCase());
  const field = { name, label, hint: [required && 'Required.', schema.description].filter(Boolean).join(' ') };
  const type = schema.anyOf?.some((option) => option.type === 'array') ? 'array' : schema.type;

  if (LONG.test(key)) return <TextField {...field} rows={4} mono />;
  if (schema.writeOnly) return <SecretField {...field} stored={get(defaultValues, name) === MASK} />;
  if (type === 'boolean') return <CheckField {...field} unset={schema.default === true} />;
  if (schema.enum) {
    return (
      <SelectField
        {...field}
        options={[['', `Default${schema.default ? ` (${schema.default})` : ''}`], ...schema.enum.filter(Boolean)]}
      />
    );
  }
  if (schema.items?.properties) {
    return (
      <div className="stack tight">
        <h3>{label}</h3>
        <Rows name={name} noun={key.replace(/ies$/, 'y').replace(/s$/, '')}>
          {(row) => (
            <div className="stack">
              <ConfigFields path={row} schema={schema.items!} />
            </div>
          )}
        </Rows>
      </div>
    );
  }
  if (type === 'array') return <TextField {...field} spelling={LIST} placeholder="Separated by commas" />;
  if (type === 'object') {
    const flat = schema.additionalProperties?.type ?? schema.additionalProperties?.anyOf;
    return (
      <TextField
        {...field}
        rows={2}
        mono
        spelling={flat ? PAIRS : JSON_TEXT}
        placeholder={flat ? 'name: value' : 'JSON'}
      />
    );
  }
  const spelling = type === 'integer' || type === 'number' ? NUMBER : undefined;
  return <TextField {...field} spelling={spelling} placeholder={schema.default?.toString()} />;
}
