import type { ReactNode } from 'react';
import { z } from 'zod';
import { DialogButton } from '../ui/buttons.js';
import { FormDialog } from './form.js';

interface DeleteProps {
  name: string;
  verb?: string;
  /** What follows from it. */
  children: ReactNode;
  /** Gets the values of any checkboxes among the children. */
  remove: (options: Record<string, boolean>) => Promise<unknown>;
}

/** Asks first. */
export function DeleteButton({ name, verb = 'Delete', remove, children }: DeleteProps): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <FormDialog
      title={`${verb} ${name}?`}
      close={close}
      schema={z.unknown()}
      initial={{}}
      save={remove}
      submit={verb}
      danger
    >
      {children}
    </FormDialog>
  );
  return (
    <DialogButton look="danger" dialog={dialog}>
      {verb}
    </DialogButton>
  );
}
