import type { ReactNode } from 'react';
import { newProjectSchema, plural } from '#libs/contracts';
import { api, byId, type Schemas, useApi } from '../api/client.js';
import { DeleteButton } from '../forms/delete-button.js';
import { TextField } from '../forms/fields.js';
import { FormDialog } from '../forms/form.js';
import { DialogButton } from '../ui/buttons.js';
import { Loaded } from '../ui/loaded.js';
import { Section } from '../ui/page.js';
import { PagedTable } from '../ui/table.js';

type Project = Schemas['Project'];

export function Projects(): ReactNode {
  const list = useApi('get', '/api/projects');
  const add = (
    <DialogButton look="primary" dialog={(close) => <ProjectDialog close={close} />}>
      Add a project
    </DialogButton>
  );
  return (
    <Section title="Projects" about="A project's agents read only its sources." actions={add}>
      <Loaded query={list}>
        {({ projects }) => (
          <PagedTable
            label="Projects"
            rows={projects}
            rowKey={({ id }) => id}
            empty={null}
            columns={{
              Name: ({ name }) => name,
              Goal: ({ goal }) => goal,
              Holds: (project) => contentsOf(project),
              Actions: (project) => (
                <div className="row">
                  <DialogButton dialog={(close) => <ProjectDialog stored={project} close={close} />}>Edit</DialogButton>
                  {!project.default && (
                    <DeleteButton name={project.name} remove={() => api.DELETE('/api/projects/{id}', byId(project.id))}>
                      <p>Its triggers, agents and keys go too. Its sources and their events stay.</p>
                    </DeleteButton>
                  )}
                </div>
              ),
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}

function contentsOf({ sources, triggers, objects }: Project): string {
  const agents = objects.filter(({ kind }) => kind === 'agent');
  return [plural(sources.length, 'source'), plural(triggers.length, 'trigger'), plural(agents.length, 'agent')].join(
    ', ',
  );
}

function ProjectDialog({ stored, close }: { stored?: Project; close: () => void }): ReactNode {
  return (
    <FormDialog
      title={stored ? `Edit ${stored.name}` : 'Add a project'}
      submit="Save"
      schema={newProjectSchema}
      initial={{ name: stored?.name ?? '', goal: stored?.goal ?? '' }}
      save={(body) =>
        stored ? api.PUT('/api/projects/{id}', { ...byId(stored.id), body }) : api.POST('/api/projects', { body })
      }
      close={close}
    >
      <TextField name="name" label="Name" readOnly={Boolean(stored)} />
      <TextField name="goal" label="Goal" hint="What the project is for, in one line." />
    </FormDialog>
  );
}
