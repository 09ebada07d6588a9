import { useMutation } from '@tanstack/react-query';
import type { FormEvent, ReactNode } from 'react';
import { type DefaultValues, type FieldValues, FormProvider, useForm } from 'react-hook-form';
import { Link } from 'react-router';
import type { z } from 'zod';
import { describeError } from '#libs/contracts';
import { Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/notice.js';
import { resolverFor, UNPLACED } from './resolver.js';

interface FormProps<Values extends FieldValues> {
  schema: z.ZodType;
  initial: Values;
  save: (values: Values) => Promise<unknown>;
  submit: string;
  danger?: boolean;
  /** Where to go, or what to do, in place of saving. */
  cancel?: string | (() => void);
  children?: ReactNode;
}

export function Form<Values extends FieldValues>(props: FormProps<Values>): ReactNode {
  const { schema, initial, save, submit, danger, cancel, children } = props;
  const form = useForm<Values>({ defaultValues: initial as DefaultValues<Values>, resolver: resolverFor(schema) });
  const saving = useMutation({ mutationFn: save });
  const { errors } = form.formState;
  const fault = (errors[UNPLACED]?.message as string | undefined) ?? (saving.error && describeError(saving.error));

  const onSubmit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    // React passes the event of a dialog's form up to a form that holds its button.
    event.stopPropagation();
    if (!saving.isPending) void form.handleSubmit((values) => saving.mutate(values), saving.reset)();
  };

  return (
    <FormProvider {...form}>
      <form className="form" noValidate onSubmit={onSubmit}>
        {children}
        {fault && <Notice tone="bad">{fault}</Notice>}
        <div className="row">
          <button className={`button primary ${danger ? 'danger' : ''}`} aria-disabled={saving.isPending}>
            {submit}
          </button>
          {typeof cancel === 'string' && (
            <Link className="button" to={cancel}>
              Cancel
            </Link>
          )}
          {typeof cancel === 'function' && (
            <button type="button" className="button" onClick={cancel}>
              Cancel
            </button>
          )}
        </div>
      </form>
    </FormProvider>
  );
}

type FormDialogProps<Values extends FieldValues> = Omit<FormProps<Values>, 'cancel'> & {
  title: string;
  close: () => void;
};

/** Closes once it has saved. */
export function FormDialog<Values extends FieldValues>({
  title,
  close,
  save,
  ...form
}: FormDialogProps<Values>): ReactNode {
  return (
    <Dialog title={title} onClose={close}>
      <Form {...form} cancel={close} save={(values) => save(values).then(close)} />
    </Dialog>
  );
}
