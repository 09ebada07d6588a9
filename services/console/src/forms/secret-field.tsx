import type { ReactNode } from 'react';
import { CheckField } from './choices.js';
import { type FieldProps, TextField } from './fields.js';

/** A value that is never shown again. The API keeps a stored one unless `<name>_clear` is set. */
export function SecretField({ stored, hint, ...field }: FieldProps & { stored?: boolean }): ReactNode {
  return (
    <div className="stack tight">
      <TextField {...field} type="password" hint={stored ? 'One is stored. Leave this blank to keep it.' : hint} />
      {stored && <CheckField name={`${field.name}_clear`} label="Remove the stored value" />}
    </div>
  );
}
